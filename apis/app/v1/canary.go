package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// Canary tries a new pod template on a share of the traffic first.
//
// +kubebuilder:validation:XValidation:rule="!has(self.checks) || has(self.steps)",message="checks are made during steps: give at least one",fieldPath=".steps"
type Canary struct {
	// steps are taken in order. After the last, all pods get the new template. A new template or new steps start from the
	// first. A pod that is evicted, deleted or turns unready restarts the step, and the third such loss aborts the release;
	// ten minutes with none reset the count. A container's restart aborts it at once.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:XValidation:rule="self.map(step, step.weight).isSorted()",message="weights must not fall from one step to the next: put them in rising order"
	Steps []CanaryStep `json:"steps,omitempty"`

	// checks must all pass for a step to end. One that fails aborts the release. A query must select by $pods, or by a value
	// that is canary or holds -canary. If it does not, does not parse or has an unknown placeholder, or if a metric is
	// unknown, the app is InvalidSpec, which holds only releases.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	Checks []Check `json:"checks,omitempty"`

	// header sends the route's requests that have it to the canary, at every step. Any client can send it. Each rule that
	// leads to the main Service, or shares a path with one, is copied with the header, so the route may have 8 rules and 64
	// matches. A policy that names a rule must also name its copy, <rule>-canary.
	// +optional
	Header *CanaryHeader `json:"header,omitempty"`

	// processes get a canary too, <app>-<process>-canary, if the release changes them, from the first step whose weight is
	// over 0. It has that share of their pods, at least one and at most half. $pods and the process's autoscaler and
	// disruption budget include it. Any crash aborts the release.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=63
	Processes []string `json:"processes,omitempty"`
}

// CanaryHeader is an HTTP request header.
type CanaryHeader struct {
	// name is the header's, such as X-Canary. Its case does not matter.
	// +required
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:Pattern=`^(?<an_HTTP_header_name>[-A-Za-z0-9!#$%&'*+.^_|~]+)$`
	Name string `json:"name"`

	// value must match exactly.
	// +required
	// +kubebuilder:validation:MaxLength=4096
	// +kubebuilder:validation:Pattern=`^(?<printable_ASCII_with_single_spaces_inside>[!-~]+( [!-~]+)*)$`
	Value string `json:"value"`
}

// BlueGreen starts a full set of new pods beside the old, and then moves all traffic at once.
type BlueGreen struct {
	// hold is how long the new pods are ready, and checked, before they get the
	// traffic, such as 0s. With none, they wait for `kubectl appservice promote`.
	// +optional
	Hold *metav1.Duration `json:"hold,omitempty"`

	// checks are judged in the preview, where one may have no data, and must all pass once the new pods have had the traffic
	// for 30 seconds, while the old pods can still take it back. One that fails aborts the release.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	Checks []Check `json:"checks,omitempty"`
}

// CanaryStep is one share of the traffic.
type CanaryStep struct {
	// weight is the canary's share of the pods in percent, rounded up to a whole
	// pod, and at most 80, or 50 with a route. With a route it is the exact share
	// of the gateway's traffic. At 0, one pod runs, and is reached only by the
	// header or through the Service <app>-canary.
	// +required
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	Weight int32 `json:"weight"`

	// hold is how long the step lasts once its pods are ready, such as 5m. With
	// none, it lasts until `kubectl appservice promote`.
	// +optional
	Hold *metav1.Duration `json:"hold,omitempty"`
}

// BlueGreen returns the blue/green settings, or nil.
func (s *AppServiceSpec) BlueGreen() *BlueGreen { return ptr.Deref(s.Rollout, Rollout{}).BlueGreen }

// HasPreview reports whether a release's new pods get a Service of their own, to be tried through before they get traffic.
func (s *AppServiceSpec) HasPreview() bool {
	canary := s.Canary()
	return s.BlueGreen() != nil || canary != nil && (s.Verify() != nil || canary.Header != nil || canary.Steps[0].Weight == 0)
}

// RollbackWindow returns how many earlier good revisions the spec can return to without gates.
func (s *AppServiceSpec) RollbackWindow() int32 {
	return ptr.Deref(s.Rollout, Rollout{}).RollbackWindow
}

// Trial returns the steps and checks by which new pods are tried beside the old: the
// canary's, or for blue/green a single step. It is empty for an app with neither.
func (s *AppServiceSpec) Trial() Canary {
	if blueGreen := s.BlueGreen(); blueGreen != nil {
		return Canary{Steps: []CanaryStep{{Weight: 100, Hold: blueGreen.Hold}}, Checks: blueGreen.Checks}
	}
	return ptr.Deref(s.Canary(), Canary{})
}

// Canary returns the canary, or nil if it has no steps.
func (s *AppServiceSpec) Canary() *Canary {
	if s.Rollout == nil || s.Rollout.Canary == nil || len(s.Rollout.Canary.Steps) == 0 {
		return nil
	}
	return s.Rollout.Canary
}
