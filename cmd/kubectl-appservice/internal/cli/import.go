package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/importer"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
	"nebula.io/appservice-operator/controllers/object"
)

type importOptions struct {
	files
	output         format
	all, skipUnfit bool
}

func (p *plugin) importCommand() *cobra.Command {
	var o importOptions
	command := &cobra.Command{
		Use:   "import (-f FILE | deploy/NAME... | --all)",
		Short: "Print AppServices that take over Deployments with no restart",
		Long: "Print an AppService for each Deployment, with its Services and, where they fit, its autoscaler, budget and Ingress.\n" +
			"Nothing is changed until you apply them. With -f, no cluster is needed.",
		Example: `  kubectl appservice import deploy/shop | kubectl apply -f -
  kubectl appservice import --all -n shop > apps.yaml
  helm template shop ./chart | kubectl appservice import -f -`,
		RunE: func(command *cobra.Command, args []string) error { return p.runImport(command.Context(), o, args) },
	}
	o.addFlags(command)
	o.output.addFlag(command)
	command.Flags().BoolVar(&o.all, "all", false, "Import every Deployment in the namespace.")
	command.Flags().BoolVar(&o.skipUnfit, "skip-unfit", false, "Print the others even if some Deployment cannot be expressed.")
	return command
}

func (p *plugin) runImport(ctx context.Context, o importOptions, args []string) error {
	names, err := deploymentNames(args)
	if err != nil {
		return err
	}
	var objects []manifest.Object
	switch {
	case len(o.paths) > 0 && !o.all:
		objects, err = manifest.Load(o.paths, o.recursive, p.In)
	case len(o.paths) == 0 && o.all != (len(names) > 0):
		objects, err = p.liveObjects(ctx)
	default:
		err = errors.New("give one of -f FILE, deploy/NAME and --all")
	}
	if err != nil {
		return err
	}
	result, err := importer.Import(ctx, objects, names)
	if err != nil {
		return err
	}
	unfit := errors.Join(result.Unfit...)
	if unfit != nil && !o.skipUnfit {
		return fmt.Errorf("%w\nNothing was printed; --skip-unfit prints the apps that do fit", unfit)
	}
	for _, err := range result.Unfit {
		p.remark("Skipped: %v", err)
	}
	for _, remark := range result.Remarks {
		p.remark("%s", remark)
	}
	if len(result.Apps) == 0 {
		return errors.New("found no Deployment to import")
	}
	for _, app := range result.Apps {
		if app.Namespace == "" {
			app.Namespace = *p.flags.Namespace
		}
	}
	return printObjects(p.Out, o.output, result.Apps)
}

func deploymentNames(args []string) ([]string, error) {
	isKind := func(word string) bool {
		return slices.Contains([]string{"deploy", "deployment", "deployments"}, strings.TrimSuffix(strings.ToLower(word), ".apps"))
	}
	if len(args) > 1 && isKind(args[0]) {
		return args[1:], nil
	}
	var names []string
	for _, arg := range args {
		kind, name, _ := strings.Cut(arg, "/")
		if !isKind(kind) || name == "" {
			return nil, fmt.Errorf("%q: name a Deployment as deploy/NAME, or a file with -f", arg)
		}
		names = append(names, name)
	}
	return names, nil
}

// liveObjects lists all that can move in, and the other workloads that may share a Service.
func (p *plugin) liveObjects(ctx context.Context) ([]manifest.Object, error) {
	s, err := p.connect()
	if err != nil {
		return nil, err
	}
	var objects []manifest.Object
	for _, list := range []client.ObjectList{
		&appsv1.DeploymentList{}, &corev1.ServiceList{}, &autoscalingv2.HorizontalPodAutoscalerList{},
		&policyv1.PodDisruptionBudgetList{}, &networkingv1.IngressList{}, &appsv1.StatefulSetList{}, &appsv1.DaemonSetList{},
	} {
		if err := s.List(ctx, list, client.InNamespace(s.namespace)); err != nil {
			return nil, err
		}
		gvk, err := s.GroupVersionKindFor(list)
		if err != nil {
			return nil, err
		}
		list.GetObjectKind().SetGroupVersionKind(gvk)
		items, err := manifest.Unpack("", object.Encode(list), metav1.TypeMeta{})
		if err != nil {
			return nil, err
		}
		objects = append(objects, items...)
	}
	return objects, nil
}
