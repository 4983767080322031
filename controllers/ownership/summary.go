package ownership

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v4/fieldpath"
)

// Share is what one manager owns of an object.
type Share struct {
	Manager     string `json:"manager"`
	Operation   string `json:"operation"`
	Subresource string `json:"subresource,omitempty"`
	// Fields are folded: "a.*" is all that anyone owns under a, and "a.{b, c}" is a.b and a.c.
	Fields []string `json:"fields"`
}

// Summarize says who owns what, short enough to read.
func Summarize(live metav1.Object) []Share {
	var shares []Share
	entries := live.GetManagedFields()
	for i, entry := range entries {
		others := fieldpath.NewSet()
		for _, other := range slices.Delete(slices.Clone(entries), i, i+1) {
			others = others.Union(Of(other).set)
		}
		shares = append(shares, Share{entry.Manager, string(entry.Operation), entry.Subresource, fold(nil, Of(entry).set, others)})
	}
	return shares
}

// fold lists ours, going deep only where others own something too, or where there
// is no choice of way.
func fold(at path, ours, others *fieldpath.Set) []string {
	var names, deeper []string
	ours.Members.Iterate(func(element fieldpath.PathElement) {
		if ours.WithPrefix(element).Empty() {
			names = append(names, format(fieldpath.Path{element}))
		}
	})
	ours.Children.Iterate(func(element fieldpath.PathElement) {
		inside, contested := ours.WithPrefix(element), others.WithPrefix(element)
		if len(at) == 0 || !contested.Empty() || inside.Leaves().Size() == 1 || leadsToContainers(element) {
			deeper = append(deeper, fold(append(slices.Clip(at), element), inside, contested)...)
		} else {
			names = append(names, format(fieldpath.Path{element})+".*")
		}
	})
	if len(names) == 0 {
		return deeper
	}
	slices.Sort(names)
	line := strings.Join(names, ", ")
	if len(names) > 1 {
		line = "{" + line + "}"
	}
	if len(at) > 0 && line[0] != '[' {
		line = "." + line
	}
	return append([]string{format(at.elements()) + line}, deeper...)
}

// leadsToContainers keeps the way to each container's fields open: those are what people look for.
func leadsToContainers(element fieldpath.PathElement) bool {
	if element.Key != nil {
		return len(*element.Key) == 1 && (*element.Key)[0].Name == "name"
	}
	return element.FieldName != nil && slices.Contains([]string{"template", "spec", "containers"}, *element.FieldName)
}
