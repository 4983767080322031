package v1

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Hooks are Jobs that run at set points of an app's life.
type Hooks struct {
	// preDeploy must succeed before the first pod of each new pod template starts. Until then the old pods keep serving. It
	// runs at least once. It does not run for a return to the good template, when added to an app whose template stays the
	// same, or on a retry once it has succeeded. Two never run at once: a newer release waits until its pod has stopped,
	// even if the Job is deleted. If its pod cannot start, the Job goes when its release ends.
	// +optional
	PreDeploy *Task `json:"preDeploy,omitempty"`

	// verify tests the new pods at $VERIFY_URL, or $VERIFY_HOST and $VERIFY_PORT, the main Service's first port. If it
	// fails, the app goes back to the good revision. With a canary or blueGreen, even one promoted in full, it uses the
	// Service <app>-canary before any user does. Otherwise, and at a first install, it runs once the new pods serve.
	// +optional
	Verify *Task `json:"verify,omitempty"`

	// postDeploy runs once a release is fully rolled out. Its failure undoes nothing, but the app is not Ready, even if the
	// spec moves on and is put back.
	// +optional
	PostDeploy *Task `json:"postDeploy,omitempty"`

	// preDelete runs when the AppService is deleted. The deletion goes on once it ends, well or badly, or runs out of time.
	// Its Job stays for an hour. It is skipped if the app is orphaned or its namespace is being deleted. With
	// --cascade=foreground, other children, such as the ServiceAccount, do not wait for it.
	// +optional
	PreDelete *Task `json:"preDelete,omitempty"`
}

// Task is a Job that inherits the main container and its pod, without probes,
// ports, extra containers or selector labels.
//
// +kubebuilder:validation:XValidation:rule="has(self.image) || has(self.command) || has(self.args)",message="give a command, args or an image: as it is, the task would run the app itself"
type Task struct {
	// image replaces the app's.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=2048
	Image string `json:"image,omitempty"`

	// command replaces the app's command and args.
	// +optional
	// +listType=atomic
	Command []string `json:"command,omitempty"`

	// args replace the app's.
	// +optional
	// +listType=atomic
	Args []string `json:"args,omitempty"`

	// env is added to the app's, and wins over it.
	// +optional
	// +listType=map
	// +listMapKey=name
	Env []corev1.EnvVar `json:"env,omitempty"`

	// resources replace the app's.
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`

	// pod adds labels and annotations to the task's pod, and wins over the app's.
	// +optional
	Pod *TaskPod `json:"pod,omitempty"`

	// omit names what the task does not inherit. It never has probes, ports, extra containers or selector labels, nor what
	// refers to those: readiness gates, scrape annotations, and an extra container's annotations and device claims. A
	// resourceFieldRef to an extra container reads the task's own resources.
	// +optional
	Omit *TaskOmit `json:"omit,omitempty"`

	// timeoutSeconds limits the task with all its tries; by default 600 for a hook, and 3600 for a backup or a restore. A
	// hook's pod that runs out of time stays, with its log.
	// +optional
	// +kubebuilder:validation:Minimum=1
	TimeoutSeconds *int32 `json:"timeoutSeconds,omitempty"`

	// backoffLimit is how often a failed pod is tried again; by default 0. An evicted or preempted pod does not count.
	// +optional
	// +kubebuilder:validation:Minimum=0
	BackoffLimit *int32 `json:"backoffLimit,omitempty"`
}

// TaskPod is what a task's pod has of its own, such as a service mesh's opt-out.
type TaskPod struct {
	// labels are added, but for those that the app selects by.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// annotations are added.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// TaskOmit names what a task does not inherit.
type TaskOmit struct {
	// volumes are names in pod.volumes and storage, or config-files. Their mounts go too.
	// +optional
	// +listType=set
	Volumes []string `json:"volumes,omitempty"`
}

// OmittedVolumes returns the names of the volumes that the task's pod does not have.
func (t *Task) OmittedVolumes() []string { return ptr.Deref(t.Omit, TaskOmit{}).Volumes }

// HookTimeout is a hook's default time limit.
const HookTimeout = 10 * time.Minute

// Timeout returns the task's time limit.
func (t *Task) Timeout(fallback time.Duration) time.Duration {
	if t.TimeoutSeconds == nil {
		return fallback
	}
	return time.Duration(*t.TimeoutSeconds) * time.Second
}

// Dependency is another AppService in the same namespace.
type Dependency struct {
	// name is that AppService's name.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^(?<an_AppServices_name>[a-z]([-a-z0-9]*[a-z0-9])?)$`
	Name string `json:"name"`
}

