package v1

// Check is a number from the operator's own Prometheus, with bounds.
//
// +kubebuilder:validation:XValidation:rule="has(self.min) || has(self.max) || has(self.maxIncreasePercent)",message="a check needs a bound: give min, max or both, or maxIncreasePercent"
// +kubebuilder:validation:XValidation:rule="!has(self.min) || !has(self.max) || self.min <= self.max",message="min is over max: swap them"
// +kubebuilder:validation:XValidation:rule="has(self.query) || has(self.metric)",message="a check needs something to measure: give a metric, such as error-rate, or a query"
// +kubebuilder:validation:XValidation:rule="!has(self.metric) || !has(self.query)",message="give metric or query, not both",fieldPath=".metric"
// +kubebuilder:validation:XValidation:rule="!has(self.minRequests) || has(self.metric)",message="only a metric knows how to count requests: give one in place of the query",fieldPath=".minRequests"
// +kubebuilder:validation:XValidation:rule="!has(self.ignoreBelow) || has(self.maxIncreasePercent)",message="is an exception to maxIncreasePercent: give that too, or use max",fieldPath=".ignoreBelow"
type Check struct {
	// name stands for the check in status.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// metric names a query that the operator has, for a release's checks. By default there are error-rate, the share of 5xx
	// answers, and latency-p99, in seconds. Both read the last two minutes of OpenTelemetry's http.server.request.duration.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Metric string `json:"metric,omitempty"`

	// query is PromQL, in which $app and $namespace stand for the app's names and $pods for a regular expression of the pods
	// that are judged. Write pod=~$pods, or use one inside a string: job="$app-web".
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=16384
	Query string `json:"query,omitempty"`

	// min is the lowest value that passes.
	// +optional
	Min *float64 `json:"min,omitempty"`

	// max is the highest value that passes.
	// +optional
	Max *float64 `json:"max,omitempty"`

	// maxIncreasePercent is how much higher the canary's value may be than that of the stable pods. With no stable pod, only
	// min and max count.
	// +optional
	// +kubebuilder:validation:Minimum=0
	MaxIncreasePercent *float64 `json:"maxIncreasePercent,omitempty"`

	// ignoreBelow is a value under which no increase counts.
	// +optional
	IgnoreBelow *float64 `json:"ignoreBelow,omitempty"`

	// minRequests is how many requests the canary must have served before the metric is judged. The step waits for them,
	// with no deadline.
	// +optional
	// +kubebuilder:validation:Minimum=0
	MinRequests int32 `json:"minRequests,omitempty"`

	// failureLimit is how many failed answers in a row a release tolerates; by default none.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	FailureLimit int32 `json:"failureLimit,omitempty"`
}
