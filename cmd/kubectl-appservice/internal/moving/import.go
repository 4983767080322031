// Package moving holds import and export, which move an application in and out.
package moving

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/files"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/importer"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
	"nebula.io/appservice-operator/controllers/object"
)

// Commands returns them.
func Commands(p *connection.Plugin) []*cobra.Command {
	return []*cobra.Command{importCommand(p), exportCommand(p)}
}

type importOptions struct {
	files.Flags
	output         terminal.Format
	rest           string
	mainContainers []string
	all, skipUnfit bool
}

func importCommand(p *connection.Plugin) *cobra.Command {
	var o importOptions
	command := &cobra.Command{
		Use:   "import (-f FILE | -k DIR | deploy/NAME... | --all)",
		Short: "Print AppServices that take over running workloads with no restart",
		Long:  importHelp,
		Example: `  kubectl appservice import deploy/shop | kubectl apply -f -
  kubectl appservice import --all -n shop > apps.yaml
  helm get manifest shop | kubectl appservice import -f - --rest rest.yaml > apps.yaml`,
		RunE: func(command *cobra.Command, args []string) error { return runImport(command.Context(), p, o, args) },
	}
	o.AddFlags(command)
	o.output.AddFlag(command)
	command.Flags().BoolVar(&o.all, "all", false, "Import every workload in the namespace.")
	command.Flags().BoolVar(&o.skipUnfit, "skip-unfit", false, "Print the others even if some workload cannot be expressed.")
	command.Flags().StringVar(&o.rest, "rest", "", "Write all that does not move to this file, as plain manifests. Its Secrets have the cluster's values.")
	command.Flags().StringSliceVar(&o.mainContainers, "main-container", nil, "The container that hooks and further processes run, as CONTAINER or WORKLOAD=CONTAINER.")
	return command
}

func runImport(ctx context.Context, p *connection.Plugin, o importOptions, args []string) error {
	names, err := workloadRefs(args)
	if err = cmp.Or(err, checkRestFile(o)); err != nil {
		return err
	}
	var objects []manifest.Object
	switch {
	case o.Given() && !o.all:
		objects, err = files.Load(p, o.Flags)
	case !o.Given() && o.all != (len(names) > 0):
		objects, err = liveObjects(ctx, p, o)
	default:
		err = errors.New("give one of -f FILE, -k DIR, deploy/NAME and --all")
	}
	if err != nil {
		return err
	}
	result, err := importer.Import(ctx, objects, importer.Options{
		Workloads: names, MainContainers: byWorkload(o.mainContainers), Rest: o.rest != "", Secrets: liveSecrets(ctx, p),
	})
	if err != nil {
		return err
	}
	unfit := errors.Join(result.Unfit...)
	if unfit != nil && !o.skipUnfit {
		return fmt.Errorf("%w\nNothing was printed; --skip-unfit prints the apps that do fit", unfit)
	}
	for _, err := range result.Unfit {
		p.Remark("Skipped: %v", err)
	}
	for _, remark := range result.Remarks {
		p.Remark("%s", remark)
	}
	if len(result.Apps) == 0 {
		return errors.New("found no workload to import")
	}
	for _, app := range result.Apps {
		if app.Namespace == "" {
			app.Namespace = *p.Flags.Namespace
		}
	}
	if o.rest != "" {
		if err := writeRest(p, o, result.Rest); err != nil {
			return fmt.Errorf("--rest: %w", err)
		}
	}
	var short []any
	for _, app := range result.Apps {
		short = append(short, importer.Short(app))
	}
	return terminal.PrintObjects(p.Out, o.output, short)
}

func byWorkload(choices []string) map[string]string {
	containers := map[string]string{}
	for _, choice := range choices {
		if name, container, found := strings.Cut(choice, "="); found {
			containers[name] = container
		} else {
			containers[""] = choice
		}
	}
	return containers
}

// checkRestFile keeps the rest from overwriting the input, or from mixing with the AppServices.
func checkRestFile(o importOptions) error {
	if o.rest == "-" {
		return errors.New("--rest: name a file, as the AppServices go to standard output")
	}
	if rest, err := os.Stat(o.rest); err == nil && rest.Mode().IsRegular() {
		isRest := func(other os.FileInfo, err error) bool { return err == nil && os.SameFile(rest, other) }
		holdsRest := func(path string) bool {
			return path != "" && (isRest(os.Stat(path)) || isRest(os.Stat(filepath.Join(path, filepath.Base(o.rest)))))
		}
		if isRest(os.Stdout.Stat()) || isRest(os.Stdin.Stat()) || slices.ContainsFunc(o.Paths, holdsRest) || holdsRest(o.Kustomization) {
			return fmt.Errorf("--rest: %s is also the input or the output; name another file", o.rest)
		}
	}
	return nil
}

func writeRest(p *connection.Plugin, o importOptions, rest []*unstructured.Unstructured) error {
	for _, plain := range rest {
		// The two files must end up in the same namespace. kubectl ignores it on a cluster-scoped kind.
		if plain.GetNamespace() == "" && !strings.HasPrefix(plain.GetKind(), "Cluster") {
			plain.SetNamespace(*p.Flags.Namespace)
		}
	}
	var text bytes.Buffer
	if err := terminal.PrintObjects(&text, o.output, rest); err != nil {
		return err
	}
	// It may hold Secrets, and a file that exists would keep its mode.
	const private = 0o600
	if info, err := os.Stat(o.rest); err == nil && info.Mode().IsRegular() {
		if err := os.Chmod(o.rest, private); err != nil {
			return err
		}
	}
	if err := os.WriteFile(o.rest, text.Bytes(), private); err != nil {
		return err
	}
	p.Remark("Wrote the other objects to %s: %d in all, with any Secrets in the clear", o.rest, len(rest))
	return nil
}

// workloadKinds are kubectl's words for each kind.
var workloadKinds = map[string]string{
	"deploy": "Deployment", "deployment": "Deployment", "deployments": "Deployment",
	"sts": "StatefulSet", "statefulset": "StatefulSet", "statefulsets": "StatefulSet",
	"ds": "DaemonSet", "daemonset": "DaemonSet", "daemonsets": "DaemonSet",
	"cj": "CronJob", "cronjob": "CronJob", "cronjobs": "CronJob",
}

func workloadRefs(args []string) ([]object.Ref, error) {
	kindOf := func(word string) string {
		return workloadKinds[strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(word), ".apps"), ".batch")]
	}
	var refs []object.Ref
	for i, arg := range args {
		kind, name, _ := strings.Cut(arg, "/")
		if len(args) > 1 && kindOf(args[0]) != "" {
			if kind, name = args[0], arg; i == 0 {
				continue
			}
		}
		if kindOf(kind) == "" || name == "" {
			return nil, fmt.Errorf("%q: name a workload as deploy/NAME, sts/NAME, ds/NAME or cronjob/NAME, or a file with -f", arg)
		}
		refs = append(refs, object.Ref{Kind: kindOf(kind), Name: name})
	}
	return refs, nil
}
