package v1

// FieldManager is the one field manager under which the operator applies.
const FieldManager = "appservice-operator"

// Labels that the operator sets.
const (
	// LabelApp is on every child, and selects the pods by default.
	LabelApp = "app"
	// LabelName is on every child and names its AppService.
	LabelName = "app.nebula.io/name"
	// LabelTrack is on pods and says what they are for.
	LabelTrack = "app.nebula.io/track"
	// LabelIsolatedAt is on a pod that self-healing took out of service: when, in Unix seconds.
	LabelIsolatedAt = "app.nebula.io/isolated-at"
	// LabelMonitored is on the Service that an app's ServiceMonitor selects.
	LabelMonitored = "app.nebula.io/monitored"
	// LabelTask is on Jobs and their pods, and says which task they run.
	LabelTask = "app.nebula.io/task"
)

// Values of LabelTrack.
const (
	TrackStable   = "stable"
	TrackCanary   = "canary"
	TrackIsolated = "isolated"
	TrackTask     = "task"
)

// Values of LabelTask.
const (
	TaskBackup    = "backup"
	TaskRestore   = "restore"
	TaskPreDeploy = "pre-deploy"
	TaskPreDelete = "pre-delete"
)

// Annotations by which people steer a release. Each names its target, so GitOps
// tools leave it alone, and a stale one does nothing.
const (
	// AnnotationPromote is <revision>/<step>, both as in status.release.
	AnnotationPromote = "app.nebula.io/promote"
	// AnnotationAbort is <revision>.
	AnnotationAbort = "app.nebula.io/abort"
	// AnnotationRetry is any new value.
	AnnotationRetry = "app.nebula.io/retry"
)

// Annotations that the operator sets.
const (
	// AnnotationRevision is on a Deployment: the hash of the pod template that we gave it.
	AnnotationRevision = "app.nebula.io/revision"
	// AnnotationConfigHash is a hash of the ConfigMaps and Secrets that the pods refer
	// to. It is on the Deployment, and on its pod template when not the baseline.
	AnnotationConfigHash = "app.nebula.io/config-hash"
	// AnnotationConfigBaseline is the first such hash. Keeping it off the pod
	// template lets an app move in with no restart.
	AnnotationConfigBaseline = "app.nebula.io/config-baseline"
)

// Finalizer is on an app whose deletion needs the operator.
const Finalizer = "app.nebula.io/finalizer"

// Condition types.
const (
	// ConditionReady is True when this generation is fully rolled out and every child is applied.
	ConditionReady = "Ready"
	// ConditionAvailable is True when the app serves traffic, perhaps on an older revision.
	ConditionAvailable = "Available"
	// ConditionReconciling is True while the app may still become ready unaided.
	ConditionReconciling = "Reconciling"
	// ConditionStalled is True when the app needs a person.
	ConditionStalled = "Stalled"
)

// Reasons of conditions. The kubelet's own reasons for a waiting container,
// such as CreateContainerConfigError, are passed on as well.
const (
	ReasonRolledOut                = "RolledOut"
	ReasonRollingOut               = "RollingOut"
	ReasonDeploymentPending        = "DeploymentPending"
	ReasonDeploymentPaused         = "DeploymentPaused"
	ReasonDeploymentAvailable      = "DeploymentAvailable"
	ReasonDeploymentUnavailable    = "DeploymentUnavailable"
	ReasonProgressDeadlineExceeded = "ProgressDeadlineExceeded"
	ReasonPodsRefused              = "PodsRefused"
	ReasonPodsNotReady             = "PodsNotReady"
	ReasonUnschedulable            = "Unschedulable"
	ReasonImagePullBackOff         = "ImagePullBackOff"
	ReasonCrashLoopBackOff         = "CrashLoopBackOff"
	ReasonOOMKilled                = "OOMKilled"
	ReasonChildRejected            = "ChildRejected"
	ReasonChildTerminating         = "ChildTerminating"
	ReasonApplyFailed              = "ApplyFailed"
	ReasonNameTaken                = "NameTaken"
	ReasonFieldConflict            = "FieldConflict"
	ReasonAPIMissing               = "APIMissing"
	ReasonConfigMissing            = "ConfigMissing"
	ReasonRouteRejected            = "RouteRejected"
	ReasonPaused                   = "Paused"
	ReasonStopped                  = "Stopped"
	ReasonWaitingForDependency     = "WaitingForDependency"
	ReasonDependencyCycle          = "DependencyCycle"
	ReasonHookRunning              = "HookRunning"
	ReasonHookFailed               = "HookFailed"
	ReasonCanaryStarting           = "CanaryStarting"
	ReasonCanaryRunning            = "CanaryRunning"
	ReasonAwaitingPromotion        = "AwaitingPromotion"
	ReasonCheckUnknown             = "CheckUnknown"
	ReasonSelectorOverlap          = "SelectorOverlap"
	ReasonReleaseAborted           = "ReleaseAborted"
	ReasonRolledBack               = "RolledBack"
	ReasonTerminating              = "Terminating"
)

// Reasons of Events. An app that turns Degraded also gets a warning with the
// Ready condition's reason.
const (
	EventDriftRepaired  = "DriftRepaired"
	EventPodIsolated    = "PodIsolated"
	EventAdopted        = "Adopted"
	EventRiskySpec      = "RiskySpec"
	EventReleaseStarted = "ReleaseStarted"
	EventHookStarted    = "HookStarted"
	EventHookSucceeded  = "HookSucceeded"
	EventCanaryStep     = "CanaryStep"
	EventPromoted       = "Promoted"
	EventReleased       = "Released"
	EventReleaseFailed  = "ReleaseFailed"
)
