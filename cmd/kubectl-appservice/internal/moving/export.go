package moving

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	batchv1ac "k8s.io/client-go/applyconfigurations/batch/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preview"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/workload"
)

const (
	ourPrefix = "app.nebula.io/"
	// neutralPrefix replaces ourPrefix in the labels that processes, NetworkPolicies, backups
	// and monitors select by, which cannot simply be dropped.
	neutralPrefix = "ops/"
)

func exportCommand(p *connection.Plugin) *cobra.Command {
	var output terminal.Format
	var inPlace bool
	command := p.AppCommand(&cobra.Command{
		Use:     "export NAME",
		Short:   "Print an app as plain manifests, with no trace of the operator",
		Long:    exportHelp,
		Example: "  kubectl appservice export shop > shop.yaml",
	}, func(ctx context.Context, s *connection.Session, app resolve.App) error {
		if name := app.Spec.AppServiceClassName; name != "" && app.Status.Class == nil {
			return fmt.Errorf("%s has no defaults from class %s yet; see: kubectl appservice status %[1]s", app.Name, name)
		}
		o, err := preview.Observe(ctx, s, app.AppService, kinds.Children)
		if err != nil {
			return err
		}
		plain := withoutOperatorOnlyFeatures(p, app, inPlace)
		if plain.Invalid != nil {
			return plain.Invalid
		}
		var children []object.Config
		peers := o.Gather(ctx, snapshot.Reads{Peers: plain.Peers()}).Apps
		if inPlace {
			good, err := goodProcesses(p, app, o.Children)
			if err != nil {
				return err
			}
			children, plain.Processes = preview.Running(plain, good, o.Children, peers)
		} else {
			children, _ = preview.Render(plain, o.Children, peers)
		}
		return terminal.PrintObjects(p.Out, output, export(p, plain, children, peers, inPlace))
	})
	output.AddFlag(command)
	command.Flags().BoolVar(&inPlace, "in-place", false, "Keep the selectors and the pod templates that run, to apply over the running app.")
	return command
}

// goodProcesses returns those of the good revision, if there is one. It refuses an app that has no running revision to export.
func goodProcesses(p *connection.Plugin, app resolve.App, live object.Set) ([]appv1.Process, error) {
	if main := workload.Of(live[app.Main().Workload]); main == nil || !main.HasStarted() && !app.Spec.Stopped {
		return nil, fmt.Errorf("%s has never run, so there is nothing to keep in place; to print its spec's manifests, leave out --in-place", app.Name)
	}
	if canary := workload.Of(live[workload.CanaryOf(app.AppService)]); canary != nil && canary.Runs() {
		p.Remark("%s, the canary, is left out. Promote or abort the release before you move out.", canary.Ref)
	}
	stored, err := record.Read(app, live)
	if stored == nil || stored.Good == nil {
		return nil, err
	}
	return stored.Good.Processes, nil
}

func withoutOperatorOnlyFeatures(p *connection.Plugin, app resolve.App, inPlace bool) resolve.App {
	reduced := app.DeepCopy()
	spec := &reduced.Spec
	alerts := spec.Monitoring.Enabled() && spec.Monitoring.Alerts
	if record.IsNeeded(app) || spec.PreDelete() != nil || spec.SelfHealing.Enabled() || alerts {
		p.Remark("Hooks, canaries, rollback, notifications, self-healing and alerts need the operator, and are left out. The pod template is %s.",
			map[bool]string{true: "the one that runs", false: "the spec's"}[inPlace])
	}
	// With no AppService above it, a VerticalPodAutoscaler must target the workload.
	spec.Hooks, spec.SelfHealing, spec.DeletionPolicy = nil, nil, appv1.DeletionOrphan
	if spec.Notify = nil; spec.Rollout != nil {
		spec.Rollout.Canary, spec.Rollout.BlueGreen = nil, nil
	}
	if alerts {
		spec.Monitoring.Alerts, spec.Monitoring.Path = false, cmp.Or(spec.Monitoring.Path, "/metrics")
	}
	for _, secret := range spec.GeneratedSecrets {
		p.Remark("Secret %s is left out, as its value is never printed. It stays when the app is deleted; copy it if the app moves.", app.SecretName(secret))
	}
	plain := resolve.Resolve(reduced, nil)
	plain.Companions = app.Companions
	// What is wrong with the app's options and parameters shows only with its class.
	if app.Class != nil {
		plain.Invalid = cmp.Or(plain.Invalid, app.Invalid)
	}
	return plain
}

