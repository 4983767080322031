package main

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/blang/semver/v4"

	"nebula.io/appservice-operator/deploy/internal/helm"
	"nebula.io/appservice-operator/tests/cluster"
)

var validVersion = regexp.MustCompile(`^[A-Za-z0-9]([-.A-Za-z0-9]{0,61}[A-Za-z0-9])?$`)

// writeInstallers packages the chart, and renders install.yaml from that package.
func writeInstallers(ctx context.Context, r release) ([]string, error) {
	version := chartVersion(r.version)
	_, err := helm.Run(ctx, "package", filepath.Join(cluster.Root(), "deploy", "chart"),
		"--version", version, "--app-version", r.version, "--destination", r.dir)
	if err != nil {
		return nil, err
	}
	chart := "appservice-operator-" + version + ".tgz"
	manifest, err := helm.InstallManifest(ctx, filepath.Join(r.dir, chart))
	if err != nil {
		return nil, err
	}
	return []string{chart, "install.yaml"}, os.WriteFile(filepath.Join(r.dir, "install.yaml"), manifest, 0o644)
}

// chartVersion is always semantic, as Helm demands, though `git describe` may give a bare commit.
func chartVersion(version string) string {
	if parsed, err := semver.Parse(strings.TrimPrefix(version, "v")); err == nil {
		return parsed.String()
	}
	return "0.0.0-dev-" + strings.ReplaceAll(version, ".", "-")
}
