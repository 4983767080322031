// Package importer turns Deployments, and what belongs to them, into AppServices.
//
// It trusts none of its own mapping: each result is rendered with the operator's
// code and compared with its source, and whatever differs is reported.
package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/schema"
	"nebula.io/appservice-operator/controllers/object"
)

const helmWarning = `Warning: Helm manages these objects, and "helm uninstall" deletes them even after they have moved in. In this order:
  1. In the chart, annotate each object that moves with helm.sh/resource-policy: keep. On the live object it has no effect.
  2. helm upgrade
  3. Apply the AppServices.
  4. helm uninstall`

// Result is what Import made of its input.
type Result struct {
	Apps []*appv1.AppService
	// Remarks say what is left alone or left out, and why.
	Remarks []string
	// Unfit has an error for each Deployment that no AppService can express.
	Unfit []error
}

// Import converts the named Deployments, or all if none is named.
func Import(ctx context.Context, objects []manifest.Object, names []string) (*Result, error) {
	in, err := decode(objects)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if !slices.ContainsFunc(in.deployments, func(d *source[*appsv1.Deployment]) bool { return d.Name == name }) {
			return nil, fmt.Errorf("there is no Deployment %s", name)
		}
	}
	result, fromHelm := &Result{}, false
	for _, deployment := range in.deployments {
		if len(names) > 0 && !slices.Contains(names, deployment.Name) {
			continue
		}
		if isControlled(deployment.entry, deployment.typed) {
			continue
		}
		c := &conversion{input: in, deployment: deployment}
		if err := c.run(ctx); err != nil {
			result.Unfit = append(result.Unfit, err)
			deployment.leave("no AppService can express it")
			continue
		}
		for _, entry := range c.moved {
			entry.moved = true
		}
		result.Apps, result.Remarks = append(result.Apps, c.app), append(result.Remarks, c.remarks...)
		fromHelm = fromHelm || isFromHelm(deployment.typed)
	}
	for _, entry := range in.all {
		// When Deployments are named, the rest of the namespace is no news.
		if !entry.moved && (len(names) == 0 || entry.whyLeft != "") {
			result.Remarks = append(result.Remarks, "Left alone: "+entry.Kind+" "+entry.Name+entry.whyLeft)
		}
	}
	if fromHelm {
		result.Remarks = append(result.Remarks, helmWarning)
	}
	return result, nil
}

// conversion is one Deployment on its way to an AppService.
type conversion struct {
	*input
	deployment *source[*appsv1.Deployment]
	app        *appv1.AppService
	moved      []*entry
	remarks    []string
}

func (c *conversion) run(ctx context.Context) error {
	if err := c.convertDeployment(); err != nil {
		return err
	}
	if err := errors.Join(c.checkDeployment(), c.convertServices()); err != nil {
		return err
	}
	if _, err := schema.Admit(ctx, object.Encode(c.app)); err != nil {
		return fmt.Errorf("%s: as an AppService it would be refused: %w", c.deployment.Object, err)
	}
	c.convertAutoscaler(ctx)
	c.convertBudget(ctx)
	c.convertIngress(ctx)
	return nil
}

func (c *conversion) remark(format string, args ...any) {
	c.remarks = append(c.remarks, fmt.Sprintf(format, args...))
}
