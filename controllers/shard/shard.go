// Package shard divides AppServices between operators by a label selector. It is pure.
//
// A shard can watch only its own apps' children because each child carries copies of the
// labels that put its app in a shard.
package shard

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

// Shard is the set of apps that one operator works on. The zero Shard is that of an
// operator that is not sharded, and takes every app.
type Shard struct {
	text           string
	apps, children labels.Requirements
}

// Parse returns the shard of the apps that a label selector matches. An empty selector gives the zero Shard.
func Parse(selector string) (Shard, error) {
	parsed, err := labels.Parse(selector)
	if err != nil {
		return Shard{}, fmt.Errorf("write a label selector, such as %[1]s=a or !%[1]s: %w", appv1.LabelShard, err)
	}
	s := Shard{text: parsed.String()}
	s.apps, _ = parsed.Requirements()
	for _, requirement := range s.apps {
		if contradicts(requirement.Key(), s.apps) {
			return Shard{}, fmt.Errorf("no app can match it, as a comma means \"and\"; for either of two values, write \"%s in (a,b)\"", requirement.Key())
		}
		copied, err := labels.NewRequirement(childKey(requirement.Key()), requirement.Operator(), requirement.ValuesUnsorted())
		utilruntime.Must(err)
		s.children = append(s.children, *copied)
	}
	return s, nil
}

// contradicts reports whether neither a value of the key nor its absence meets all the requirements on it.
func contradicts(key string, all labels.Requirements) bool {
	selector := labels.NewSelector()
	candidates := []labels.Set{{}, {key: "any other value"}}
	for _, requirement := range all {
		isRange := requirement.Operator() == selection.GreaterThan || requirement.Operator() == selection.LessThan
		if requirement.Key() != key || isRange {
			continue
		}
		selector = selector.Add(requirement)
		for _, value := range requirement.ValuesUnsorted() {
			candidates = append(candidates, labels.Set{key: value})
		}
	}
	return !slices.ContainsFunc(candidates, func(set labels.Set) bool { return selector.Matches(set) })
}

// String returns the selector, which names the shard. It is empty for the zero Shard.
func (s Shard) String() string { return s.text }

// IsZero reports whether the operator is not sharded.
func (s Shard) IsZero() bool { return s.text == "" }

// Apps selects the shard's AppServices.
func (s Shard) Apps() labels.Selector { return labels.NewSelector().Add(s.apps...) }

// Children selects the children of the shard's AppServices, among those of all.
func (s Shard) Children() labels.Selector { return labels.NewSelector().Add(s.children...) }

// Qualify makes a name, such as a Lease's, the shard's own. The shard that takes the apps with
// no labels keeps the plain name, so that it never works beside the unsharded operator that it replaces.
func (s Shard) Qualify(name string) string {
	if s.Apps().Matches(labels.Set{}) {
		return name
	}
	return object.ShortHash([]byte(s.text)) + "." + name
}

// childKey returns the key under which children carry a copy of an app's label. It is one of the
// operator's own, as the app's key may mean something else on a child, or to a tool such as Argo CD.
func childKey(key string) string {
	if key == appv1.LabelShard {
		return key
	}
	return appv1.LabelShard + "-" + object.ShortHash([]byte(key))
}

// ChildLabels returns the copies of an app's labels that its children should carry: those that
// this shard selects by, and those that they carry already. So any two operators agree on
// them, and do not undo each other's writes while one replaces the other.
func (s Shard) ChildLabels(app *appv1.AppService, children object.Set) map[string]string {
	var keys []string
	for _, requirement := range s.children {
		keys = append(keys, requirement.Key())
	}
	for _, child := range children {
		for key := range child.GetLabels() {
			if strings.HasPrefix(key, appv1.LabelShard) && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	if len(keys) == 0 {
		return nil
	}
	copies := map[string]string{}
	for key, value := range app.Labels {
		if copied := childKey(key); slices.Contains(keys, copied) {
			copies[copied] = value
		}
	}
	return copies
}

// TakenBy returns the selector of the shard that has taken an app. It returns "" if none
// has, or if the app has since been relabelled out of that shard.
func TakenBy(app *appv1.AppService) string {
	text := app.Annotations[appv1.AnnotationTakenBy]
	if text == "" {
		return ""
	}
	if selector, err := labels.Parse(text); err != nil || !selector.Matches(labels.Set(app.Labels)) {
		return ""
	}
	return text
}

// Caches reports whether a child is in the shard's cache.
func (s Shard) Caches(child metav1.Object) bool {
	return s.Children().Matches(labels.Set(child.GetLabels()))
}

// Label returns a desired child with its ChildLabels.
func Label(child object.Config, childLabels map[string]string) object.Config {
	if len(childLabels) > 0 {
		var metadata *metav1ac.ObjectMetaApplyConfiguration
		child, metadata = object.WithOwnMetadata(child)
		metadata.Labels = labels.Merge(metadata.Labels, childLabels)
	}
	return child
}

// Mislabelled reports whether a child does not have exactly its ChildLabels, and returns the keys that it should lose.
func Mislabelled(child metav1.Object, childLabels map[string]string) (surplus []string, mislabelled bool) {
	for key := range child.GetLabels() {
		if _, wanted := childLabels[key]; !wanted && strings.HasPrefix(key, appv1.LabelShard) {
			surplus = append(surplus, key)
		}
	}
	return surplus, len(surplus) > 0 || !labels.ValidatedSetSelector(childLabels).Matches(labels.Set(child.GetLabels()))
}
