package cli

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	networkingv1ac "k8s.io/client-go/applyconfigurations/networking/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preview"
	"nebula.io/appservice-operator/controllers/release"
	"nebula.io/appservice-operator/controllers/render"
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
		if release.IsRecorded(app) || app.Spec.PreDelete() != nil {
			p.remark("Hooks, canaries and rollback are the operator's work, and have no manifests. The pod template is the spec's.")
			if app.Spec.Hooks = nil; app.Spec.Rollout != nil {
				app.Spec.Rollout.Canary = nil
			}
		}
		children := render.Objects(preview.Input(ctx, s, app, family))
		for _, child := range children {
			metadata := object.Metadata(child)
			metadata.OwnerReferences = nil
			dropOurKeys(metadata.Labels, metadata.Annotations)
			switch child := child.(type) {
			case *appsv1ac.DeploymentApplyConfiguration:
				p.exportDeployment(app, child.Spec, inPlace)
			case *networkingv1ac.NetworkPolicyApplyConfiguration:
				exportPolicy(child.Spec)
			}
		}
		return printObjects(p.Out, output, children)
	})
	output.addFlag(command)
	command.Flags().BoolVar(&inPlace, "in-place", false, "Keep the selector and the pod template as they are, to apply over the running app.")
	return command
}

func (p *plugin) exportDeployment(app *appv1.AppService, spec *appsv1ac.DeploymentSpecApplyConfiguration, inPlace bool) {
	if app.Spec.Autoscaling.Enabled() {
		spec.Replicas = nil
	}
	if !inPlace && dropOurKeys(spec.Selector.MatchLabels, spec.Template.Labels, spec.Template.Annotations) {
		p.remark("The running Deployment has a key of the operator's in its selector or pod template. " +
			"To apply these manifests over it with no restart, export with --in-place.")
	}
}

// exportPolicy removes the peers that stand for apps' hooks and other tasks.
func exportPolicy(spec *networkingv1ac.NetworkPolicySpecApplyConfiguration) {
	isOurs := func(peer networkingv1ac.NetworkPolicyPeerApplyConfiguration) bool {
		return peer.PodSelector != nil && peer.PodSelector.MatchLabels[appv1.LabelName] != ""
	}
	for i, rule := range spec.Ingress {
		spec.Ingress[i].From = slices.DeleteFunc(rule.From, isOurs)
	}
	for i, rule := range spec.Egress {
		spec.Egress[i].To = slices.DeleteFunc(rule.To, isOurs)
	}
}

func dropOurKeys(all ...map[string]string) (dropped bool) {
	for _, keys := range all {
		before := len(keys)
		maps.DeleteFunc(keys, func(key, _ string) bool { return strings.HasPrefix(key, appv1.SchemeGroupVersion.Group+"/") })
		dropped = dropped || len(keys) < before
	}
	return dropped
}
