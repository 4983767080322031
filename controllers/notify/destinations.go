package notify

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"
)

// destination is a receiver that the installer has named. Its URL is a credential, and must reach no log and no status.
type destination struct {
	Name   string `yaml:"name"`
	Format string `yaml:"format"`
	URL    string `yaml:"url"`
	// Namespaces are those whose apps may name it; nil means all.
	Namespaces []string `yaml:"namespaces"`
}

func (d destination) admits(namespace string) bool {
	return d.Namespaces == nil || slices.Contains(d.Namespaces, namespace)
}

type destinationsFile struct {
	Destinations []destination `yaml:"destinations"`
}

// parseDestinations reads every document of a file.
func parseDestinations(text []byte) (all []destination, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	for {
		var file destinationsFile
		if err := decoder.Decode(&file); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s; write destinations: [{name, format, url, namespaces}]", anyURL.ReplaceAllString(err.Error(), "(a URL)"))
		}
		for _, d := range file.Destinations {
			d.Format, d.URL = strings.ToLower(d.Format), strings.TrimSpace(d.URL)
			if fault := d.fault(all); fault != "" {
				return nil, fmt.Errorf("destinations[%d].%s", len(all), fault)
			}
			all = append(all, d)
		}
	}
}

// anyURL finds one that a slip has made a field's name, which the decoder then quotes.
var anyURL = regexp.MustCompile(`\S*/\S*`)

// fault quotes no value, as any may be a URL in the wrong place.
func (d destination) fault(earlier []destination) string {
	address, err := url.Parse(d.URL)
	switch {
	case len(validation.IsValidLabelValue(d.Name)) > 0 || d.Name == "":
		return "name: give up to 63 letters, digits, '-', '_' and '.'"
	case slices.ContainsFunc(earlier, func(other destination) bool { return other.Name == d.Name }):
		return "name: an earlier destination has it too: give each a name of its own"
	case formats[d.Format].encode == nil:
		return "format: give Slack or CloudEvents"
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		return "url: give an address that begins with https:// or http://"
	case d.Namespaces != nil && len(d.Namespaces) == 0:
		return "namespaces: is empty: list some, or remove it to admit all"
	case slices.ContainsFunc(d.Namespaces, func(name string) bool { return len(validation.IsDNS1123Label(name)) > 0 }):
		return "namespaces: give each namespace's whole name, as an item of its own"
	}
	return ""
}
