package v1

// FieldManager is the one field manager under which the operator applies.
const FieldManager = "appservice-operator"

// Labels that the operator sets.
const (
	// LabelApp is on every child, and selects the pods by default.
	LabelApp = "app"
	// LabelName is on every child and names its AppService.
	LabelName = "app.nebula.io/name"
	// LabelProcess is on the children and the pods of a further process, and names it.
	LabelProcess = "app.nebula.io/process"
	// LabelTrack is on pods and says what they are for. The canary's Service has it too.
	LabelTrack = "app.nebula.io/track"
	// LabelIsolatedAt is on a pod that self-healing took out of service: when, in Unix seconds.
	LabelIsolatedAt = "app.nebula.io/isolated-at"
	// LabelMonitored is on the Service that an app's ServiceMonitor selects.
	LabelMonitored = "app.nebula.io/monitored"
	// LabelProcessMonitored is on the Services that the ServiceMonitor of an app's further processes selects.
	LabelProcessMonitored = "app.nebula.io/process-monitored"
	// LabelCompanion is on the children that an app's class declares as companions.
	LabelCompanion = "app.nebula.io/companion"
	// LabelClass is on the ConfigMap that pins an app to a revision of its class, and names the class.
	LabelClass = "app.nebula.io/class"
	// LabelTask is on Jobs and their pods, and says which task they run.
	LabelTask = "app.nebula.io/task"
	// LabelShard is the usual label by which a person puts an AppService in a shard. Its children
	// get a copy. The copy of any other label that a shard selects by has a key that starts with this.
	LabelShard = "app.nebula.io/shard"
)

// Velero's labels.
const (
	// LabelVeleroRestore is on each object that Velero has restored, and names the restore.
	LabelVeleroRestore = "velero.io/restore-name"
	// LabelVeleroExclude is on the Jobs and the pods of tasks. Velero would restore those without their status, and so run them again.
	LabelVeleroExclude = "velero.io/exclude-from-backup"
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
	TaskBackup     = "backup"
	TaskRestore    = "restore"
	TaskPreDeploy  = "pre-deploy"
	TaskVerify     = "verify"
	TaskPostDeploy = "post-deploy"
	TaskPreDelete  = "pre-delete"
)

// Annotations that the operator sets.
const (
	// AnnotationRevision is on a Deployment: the hash of the pod template that we gave it.
	AnnotationRevision = "app.nebula.io/revision"
	// AnnotationProcesses is on the main workload: the further processes of its revision. A
	// ReplicaSet inherits it, and so tells that it is not the whole revision.
	AnnotationProcesses = "app.nebula.io/processes"
	// AnnotationConfigHash is a hash of the ConfigMaps and Secrets that the pods refer
	// to. It is on the Deployment, and on its pod template when not the baseline.
	AnnotationConfigHash = "app.nebula.io/config-hash"
	// AnnotationConfigBaseline is the first such hash. Keeping it off the pod
	// template lets an app move in with no restart.
	AnnotationConfigBaseline = "app.nebula.io/config-baseline"
	// AnnotationConfigMark is the pod template's config hash, where that is an earlier hash of the same data.
	AnnotationConfigMark = "app.nebula.io/config-mark"
	// AnnotationConfigNamespace is beside those hashes, and on the release record: the namespace
	// that they are salted with. It keeps them valid in an app that is restored into another.
	AnnotationConfigNamespace = "app.nebula.io/config-namespace"
	// AnnotationOutcomes is on the main Deployment: which of its ReplicaSets' revisions have rolled out.
	AnnotationOutcomes = "app.nebula.io/outcomes"
	// AnnotationOrigin is on the Deployment of an app whose history is its ReplicaSets: what has started its last rollout.
	AnnotationOrigin = "app.nebula.io/origin"
	// AnnotationKeepsOldPods is on a Deployment that stops no old pod until its Services have moved to the new ones.
	AnnotationKeepsOldPods = "app.nebula.io/keeps-old-pods"
	// AnnotationResumed is on a CronJob that has missed a run while it was stopped: when it was resumed.
	AnnotationResumed = "app.nebula.io/resumed"
	// AnnotationPortNumbers is on an adopted Ingress whose backends give a named port by
	// its number. The operator keeps that form for as long as it leads to the same port.
	AnnotationPortNumbers = "app.nebula.io/port-numbers"
	// AnnotationProgressDeadline is on a workload whose kind has no progressDeadlineSeconds of its own.
	AnnotationProgressDeadline = "app.nebula.io/progress-deadline-seconds"
	// AnnotationStarted is on an AppService with dependsOn, once that no longer holds it
	// back. Its value is the app's UID, so that a copy of the app waits afresh.
	AnnotationStarted = "app.nebula.io/started"
	// AnnotationOrphaned is on an AppService with deletionPolicy Orphan, once its children have no owner
	// reference. Its value is the app's UID. An admission policy reads it.
	AnnotationOrphaned = "app.nebula.io/orphaned"
	// AnnotationGenerated is on an AppService: the entries of generatedSecrets whose Secret has existed, and so is never made again.
	AnnotationGenerated = "app.nebula.io/generated-secrets"
	// AnnotationTakenBy is on an AppService that a sharded operator works on: that shard's selector.
	AnnotationTakenBy = "app.nebula.io/taken-by"
)

