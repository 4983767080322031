package importer

import (
	"encoding/base64"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"nebula.io/appservice-operator/controllers/object"
)

// minGenerated is the length below which a value, such as "true" or "admin", is found in other objects by chance.
const minGenerated = 8

var (
	base64Run      = regexp.MustCompile(`[A-Za-z0-9+/]{11,}`)
	pemCertificate = regexp.MustCompile(`-----BEGIN CERTIFICATE-----\s+MI[^-]*`)
)

// secretValues gives the Secrets of files the cluster's data, and finds the other objects that depend on the files' data.
type secretValues struct {
	read SecretReader
	// names are those of all the input. A value that is part of one, such as a host, was not generated.
	names string
	// stale are the values of files that the cluster does not have, or may not have.
	stale []staleValue
	live  []string
}

type staleValue struct {
	secret, text  string
	isCertificate bool
}

func (in *input) secretValues() *secretValues {
	var names []string
	for _, e := range in.all {
		names = append(names, e.Namespace, e.Name)
	}
	return &secretValues{read: in.Secrets, names: strings.Join(names, " ")}
}

// takeLiveData gives a Secret from a file the cluster's data. A chart may generate a new password each time that it is
// rendered, and nothing in the file shows that, so no value in a file is trusted.
func (s *secretValues) takeLiveData(secret *unstructured.Unstructured) error {
	given := valuesOf(secret)
	if len(given) == 0 {
		return nil
	}
	live, err := s.read(secret.GetNamespace(), secret.GetName())
	delete(secret.Object, "stringData")
	delete(secret.Object, "data")
	if len(live) > 0 {
		secret.Object["data"] = *object.Convert[map[string]any](live)
	}
	for _, value := range live {
		s.live = append(s.live, string(value))
	}
	for key, text := range given {
		if len(text) >= minGenerated && text != strings.TrimSpace(string(live[key])) && !strings.Contains(s.names, text) {
			s.stale = append(s.stale, staleValue{secret.GetName(), text, path.Ext(key) == ".crt" || pemCertificate.MatchString(text)})
		}
	}
	return err
}

func valuesOf(secret *unstructured.Unstructured) map[string]string {
	values := map[string]string{}
	for _, field := range []string{"data", "stringData"} {
		given, _ := secret.Object[field].(map[string]any)
		for key, value := range given {
			text, _ := value.(string)
			if field == "data" {
				text = fromBase64(text)
			}
			values[key] = strings.TrimSpace(text)
		}
	}
	return values
}

// staleIn returns the Secrets whose stale values an object holds. A chart may keep the CA that signed
// a stale certificate out of the Secret, so any certificate that no live Secret has counts as that CA.
func (s *secretValues) staleIn(plain *unstructured.Unstructured) []string {
	// A Secret's data is the cluster's by now.
	if len(s.stale) == 0 || plain.GetAPIVersion() == "v1" && plain.GetKind() == "Secret" {
		return nil
	}
	var texts, certificates []string
	eachString("", plain.Object, func(key, text string) {
		texts = append(texts, text)
		for _, run := range base64Run.FindAllString(text, -1) {
			texts = append(texts, fromBase64(run))
		}
		if key == "caBundle" {
			certificates = append(certificates, fromBase64(text))
		}
	})
	all := strings.Join(texts, "\x00")
	hasOtherCA := slices.ContainsFunc(append(certificates, pemCertificate.FindAllString(all, -1)...), func(certificate string) bool {
		certificate = strings.TrimSpace(certificate)
		return certificate != "" && !slices.ContainsFunc(s.live, func(live string) bool { return strings.Contains(live, certificate) })
	})
	var secrets []string
	for _, value := range s.stale {
		if value.isCertificate && hasOtherCA || strings.Contains(all, value.text) {
			secrets = append(secrets, value.secret)
		}
	}
	return slices.Compact(secrets)
}

func eachString(key string, value any, visit func(key, text string)) {
	switch value := value.(type) {
	case string:
		visit(key, value)
	case []any:
		for _, item := range value {
			eachString(key, item, visit)
		}
	case map[string]any:
		for key, item := range value {
			eachString(key, item, visit)
		}
	}
}

// fromBase64 decodes text with or without padding, and returns any other text as it is.
func fromBase64(text string) string {
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "=\n"))
	if err != nil {
		return text
	}
	return string(decoded)
}
