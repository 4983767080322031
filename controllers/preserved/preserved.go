// Package preserved holds what live objects dictate to the desired ones: what cannot change,
// and what others have decided. It is all that rendering knows of the cluster.
package preserved

import (
	"maps"
	"slices"
	"strings"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/workload"
)

// Values are what an app's children dictate. The zero Values are those of a new app.
type Values struct {
	Workloads map[object.Ref]*workload.Preserved
	// Claims are by name, as are the other maps.
	Claims map[string]Claim
	// Jobs have immutable fields, and an edited spec or a newer operator may render others.
	Jobs map[string]*batchv1.JobSpec
	// Autoscaled holds the count that each HorizontalPodAutoscaler last asked for.
	Autoscaled map[string]int32
	Ingresses  map[string]Ingress
	// ConfigNamespace is the namespace that config hashes are salted with. That is the app's
	// own, unless its children were restored from another, where the same data must keep its hash.
	ConfigNamespace string
	// GoodConfigHash is the config hash in the good revision's main pod template.
	GoodConfigHash string
	// HistoryLimitIsImmutable is set if a StatefulSet must keep its revisionHistoryLimit.
	HistoryLimitIsImmutable bool
}

// Ingress is what others have put into an Ingress.
type Ingress struct {
	// Challenges are the paths that cert-manager has added to answer HTTP-01 challenges, last first within each host.
	Challenges []Challenge
	// PortNumbers holds the port number of each backend of an adopted Ingress, by host and path. One that the
	// operator created has none, so that it depends on the spec alone and a hand edit of it is reverted.
	PortNumbers map[string]int32
}

// Challenge is a path of one host.
type Challenge struct {
	Host string
	networkingv1.HTTPIngressPath
}

// From reads an app's children.
func From(app resolve.App, children object.Set, goodConfigHash string, now time.Time) Values {
	v := Values{ConfigNamespace: configNamespace(app, children), GoodConfigHash: goodConfigHash}
	for ref, child := range children {
		switch child := child.(type) {
		case *corev1.PersistentVolumeClaim:
			put(&v.Claims, ref.Name, claimOf(child))
		case *batchv1.Job:
			put(&v.Jobs, ref.Name, &child.Spec)
		case *autoscalingv2.HorizontalPodAutoscaler:
			put(&v.Autoscaled, ref.Name, child.Status.DesiredReplicas)
		case *networkingv1.Ingress:
			put(&v.Ingresses, ref.Name, ingressOf(app, child))
		default:
			if w := workload.Of(child); w != nil {
				put(&v.Workloads, ref, w.Preserved(now))
			}
		}
	}
	return v
}

// put makes a map only once it has an entry, as most apps need few of them.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

func ingressOf(app resolve.App, live *networkingv1.Ingress) (found Ingress) {
	adopted := live.Labels[appv1.LabelName] == "" || live.Annotations[appv1.AnnotationPortNumbers] != ""
	for _, rule := range live.Spec.Rules {
		for _, path := range slices.Backward(ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths) {
			switch service := path.Backend.Service; {
			case service == nil:
			case strings.HasPrefix(path.Path, "/.well-known/acme-challenge/") && strings.HasPrefix(service.Name, "cm-acme-http-solver-"):
				found.Challenges = append(found.Challenges, Challenge{rule.Host, path})
			case adopted && service.Name == app.ServiceName():
				put(&found.PortNumbers, rule.Host+path.Path, service.Port.Number)
			}
		}
	}
	return found
}

func configNamespace(app resolve.App, children object.Set) string {
	for _, ref := range []object.Ref{{Kind: "ConfigMap", Name: app.RecordName()}, app.Main().Workload} {
		if child := children[ref]; child != nil && child.GetAnnotations()[appv1.AnnotationConfigNamespace] != "" {
			return child.GetAnnotations()[appv1.AnnotationConfigNamespace]
		}
	}
	for _, w := range workload.All(children) {
		// Someone's copy of a workload from another namespace has our label too, but we never applied it.
		if namespace := w.Object.GetAnnotations()[appv1.AnnotationConfigNamespace]; namespace != "" && ownership.Applied(w.Object, appv1.FieldManager, "") != nil {
			return namespace
		}
	}
	return app.Namespace
}

// A workload's selector cannot change, so an adopted one decides which labels its pods have.

// Selector returns the selector of a process's workload.
func (v Values) Selector(p resolve.Process) *metav1.LabelSelector {
	if live := v.Workloads[p.Workload]; live != nil && live.Selector != nil {
		return live.Selector
	}
	if p.SelectsByName() {
		return &metav1.LabelSelector{MatchLabels: p.Selector}
	}
	return &metav1.LabelSelector{MatchLabels: v.TrackLabels(p, appv1.TrackStable)}
}

// OwnLabels returns the labels that the operator puts on a process's pods. The track puts them in its cache.
func (v Values) OwnLabels(p resolve.Process) map[string]string {
	own := labels.Merge(v.Selector(p).MatchLabels, nil)
	if own[appv1.LabelProcess] != "" {
		own[appv1.LabelTrack] = appv1.TrackStable
	}
	return own
}

// PodLabels returns the labels that select a process's pods, on any track.
func (v Values) PodLabels(p resolve.Process) map[string]string {
	if live := v.Workloads[p.Workload]; live != nil && live.Selector != nil && p.SelectorIsDefault {
		selecting := maps.Clone(live.Selector.MatchLabels)
		if delete(selecting, appv1.LabelTrack); len(selecting) > 0 {
			return selecting
		}
	}
	return p.Selector
}

// SelectingKeys returns a process's, with the selector that its live workload keeps.
func (v Values) SelectingKeys(p resolve.Process) []string {
	p.Selector = v.PodLabels(p)
	return p.SelectingKeys()
}

// TrackLabels returns the labels that select a process's pods on one track.
func (v Values) TrackLabels(p resolve.Process, track string) map[string]string {
	return labels.Merge(v.PodLabels(p), labels.Set{appv1.LabelTrack: track})
}

// PodSelectors returns selectors that together choose all of an app's pods, and no others. Those of tasks, of additional
// processes and isolated ones have the app's name as a label. Those of an adopted process have none of the operator's.
func (v Values) PodSelectors(app resolve.App) []map[string]string {
	selectors := []map[string]string{{appv1.LabelName: app.Name}}
	for _, p := range app.Processes {
		if p.IsMain() || !p.SelectsByName() && v.Workloads[workload.ProcessCanaryOf(app.AppService, p.Name)] != nil {
			selectors = append(selectors, v.TrackLabels(p, appv1.TrackCanary))
		}
		if own := v.Selector(p).MatchLabels; len(own) > 0 && !p.SelectsByName() {
			selectors = append(selectors, own)
		}
	}
	return selectors
}
