package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// AppServiceClassStatus is how far a class's current defaults have come. If it is lost,
// it is worked out again from the apps that the class still has.
type AppServiceClassStatus struct {
	// observedGeneration is the metadata.generation that this status describes,
	// or -1 before the operator has seen the class.
	// +optional
	// +kubebuilder:default=-1
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// phase sums up the conditions in a word: Ready, Progressing, Paused (also in a freeze), Halted or Invalid.
	// +optional
	Phase ClassPhase `json:"phase,omitempty"`

	ClassProgress `json:",inline"`

	// goodRevision is the last revision that was rolled out to the end. New apps get it.
	// +optional
	GoodRevision string `json:"goodRevision,omitempty"`

	// goodDefaults are that revision's defaults. To undo an edit, put them back in the spec.
	// +optional
	GoodDefaults *ClassDefaults `json:"goodDefaults,omitempty"`

	// goodExtras are that revision's processDefaults, parameters, companions and options.
	// +optional
	GoodExtras *runtime.RawExtension `json:"goodExtras,omitempty"`

	// failures are the first 20 of those that halt the rollout. One stays if its app is deleted
	// or leaves the class, until the defaults are edited or the class is retried.
	// +optional
	// +listType=atomic
	Failures []ClassFailure `json:"failures,omitempty"`

	// shards has each shard's part of the counts, if the operator is sharded.
	// +optional
	// +listType=map
	// +listMapKey=name
	Shards []ClassShard `json:"shards,omitempty"`

	// conditions are Ready, Reconciling and Stalled, as kstatus reads them.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ClassProgress counts a class's apps by where they stand.
type ClassProgress struct {
	// revision is a hash of the defaults that the counts are about.
	// +optional
	Revision string `json:"revision,omitempty"`

	// message says what the rollout waits for, or which app has halted it.
	// +optional
	Message string `json:"message,omitempty"`

	// apps counts the AppServices that name the class.
	// +optional
	Apps int32 `json:"apps,omitempty"`

	// updated counts those that have settled on the revision.
	// +optional
	Updated int32 `json:"updated,omitempty"`

	// updating counts those that are changing now.
	// +optional
	Updating int32 `json:"updating,omitempty"`

	// waiting counts those whose turn has not come.
	// +optional
	Waiting int32 `json:"waiting,omitempty"`

	// failed counts those that were Ready and failed under the revision.
	// +optional
	Failed int32 `json:"failed,omitempty"`

	// skipped counts those that are passed over for now, because they are broken, stopped, paused or frozen.
	// +optional
	Skipped int32 `json:"skipped,omitempty"`

	// failedApps names the first 20 of the failed apps.
	// +optional
	// +listType=atomic
	FailedApps []ClassApp `json:"failedApps,omitempty"`

	// skippedApps names the first 20 of the skipped apps.
	// +optional
	// +listType=atomic
	SkippedApps []ClassApp `json:"skippedApps,omitempty"`
}

// ClassApp is an app that has not taken a class's revision.
type ClassApp struct {
	// namespace is the app's.
	// +required
	Namespace string `json:"namespace"`

	// name is the app's.
	// +required
	Name string `json:"name"`

	// reason is that of the app's Ready condition.
	// +required
	Reason string `json:"reason"`
}

// ClassFailure is how an app that was Ready failed under a class's revision.
type ClassFailure struct {
	ClassApp `json:",inline"`

	// message is that of the app's Ready condition when it failed.
	// +optional
	Message string `json:"message,omitempty"`

	// revision is the one under which it failed.
	// +required
	Revision string `json:"revision"`

	// retry is the class's annotation app.nebula.io/retry at the time.
	// +optional
	Retry string `json:"retry,omitempty"`
}

// ClassShard is the progress of one shard's apps.
type ClassShard struct {
	// name is the shard's label selector.
	// +required
	Name string `json:"name"`

	// observedGeneration is the metadata.generation that the shard has seen.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	ClassProgress `json:",inline"`

	// wave is the first, counted from 1, in which the shard has apps that are waiting or updating.
	// +optional
	Wave int32 `json:"wave,omitempty"`

	// places is the shard's part of maxConcurrent: its apps that are updating, or may begin to.
	// +optional
	Places int32 `json:"places,omitempty"`

	// mending is set while the shard has apps that an earlier edit broke. Those come before all others.
	// +optional
	Mending bool `json:"mending,omitempty"`

	// unreported names an app of the class that the shard waits for, as it belongs to none of these shards.
	// +optional
	Unreported string `json:"unreported,omitempty"`
}

// ClassPhase sums up a class's conditions in a word.
type ClassPhase string

// The phases of a class.
const (
	ClassReady       ClassPhase = "Ready"
	ClassProgressing ClassPhase = "Progressing"
	ClassPaused      ClassPhase = "Paused"
	ClassHalted      ClassPhase = "Halted"
	ClassInvalid     ClassPhase = "Invalid"
)

// ClassPin names the revision of a class that an app has.
type ClassPin struct {
	// name is the AppServiceClass's.
	// +required
	Name string `json:"name"`

	// revision is a hash of the defaults that the app has, which may be earlier ones.
	// +required
	Revision string `json:"revision"`
}
