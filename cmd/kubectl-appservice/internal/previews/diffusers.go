package previews

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/workload"
)

// configFile is a ConfigMap or a Secret in the input.
type configFile struct {
	manifest.Object
	namespace string
	// used is set once an app refers to it. Then digest is that of its new data, or nil if that would not change.
	used   bool
	digest *revision.Data
}

// changedConfig returns the new digests of those of an app's ConfigMaps and Secrets that the input would
// change. At the first use of each, it prints the keys that would change.
func (d *diff) changedConfig(ctx context.Context, app resolve.App, workloads object.Results) (map[object.Ref]*revision.Data, error) {
	refs, digests := revision.AppRefs(app), map[object.Ref]*revision.Data{}
	for _, result := range workloads {
		maps.Copy(refs, refsOf(app, workload.Of(result.Live)))
	}
	for _, file := range d.configFiles {
		ref := object.Ref{Kind: file.Kind, Name: file.Name}
		if _, refers := refs[ref]; !refers || file.namespace != app.Namespace {
			continue
		}
		if !file.used {
			file.used = true
			if keys, digest, err := changedKeys(ctx, d.session, file.namespace, file.Object); err != nil {
				return nil, fmt.Errorf("%s: %w", file.Object, err)
			} else if len(keys) > 0 {
				_, _ = fmt.Fprintf(d.Out, "%s/%s: these keys would change: %s\n", file.Kind, file.Name, terminal.ListOf(keys, terminal.Plain))
				file.digest, d.outcome = digest, errDiffers
			}
		}
		if file.digest != nil {
			digests[ref] = file.digest
		}
	}
	return digests, nil
}

// otherUsers says what the input's config would do to the apps that are not in the input.
func (d *diff) otherUsers(ctx context.Context, compared []client.ObjectKey) error {
	var namespaces []string
	for _, file := range d.configFiles {
		namespaces = append(namespaces, file.namespace)
	}
	slices.Sort(namespaces)
	for _, namespace := range slices.Compact(namespaces) {
		apps, err := d.session.In(namespace).ListApps(ctx, "")
		if err != nil {
			return err
		}
		for _, stored := range apps {
			if slices.Contains(compared, client.ObjectKeyFromObject(stored)) {
				continue
			}
			if err := d.user(ctx, stored); err != nil {
				d.errs = append(d.errs, fmt.Errorf("%s %s: %w", appv1.Kind, stored.Name, err))
			}
		}
	}
	return nil
}

func (d *diff) user(ctx context.Context, stored *appv1.AppService) error {
	app, err := d.session.Resolved(ctx, stored)
	if err != nil {
		return err
	}
	// Until a release is complete, the pods may refer to other config than the spec does.
	runsSpec := app.Status.Release == nil || app.Status.Release.Stage == appv1.StageComplete
	refs := revision.AppRefs(app)
	if runsSpec && !slices.ContainsFunc(d.configFiles, func(file *configFile) bool {
		_, refers := refs[object.Ref{Kind: file.Kind, Name: file.Name}]
		return refers
	}) {
		return nil
	}
	children, err := d.session.PodOwners(ctx, app)
	if err != nil {
		return err
	}
	var unchanged object.Results
	for _, w := range workload.All(children) {
		if !w.IsCanary() {
			unchanged = append(unchanged, object.Result{Ref: w.Ref, Before: w.Object, Live: w.Object})
		}
	}
	digests, err := d.changedConfig(ctx, app, unchanged)
	if err != nil || len(digests) == 0 {
		return err
	}
	return d.printEffects(ctx, app, unchanged, digests)
}

func (d *diff) addConfig(file manifest.Object) {
	d.configFiles = append(d.configFiles, &configFile{Object: file, namespace: cmp.Or(file.Namespace, d.session.Namespace)})
}
