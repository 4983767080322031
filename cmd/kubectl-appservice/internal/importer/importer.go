// Package importer turns workloads, and what belongs to them, into AppServices.
//
// Each result is checked by rendering it with the operator's code and comparing the
// children with the source objects. Any difference is reported.
package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/schema"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/workload"
)

// Options say what to import.
type Options struct {
	// Workloads are those to convert. With none, all are.
	Workloads []object.Ref
	// MainContainers name a container by its workload's name, or under "" for any workload that has it.
	MainContainers map[string]string
	// Rest asks for Result.Rest, which needs Secrets.
	Rest    bool
	Secrets SecretReader
}

// SecretReader returns the data that a Secret has in the cluster. The namespace is empty if its file gives none.
type SecretReader func(namespace, name string) (map[string][]byte, error)

// Result is the outcome of Import.
type Result struct {
	Apps []*appv1.AppService
	// Rest are the objects that did not move, as plain manifests.
	Rest []*unstructured.Unstructured
	// Remarks say what is left alone or left out, and why.
	Remarks []string
	// Unfit has an error for each workload that no AppService can express.
	Unfit []error
}

// Import converts workloads to AppServices.
func Import(ctx context.Context, objects []manifest.Object, options Options) (*Result, error) {
	in, err := decode(objects, options)
	if err != nil {
		return nil, err
	}
	chosen, err := in.chosen()
	if err != nil {
		return nil, err
	}
	result, names := &Result{}, in.appNames(chosen)
	var conversions []*conversion
	for _, source := range chosen {
		c := &conversion{input: in, workload: source, name: names[source.entry]}
		if err := c.run(ctx); err != nil {
			result.Unfit = append(result.Unfit, err)
			source.skip("no AppService can express it")
			continue
		}
		conversions = append(conversions, c)
	}
	apps := joinProcesses(ctx, conversions)
	in.convertEntrances(ctx, apps)
	in.convertHooks(ctx, apps)
	remarkSharedImages(apps)
	for _, c := range apps {
		result.Apps = append(result.Apps, c.app)
		c.retargetVerticalScalers()
		c.remarkNewScrapes()
	}
	var remarks []remark
	for _, c := range conversions {
		for _, entry := range c.moved {
			entry.moved = true
		}
		remarks = append(remarks, c.remarks...)
	}
	if in.Rest {
		rest, restRemarks, err := in.rest()
		if err != nil {
			return nil, err
		}
		result.Rest, remarks = rest, append(remarks, restRemarks...)
	}
	result.Remarks = append(wordRemarks(remarks), in.leftAlone()...)
	if slices.ContainsFunc(conversions, func(c *conversion) bool { return isFromHelm(c.workload.typed) }) {
		result.Remarks = append(result.Remarks, helmWarning)
	}
	return result, nil
}

// chosen returns the workloads to convert.
func (in *input) chosen() ([]*source[client.Object], error) {
	named, found := sets.New(in.Workloads...), sets.New[object.Ref]()
	var chosen []*source[client.Object]
	for _, source := range in.movable {
		ref := object.Ref{Kind: source.Kind, Name: source.Name}
		found.Insert(ref)
		switch {
		case len(named) > 0 && !named.Has(ref), isControlled(source.entry, source.typed):
		case hookOf(source.typed).isTransient():
			source.skip("it is a hook that does not keep running")
		case workload.Of(source.typed) == nil:
			source.skip("it is the backup or the restore of an AppService")
		default:
			chosen = append(chosen, source)
		}
	}
	for _, ref := range in.Workloads {
		if !found.Has(ref) {
			return nil, fmt.Errorf("there is no %s", ref)
		}
	}
	return chosen, in.checkMainContainers(chosen)
}

// conversion holds the state of converting one workload to an AppService.
type conversion struct {
	*input
	workload *source[client.Object]
	// name is the AppService's name.
	name string
	// services select the workload's pods and no others. The main one is the first.
	services []*source[*corev1.Service]
	app      *appv1.AppService
	moved    []*entry
	remarks  []remark
	// joined are the workloads that became further processes of the app, in the order of spec.processes.
	joined []*conversion
}

// parts returns the conversions of all of the app's workloads.
func (c *conversion) parts() []*conversion { return append([]*conversion{c}, c.joined...) }

func (c *conversion) run(ctx context.Context) error {
	if err := c.convertWorkload(); err != nil {
		return err
	}
	if err := errors.Join(c.checkWorkload(), c.convertServices(ctx)); err != nil {
		return err
	}
	c.dropDefaultServiceName()
	if _, err := schema.Admit(ctx, object.Encode(c.app)); err != nil {
		return fmt.Errorf("%s: as an AppService it would be refused: %w", c.workload.Object, err)
	}
	c.convertAutoscaler(ctx)
	c.convertBudget(ctx)
	return nil
}
