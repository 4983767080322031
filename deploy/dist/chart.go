package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"nebula.io/appservice-operator/deploy/internal/helm"
	"nebula.io/appservice-operator/tests/cluster"
)

// writeInstallers packages the chart, and renders install.yaml from that package.
func writeInstallers(ctx context.Context, r release) error {
	chart, err := os.MkdirTemp("", "appservice-chart-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(chart) }()
	if err := copyChart(chart, r.repository); err != nil {
		return err
	}
	if _, err := helm.Run(ctx, "package", chart, "--version", r.chartVersion(), "--app-version", r.version, "--destination", r.dir); err != nil {
		return err
	}
	manifest, err := helm.InstallManifest(ctx, filepath.Join(r.dir, "appservice-operator-"+r.chartVersion()+".tgz"))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(r.dir, "install.yaml"), manifest, 0o644)
}

// copyChart edits values.yaml as text, since its comments are the reference of the values.
// The tag stays empty, which means the chart's appVersion.
func copyChart(dir, repository string) error {
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(cluster.Root(), "deploy", "chart"))); err != nil {
		return err
	}
	path := filepath.Join(dir, "values.yaml")
	values, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	before, after, found := strings.Cut(string(values), "  repository: appservice-operator\n")
	if !found {
		return errors.New("the chart's values.yaml has lost the line `repository: appservice-operator`, which a release replaces")
	}
	return os.WriteFile(path, []byte(before+"  repository: "+strconv.Quote(repository)+"\n"+after), 0o644)
}
