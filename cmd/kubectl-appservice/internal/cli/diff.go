package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preview"
)

var errDiffers = errors.New("there are differences")

func (p *plugin) diffCommand() *cobra.Command {
	var input files
	command := &cobra.Command{
		Use:   "diff -f FILE",
		Short: "Show what applying AppServices would change, and whether pods would restart",
		Long: "Show what applying AppServices would change, by server-side dry runs, and whether pods would restart.\n" +
			"It exits with 0 if nothing would change, 1 if something would, and 2 on an error.",
		Example: "  kubectl appservice diff -f shop.yaml\n  kubectl appservice import deploy/shop | kubectl appservice diff -f -",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return p.runDiff(command.Context(), input) },
	}
	input.addFlags(command)
	return command
}

func (p *plugin) runDiff(ctx context.Context, input files) error {
	apps, err := p.readApps(ctx, input)
	if err != nil {
		return err
	}
	s, err := p.connect()
	if err != nil {
		return err
	}
	var errs []error
	var outcome error
	for _, file := range apps {
		changes, err := s.changes(ctx, file)
		for _, change := range changes {
			if change.Err != nil {
				errs = append(errs, fmt.Errorf("%s: %s: %w", file.Object, change.Ref, change.Err))
			} else if p.printDiff(change) {
				outcome = errDiffers
			}
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", file.Object, err))
		} else {
			p.remark("%s: %s", file.Name, effectOnPods(file.Name, changes))
		}
	}
	return cmp.Or(errors.Join(errs...), outcome)
}

// changes returns what would become of an AppService, then of its children.
func (s *session) changes(ctx context.Context, file appFile) ([]preview.Change, error) {
	file.app.Namespace = cmp.Or(file.app.Namespace, s.namespace)
	change, live := preview.Change{Ref: object.LiveRef(file.app)}, &appv1.AppService{}
	after := file.app.DeepCopy()
	err := s.Get(ctx, client.ObjectKeyFromObject(after), live)
	if apierrors.IsNotFound(err) {
		after.ResourceVersion = ""
		err = s.Create(ctx, after, client.DryRunAll)
	} else if err == nil {
		change.Before = live
		after, err = s.dryRunApply(ctx, live, file)
	}
	if err != nil {
		return nil, err
	}
	change.After = after
	if after.Spec.Paused {
		return []preview.Change{change}, nil
	}
	children, err := preview.Changes(ctx, s, after)
	return append([]preview.Change{change}, children...), err
}

// dryRunApply merges as `kubectl apply` does, so that what others put in the spec stays.
func (s *session) dryRunApply(ctx context.Context, live *appv1.AppService, file appFile) (*appv1.AppService, error) {
	earlier := []byte(live.Annotations[corev1.LastAppliedConfigAnnotation])
	if len(earlier) == 0 {
		earlier = object.Encode(appv1.AppService{Spec: live.Spec})
	}
	type intent struct {
		Spec json.RawMessage `json:"spec"`
	}
	specOf := func(document []byte) []byte { return object.Encode(object.Convert[intent](json.RawMessage(document))) }
	if !json.Valid(earlier) {
		return nil, fmt.Errorf("the live object's %s is not JSON", corev1.LastAppliedConfigAnnotation)
	}
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(specOf(earlier), specOf(file.JSON), specOf(object.Encode(live)))
	if err != nil {
		return nil, err
	}
	after := &appv1.AppService{}
	after.Namespace, after.Name = live.Namespace, live.Name
	return after, s.Patch(ctx, after, client.RawPatch(types.MergePatchType, patch), client.DryRunAll)
}

func (p *plugin) printDiff(change preview.Change) (differs bool) {
	name := change.Kind + "/" + change.Name
	text, _ := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{
		A: comparableLines(change.Before), FromFile: "live/" + name, B: comparableLines(change.After), ToFile: "new/" + name, Context: 3,
	})
	for line := range strings.Lines(text) {
		if colour, coloured := map[byte]int{'-': red, '+': green, '@': cyan}[line[0]]; coloured {
			line = p.paint(colour, strings.TrimSuffix(line, "\n")) + "\n"
		}
		_, _ = fmt.Fprint(p.Out, line)
	}
	return text != ""
}

// comparableLines returns an object's YAML without what the server changes by itself.
func comparableLines(live client.Object) []string {
	if live == nil {
		return nil
	}
	document := *object.Convert[map[string]any](live)
	metadata, _ := document["metadata"].(map[string]any)
	for _, field := range []string{"managedFields", "resourceVersion", "generation", "uid", "creationTimestamp"} {
		delete(metadata, field)
	}
	for _, field := range []string{"apiVersion", "kind", "status"} {
		delete(document, field)
	}
	text, _ := yaml.Marshal(document)
	return slices.Collect(strings.Lines(string(text)))
}

func effectOnPods(name string, changes []preview.Change) string {
	for _, change := range changes {
		before, existed := change.Before.(*appsv1.Deployment)
		after, applies := change.After.(*appsv1.Deployment)
		switch {
		case change.Name != name || change.Err != nil || !applies:
		case !existed:
			return "new pods would start"
		case !equality.Semantic.DeepEqual(before.Spec.Template, after.Spec.Template):
			return "the pods would restart"
		}
	}
	return "no pod would restart"
}
