package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"strings"

	"github.com/spf13/cobra"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preview"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/render"
)

const (
	ourPrefix = "app.nebula.io/"
	// neutralPrefix takes its place in the labels that policies, backups and monitors select by.
	neutralPrefix = "ops/"
)

func (p *plugin) exportCommand() *cobra.Command {
	var output format
	var inPlace bool
	command := p.onApp(&cobra.Command{
		Use:     "export NAME",
		Short:   "Print an app as plain manifests, with no trace of the operator",
		Example: "  kubectl appservice export shop > shop.yaml",
	}, func(ctx context.Context, s *session, app *appv1.AppService) error {
		family, err := preview.Observe(ctx, s, app)
		if err != nil {
			return err
		}
		p.dropOperatorsWork(app)
		var manifests []json.RawMessage
		for _, child := range render.Objects(preview.Input(ctx, s, app, family)) {
			manifests = append(manifests, p.export(app, child, inPlace))
		}
		return printObjects(p.Out, output, manifests)
	})
	output.addFlag(command)
	command.Flags().BoolVar(&inPlace, "in-place", false, "Keep the selector and the pod template as they are, to apply over the running app.")
	return command
}

func (p *plugin) dropOperatorsWork(app *appv1.AppService) {
	spec := &app.Spec
	alerts := spec.Monitoring.Enabled() && spec.Monitoring.Alerts
	if release.IsRecorded(app) || spec.PreDelete() != nil || spec.SelfHealing.Enabled() || alerts {
		p.remark("Hooks, canaries, rollback, self-healing and alerts need the operator, and are left out. The pod template is the spec's.")
	}
	spec.Hooks, spec.SelfHealing = nil, nil
	if spec.Rollout != nil {
		spec.Rollout.Canary = nil
	}
	if alerts {
		spec.Monitoring.Alerts, spec.Monitoring.Path = false, cmp.Or(spec.Monitoring.Path, "/metrics")
	}
}

func (p *plugin) export(app *appv1.AppService, child object.Config, inPlace bool) []byte {
	metadata := object.Metadata(child)
	metadata.OwnerReferences = nil
	delete(metadata.Labels, appv1.LabelName)
	switch child := child.(type) {
	case *corev1ac.ConfigMapApplyConfiguration:
		return object.Encode(child)
	case *appsv1ac.DeploymentApplyConfiguration:
		dropOurKeys(metadata.Annotations)
		if app.Spec.Autoscaling.Enabled() {
			child.Spec.Replicas = nil
		}
		if !inPlace && dropOurKeys(child.Spec.Selector.MatchLabels, child.Spec.Template.Labels, child.Spec.Template.Annotations) {
			p.remark("The running Deployment has a key of the operator's in its selector or pod template. " +
				"To apply these manifests over it with no restart, export with --in-place.")
		}
		return object.Encode(child)
	}
	return bytes.ReplaceAll(object.Encode(child), []byte(`"`+ourPrefix), []byte(`"`+neutralPrefix))
}

func dropOurKeys(all ...map[string]string) (dropped bool) {
	for _, keys := range all {
		before := len(keys)
		maps.DeleteFunc(keys, func(key, _ string) bool { return strings.HasPrefix(key, ourPrefix) })
		dropped = dropped || len(keys) < before
	}
	return dropped
}