// AnnotationRestore is on an AppService while `kubectl appservice restore` is unfinished,
// and names the restore's Job. Commands that race, or that resume one another, share that Job.
const AnnotationRestore = "app.nebula.io/restore"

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
	ReasonApplySlow                = "ApplySlow"
	ReasonNameTaken                = "NameTaken"
	ReasonFieldConflict            = "FieldConflict"
	ReasonAPIMissing               = "APIMissing"
	ReasonConfigMissing            = "ConfigMissing"
	ReasonSecretLost               = "SecretLost"
	ReasonCompanionNotReady        = "CompanionNotReady"
	ReasonCompanionFailed          = "CompanionFailed"
	ReasonRouteRejected            = "RouteRejected"
	ReasonPaused                   = "Paused"
	ReasonStopped                  = "Stopped"
	ReasonRestoring                = "Restoring"
	ReasonRestoreFailed            = "RestoreFailed"
	ReasonPartitioned              = "Partitioned"
	ReasonNoNodes                  = "NoNodes"
	ReasonProcessFailed            = "ProcessFailed"
	ReasonAwaitingScaleUp          = "AwaitingScaleUp"
	ReasonWaitingForDependency     = "WaitingForDependency"
	ReasonWaitingForVelero         = "WaitingForVelero"
	ReasonDependencyCycle          = "DependencyCycle"
	ReasonHookRunning              = "HookRunning"
	ReasonHookFailed               = "HookFailed"
	ReasonVerifyFailed             = "VerifyFailed"
	ReasonCanaryStarting           = "CanaryStarting"
	ReasonCanaryRunning            = "CanaryRunning"
	ReasonAwaitingPromotion        = "AwaitingPromotion"
	ReasonAwaitingTraffic          = "AwaitingTraffic"
	ReasonFrozen                   = "Frozen"
	ReasonCheckUnknown             = "CheckUnknown"
	ReasonSelectorOverlap          = "SelectorOverlap"
	ReasonReleaseAborted           = "ReleaseAborted"
	ReasonRecordUnreadable         = "RecordUnreadable"
	ReasonRevisionTooLarge         = "RevisionTooLarge"
	ReasonInvalidSpec              = "InvalidSpec"
	ReasonRolledBack               = "RolledBack"
	ReasonTerminating              = "Terminating"
	ReasonUnassigned               = "Unassigned"
)

// Reasons why Available is False in an app that is not down, besides Stopped and Restoring.
const (
	ReasonScaledToZero = "ScaledToZero"
	ReasonNotStarted   = "NotStarted"
)

// Reasons about an app's class. They hold an app that has no revision of the class yet,
// and are only in status.warnings of an app that has one.
const (
	ReasonClassMissing     = "ClassMissing"
	ReasonClassInvalid     = "ClassInvalid"
	ReasonClassUnavailable = "ClassUnavailable"
)

// ReasonHalted is the reason of a class whose rollout has broken an app. A class's
// other reasons are RolledOut, RollingOut, Paused, Frozen and InvalidSpec.
const ReasonHalted = "Halted"

// Reasons for what holds a pod.
const (
	ReasonSchedulingGated = "SchedulingGated"
	ReasonVolumeFailed    = "VolumeFailed"
	ReasonSandboxFailed   = "SandboxFailed"
	ReasonPodsEvicted     = "PodsEvicted"
	ReasonPodsTerminating = "PodsTerminating"
	ReasonNodeLost        = "NodeLost"
)

// Reasons for a fault that a child reports in its own status. Each makes the app not
// ready, and is in status.warnings while something else is the root cause.
const (
	ReasonClaimLost          = "ClaimLost"
	ReasonClaimResizeFailed  = "ClaimResizeFailed"
	ReasonLoadBalancerFailed = "LoadBalancerFailed"
	ReasonRouteUnresolved    = "RouteUnresolved"
	ReasonAutoscalerFailed   = "AutoscalerFailed"
	ReasonBudgetFailed       = "BudgetFailed"
	ReasonMonitorRejected    = "MonitorRejected"
)

// Reasons that are only in status.warnings, and leave the app ready.
const (
	WarningNoAddress         = "NoAddress"
	WarningNoIngressClass    = "NoIngressClass"
	WarningRoutePending      = "RoutePending"
	WarningHostConflict      = "HostConflict"
	WarningClaimPending      = "ClaimPending"
	WarningClaimResizing     = "ClaimResizing"
	WarningNoMetrics         = "NoMetrics"
	WarningAtMaxReplicas     = "AtMaxReplicas"
	WarningNoRecommendation  = "NoRecommendation"
	WarningBackupFailing     = "BackupFailing"
	WarningPolicyLacksCanary = "PolicyLacksCanary"
	WarningFieldImmutable    = "FieldImmutable"
	WarningInvalidFreeze     = "InvalidFreeze"
	WarningNotNotified       = "NotNotified"
	WarningCompanionsHeld    = "CompanionsHeld"
	WarningRunFailed         = EventRunFailed
	WarningRiskySpec         = EventRiskySpec
)

// Reasons of Events. An app that turns Degraded also gets a warning with the
// Ready condition's reason, unless that is of a failed release, which has its own.
const (
	EventDriftRepaired   = "DriftRepaired"
	EventPodIsolated     = "PodIsolated"
	EventPodReplaced     = "PodReplaced"
	EventAdopted         = "Adopted"
	EventRiskySpec       = "RiskySpec"
	EventRunFailed       = "RunFailed"
	EventReleaseStarted  = "ReleaseStarted"
	EventHookStarted     = "HookStarted"
	EventHookSucceeded   = "HookSucceeded"
	EventCanaryStep      = "CanaryStep"
	EventPromoted        = "Promoted"
	EventReleased        = "Released"
	EventReleaseFailed   = "ReleaseFailed"
	EventTrafficSwitched = "TrafficSwitched"
	EventRollbackRefused = "RollbackRefused"
	EventHistoryNotSaved = "HistoryNotSaved"
)
