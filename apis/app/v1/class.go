package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// AppServiceClass holds defaults for the apps that name it. An edit of the
// defaults reaches those apps a few at a time, and halts at the first that it breaks.
//
// +genclient
// +genclient:nonNamespaced
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=appsvcclass
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:metadata:annotations="argocd.argoproj.io/sync-options=ServerSideApply=true"
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Apps,type=integer,JSONPath=`.status.apps`
// +kubebuilder:printcolumn:name=Updated,type=integer,JSONPath=`.status.updated`
// +kubebuilder:printcolumn:name=Failed,type=integer,JSONPath=`.status.failed`
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Skipped,type=integer,priority=1,JSONPath=`.status.skipped`
// +kubebuilder:printcolumn:name=Revision,type=string,priority=1,JSONPath=`.status.revision`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.message`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 63",message="metadata.name is also a label's value: use at most 63 characters"
type AppServiceClass struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec is the defaults, and how an edit of them is rolled out.
	// +optional
	Spec AppServiceClassSpec `json:"spec,omitzero"`

	// status is how far the current defaults have come.
	// +optional
	// +kubebuilder:default={}
	Status AppServiceClassStatus `json:"status,omitzero"`
}

// AppServiceClassList is a list of AppServiceClasses.
//
// +kubebuilder:object:root=true
type AppServiceClassList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []AppServiceClass `json:"items"`
}

// AppServiceClassSpec is the defaults, and how an edit of them is rolled out.
type AppServiceClassSpec struct {
	// defaults fill the fields of the same names in each app's spec. The app's own value wins. Processes, hooks and backups
	// inherit the result, and the class fills the gaps in their own resources, security context and placement. Init and
	// extra containers get only what is set for the whole pod. Nothing scheduled, and no hook, gets ports, probes, Services,
	// extra containers or scaling. The class's whole spec can take 256 KiB, and placeholders can add 1 MiB. An unknown
	// placeholder makes the class Invalid.
	// +optional
	Defaults *ClassDefaults `json:"defaults,omitempty"`

	// processDefaults fill each entry of an app's processes.
	// +optional
	ProcessDefaults *ProcessDefaults `json:"processDefaults,omitempty"`

	// parameters are the values that each app gives in classParameters. The class's strings have them as $(params.NAME).
	// Give a new one a default, or an app that lacks it halts the rollout. Take one out of the apps before you remove it.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=256
	Parameters []ClassParameter `json:"parameters,omitempty"`

	// companions are objects of any namespaced kind, made for each app in its namespace. They are applied before the hooks,
	// so that a Secret which one produces can arrive. The app is not Ready until kstatus calls each current. A class can
	// have 64 kinds. One that is cluster-scoped or names another namespace makes the class Invalid.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Companions []runtime.RawExtension `json:"companions,omitempty"`

	// options are further defaults and companions, which each app turns on or off in classOptions. Later ones win. A
	// mistyped field in one makes the class Invalid.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=128
	Options []ClassOption `json:"options,omitempty"`

	// rollout says how an edit of any of these reaches the apps.
	// +optional
	Rollout *ClassRollout `json:"rollout,omitempty"`
}

// ClassParameter is a piece of text that each app of a class gives.
type ClassParameter struct {
	// name is its key in classParameters.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^(?<letters_digits_hyphens_and_underscores>[a-zA-Z0-9][-_a-zA-Z0-9]*)$`
	Name string `json:"name"`

	// default is its value in an app that gives none. With no default, each app must give one, unless only options that it
	// lacks use it. It can hold placeholders, but only earlier parameters.
	// +optional
	Default *string `json:"default,omitempty"`

	// description tells the apps' teams what it is for.
	// +optional
	// +kubebuilder:validation:MaxLength=4096
	Description string `json:"description,omitempty"`
}

// ClassOption is a part of a class that an app can turn on or off.
type ClassOption struct {
	// name is its key in classOptions.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^(?<letters_digits_hyphens_and_underscores>[a-zA-Z0-9][-_a-zA-Z0-9]*)$`
	Name string `json:"name"`

	// default says whether it is on in an app that does not name it.
	// +optional
	Default bool `json:"default,omitempty"`

	// description tells the apps' teams what it is for.
	// +optional
	// +kubebuilder:validation:MaxLength=4096
	Description string `json:"description,omitempty"`

	// defaults has the fields of the class's defaults, and wins over those.
	// +optional
	Defaults *runtime.RawExtension `json:"defaults,omitempty"`

	// processDefaults has the fields of the class's processDefaults, and wins over those.
	// +optional
	ProcessDefaults *runtime.RawExtension `json:"processDefaults,omitempty"`

	// companions are added to the class's, and replace one of the same kind and name.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Companions []runtime.RawExtension `json:"companions,omitempty"`
}

// ClassRollout says how an edit of a class's defaults reaches its apps.
type ClassRollout struct {
	// maxConcurrent is how many apps may be changing at once: a number, or a percentage of the class's apps, which is
	// rounded up. By default it is 10%. A canary that the edit started counts until it is promoted. An app whose
	// updateStrategy is OnDelete does not count, and a StatefulSet only until its partition is reached.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^(?<a_number_or_a_percentage_up_to_100>(100|[0-9]{1,2})%)$`
	// +kubebuilder:validation:XValidation:rule="self != 0 && self != '0%' && self != '00%'",message="would never move an app: give at least 1, or set paused"
	MaxConcurrent *intstr.IntOrString `json:"maxConcurrent,omitempty"`

	// waves order the apps. Each belongs to the first wave that selects it, and the
	// rest come last. A wave begins when those before it have ended.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	Waves []ClassWave `json:"waves,omitempty"`

	// paused lets no further app begin to change. Those that have begun go on.
	// +optional
	Paused bool `json:"paused,omitempty"`
}

// ClassWave is a group of apps that change before those of later waves.
type ClassWave struct {
	// selector selects apps by the AppService's own labels.
	// +required
	Selector metav1.LabelSelector `json:"selector"`
}
