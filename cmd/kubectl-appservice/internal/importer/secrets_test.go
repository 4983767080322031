package importer

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
)

func TestTheRestEmbedsNoValueThatTheClusterLacks(t *testing.T) {
	type values = map[string]string
	encoded := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	certificate := func(body string) string {
		return "-----BEGIN CERTIFICATE-----\nMII" + body + "\n-----END CERTIFICATE-----\n"
	}
	newCA, oldCA, newLeaf, oldLeaf := certificate("NewCA"), certificate("OldCA"), certificate("NewLeaf"), certificate("OldLeaf")
	user := func(apiVersion, kind, body string) string {
		return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: shop-user}, %s}", apiVersion, kind, body)
	}
	webhook := func(ca string) string {
		return user("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "webhooks: [{clientConfig: {caBundle: '"+encoded(ca)+"'}}]")
	}
	config := func(text string) string { return user("v1", "ConfigMap", fmt.Sprintf("data: {a: %q}", text)) }
	newTLS, oldTLS := values{"tls.crt": newLeaf}, values{"tls.crt": oldLeaf}
	newPassword, oldPassword := values{"password": "n3wPassw0rd"}, values{"password": "0ldPassw0rd"}
	for name, test := range map[string]struct {
		// live is nil if the Secret cannot be read.
		file, live values
		object     string
		kept       bool
	}{
		"a CA of the Secret":      {values{"ca.crt": newCA}, values{"ca.crt": oldCA}, webhook(newCA), false},
		"a CA outside the Secret": {newTLS, oldTLS, webhook(newCA), false},
		"a key of any name":       {values{"cert": newLeaf}, values{"cert": oldLeaf}, webhook(newCA), false},
		"an unread certificate":   {newTLS, nil, webhook(newCA), false},
		"an APIService":           {newTLS, oldTLS, user("apiregistration.k8s.io/v1", "APIService", "spec: {caBundle: "+encoded(newCA)+"}"), false},
		"a CRD": {
			newTLS, oldTLS, user("apiextensions.k8s.io/v1", "CustomResourceDefinition", "spec: {conversion: {webhook: {clientConfig: {caBundle: "+encoded(newCA)+"}}}}"), false},
		"a CA in a ConfigMap":      {newTLS, oldTLS, config(newCA), false},
		"a CA in a kubeconfig":     {newTLS, oldTLS, config("certificate-authority-data: " + encoded(newCA)), false},
		"the same certificate":     {oldTLS, oldTLS, webhook(oldCA), true},
		"the cluster's CA":         {values{"tls.crt": newLeaf, "ca.crt": oldCA}, values{"tls.crt": oldLeaf, "ca.crt": oldCA}, webhook(oldCA), true},
		"a bundle to be injected":  {newTLS, oldTLS, webhook("\n"), true},
		"a CA, and a new password": {newPassword, oldPassword, webhook(oldCA), true},
		"a password in a URL":      {newPassword, oldPassword, config("redis://:n3wPassw0rd@cache"), false},
		"an encoded password":      {newPassword, oldPassword, config("Basic " + encoded("admin:n3wPassw0rd")), false},
		"an unread password":       {newPassword, nil, config("n3wPassw0rd"), false},
		"a password in a Job":      {newPassword, oldPassword, user("batch/v1", "Job", "spec: {template: {spec: {containers: [{args: [n3wPassw0rd]}]}}}"), false},
		"the same password":        {oldPassword, oldPassword, config("0ldPassw0rd"), true},
		"a short word":             {values{"tls": "true"}, nil, config("true"), true},
		"an object's name":         {values{"host": "shop-user"}, nil, config("http://shop-user"), true},
	} {
		for field, encode := range map[string]func(string) string{"data": encoded, "stringData": strings.Clone} {
			t.Run(name+" in "+field, func(t *testing.T) {
				g, secret := NewWithT(t), "\n---\n{apiVersion: v1, kind: Secret, metadata: {name: made}, "+field+": {"
				for key, value := range test.file {
					secret += fmt.Sprintf("%s: %q, ", key, encode(value))
				}
				objects, err := manifest.Read("app.yaml", strings.NewReader(deployment("", "", "")+test.object+secret+"}}"))
				g.Expect(err).NotTo(HaveOccurred())
				result, err := Import(t.Context(), objects, Options{Rest: true, Secrets: func(string, string) (map[string][]byte, error) {
					if test.live == nil {
						return nil, errors.New("no cluster")
					}
					data := map[string][]byte{}
					for key, value := range test.live {
						data[key] = []byte(value)
					}
					return data, nil
				}})
				g.Expect(err).NotTo(HaveOccurred())
				inRest, remarks := ContainElement(HaveField("GetName()", "shop-user")), strings.Join(result.Remarks, "\n")
				if test.kept {
					g.Expect(result.Rest).To(inRest, remarks)
					return
				}
				g.Expect(result.Rest).NotTo(inRest)
				g.Expect(remarks).To(And(MatchRegexp(`Not in the rest, .*Secret made.*: \w+ shop-user`), Not(MatchRegexp("Passw0rd|MII|LS0t|suspended"))))
			})
		}
	}
}