// ReleaseStatus is how far the current pod template has come.
type ReleaseStatus struct {
	// revision names this release in the promote and abort annotations: a hash of
	// the pod template, and the attempt if not the first.
	// +optional
	Revision string `json:"revision,omitempty"`

	// goodRevision is the last pod template that was fully rolled out.
	// +optional
	GoodRevision string `json:"goodRevision,omitempty"`

	// stage is, in order, Waiting (for dependencies and config), Hook (preDeploy), Canary (also for blueGreen), Promoting
	// (to all pods), PostDeploy and Complete, or else Failed. Verify comes once the canary's pods are ready or, with no
	// canary, after Promoting. Stages that the app has no use for are skipped.
	// +optional
	Stage ReleaseStage `json:"stage,omitempty"`

	// job is the Job of the hook that ran last.
	// +optional
	Job string `json:"job,omitempty"`

	// step is the canary's current step, counted from 1.
	// +optional
	Step int32 `json:"step,omitempty"`

	// traffic says what share the canary gets, and by what means.
	// +optional
	Traffic string `json:"traffic,omitempty"`

	// checks are the last answers at this step.
	// +optional
	// +listType=map
	// +listMapKey=name
	Checks []CheckStatus `json:"checks,omitempty"`
}

// CheckStatus is a check's last answer.
type CheckStatus struct {
	// name is the check's.
	// +required
	Name string `json:"name"`

	// result is Passed, Failed or Unknown.
	// +optional
	Result CheckResult `json:"result,omitempty"`

	// value is the number measured, or why there is none.
	// +optional
	Value string `json:"value,omitempty"`
}

// CheckResult is the verdict on a check.
type CheckResult string

// The verdicts on a check.
const (
	CheckPassed  CheckResult = "Passed"
	CheckFailed  CheckResult = "Failed"
	CheckUnknown CheckResult = "Unknown"
)

// ReleaseStage is how far a release has come.
type ReleaseStage string

// The stages of a release.
const (
	StageWaiting    ReleaseStage = "Waiting"
	StageHook       ReleaseStage = "Hook"
	StageVerify     ReleaseStage = "Verify"
	StageCanary     ReleaseStage = "Canary"
	StagePromoting  ReleaseStage = "Promoting"
	StagePostDeploy ReleaseStage = "PostDeploy"
	StageComplete   ReleaseStage = "Complete"
	StageFailed     ReleaseStage = "Failed"
)

// PreDeploy returns the preDeploy hook, or nil.
func (s *AppServiceSpec) PreDeploy() *Task {
	if s.Hooks == nil {
		return nil
	}
	return s.Hooks.PreDeploy
}

// Verify returns the verify hook, or nil.
func (s *AppServiceSpec) Verify() *Task { return ptr.Deref(s.Hooks, Hooks{}).Verify }

// PostDeploy returns the postDeploy hook, or nil.
func (s *AppServiceSpec) PostDeploy() *Task { return ptr.Deref(s.Hooks, Hooks{}).PostDeploy }

// HasHook reports whether a release runs a hook in a phase: that entry of hooks, or a process.
func (s *AppServiceSpec) HasHook(phase HookPhase) bool {
	return phase == HookPreDeploy && s.PreDeploy() != nil || phase == HookPostDeploy && s.PostDeploy() != nil ||
		slices.ContainsFunc(s.Processes, func(p Process) bool { return p.Hook != nil && p.Hook.Phase == phase && !p.Stopped })
}

// PreDelete returns the preDelete hook, or nil.
func (s *AppServiceSpec) PreDelete() *Task {
	if s.Hooks == nil {
		return nil
	}
	return s.Hooks.PreDelete
}