func export(p *connection.Plugin, app resolve.App, children []object.Config, peers map[types.NamespacedName]*appv1.AppService, inPlace bool) []json.RawMessage {
	// The running pods of further processes have the operator's keys in a selector that cannot change.
	keepKeys := inPlace && selectsProcessesByName(app, peers)
	var manifests []json.RawMessage
	changedKinds := sets.New[string]()
	for _, child := range children {
		ref, metadata := object.RefOf(child), object.Metadata(child)
		// The StatefulSet makes these from its templates, or finds them.
		if ref.Kind == "PersistentVolumeClaim" && slices.ContainsFunc(app.Spec.Storage, func(s appv1.Storage) bool { return app.IsPodClaim(s, ref.Name) }) {
			continue
		}
		metadata.OwnerReferences = nil
		delete(metadata.Labels, appv1.LabelName)
		delete(metadata.Labels, appv1.LabelCompanion)
		delete(metadata.Annotations, appv1.AnnotationPortNumbers)
		_, asItIs := child.(*corev1ac.ConfigMapApplyConfiguration)
		if i := slices.IndexFunc(app.Processes, func(process resolve.Process) bool { return process.Workload == ref }); i >= 0 {
			if asItIs = inPlace; exportWorkload(app.Processes[i], child, inPlace) {
				changedKinds.Insert(ref.Kind)
			}
		}
		if asItIs || keepKeys {
			manifests = append(manifests, object.Encode(child))
		} else {
			manifests = append(manifests, withNeutralKeys(object.Encode(child)))
		}
	}
	if len(changedKinds) > 0 {
		p.Remark("The running %s has a key of the operator's in its selector or pod template. "+
			"To apply these manifests over it with no restart, export with --in-place.", strings.Join(sets.List(changedKinds), " or "))
	}
	return manifests
}

// selectsProcessesByName reports whether the app, or one that its policies name, has a process with the operator's selector.
func selectsProcessesByName(app resolve.App, peers map[types.NamespacedName]*appv1.AppService) bool {
	processes := app.Processes
	for _, peer := range peers {
		if peer != nil {
			processes = slices.Concat(processes, resolve.Resolve(peer, nil).Processes)
		}
	}
	return slices.ContainsFunc(processes, resolve.Process.SelectsByName)
}

// exportWorkload drops what only the operator reads. It reports whether that changed the selector or the pod template.
func exportWorkload(process resolve.Process, child object.Config, inPlace bool) bool {
	selector, template, replicas := metav1ac.LabelSelector(), corev1ac.PodTemplateSpec(), new(*int32)
	switch child := child.(type) {
	case *appsv1ac.DeploymentApplyConfiguration:
		selector, template, replicas = child.Spec.Selector, child.Spec.Template, &child.Spec.Replicas
	case *appsv1ac.StatefulSetApplyConfiguration:
		selector, template, replicas = child.Spec.Selector, child.Spec.Template, &child.Spec.Replicas
	case *appsv1ac.DaemonSetApplyConfiguration:
		selector, template = child.Spec.Selector, child.Spec.Template
	case *batchv1ac.CronJobApplyConfiguration:
		template = child.Spec.JobTemplate.Spec.Template
	}
	if dropOurKeys(object.Metadata(child).Annotations); process.Autoscaling.Enabled() && !process.Stopped {
		*replicas = nil
	}
	if pod := template.Spec; pod != nil {
		// Only the operator would remove its gate.
		pod.SchedulingGates = slices.DeleteFunc(slices.Clone(pod.SchedulingGates), func(gate corev1ac.PodSchedulingGateApplyConfiguration) bool {
			return strings.HasPrefix(*gate.Name, ourPrefix)
		})
	}
	return !inPlace && dropOurKeys(selector.MatchLabels, template.Labels, template.Annotations)
}

// These find ourPrefix in JSON: in the key of a map, and where a selector or the downward API names a label.
var (
	inMapKey    = regexp.MustCompile(`([{,]")` + regexp.QuoteMeta(ourPrefix) + `([\w.-]+":)`)
	inReference = regexp.MustCompile(`("key":"|"fieldPath":"metadata\.labels\[')` + regexp.QuoteMeta(ourPrefix))
)

func withNeutralKeys(manifest []byte) []byte {
	return inReference.ReplaceAll(inMapKey.ReplaceAll(manifest, []byte("${1}"+neutralPrefix+"${2}")), []byte("${1}"+neutralPrefix))
}

// dropOurKeys spares the two labels by which a further process selects its pods.
func dropOurKeys(all ...map[string]string) (dropped bool) {
	for _, keys := range all {
		before := len(keys)
		maps.DeleteFunc(keys, func(key, _ string) bool {
			return strings.HasPrefix(key, ourPrefix) && key != appv1.LabelName && key != appv1.LabelProcess
		})
		dropped = dropped || len(keys) < before
	}
	return dropped
}
