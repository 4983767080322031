package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const pluginPlatforms = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64"

func writePlugins(ctx context.Context, r release) ([]string, error) {
	var names []string
	for _, platform := range strings.FieldsFunc(r.platforms, func(r rune) bool { return r == ',' }) {
		system, architecture, _ := strings.Cut(platform, "/")
		name := fmt.Sprintf("kubectl-appservice-%s-%s-%s", r.version, system, architecture)
		if system == "windows" {
			name += ".exe"
		}
		fmt.Println("Building", name)
		build := exec.CommandContext(ctx, "go", "build", "-trimpath", "-ldflags", "-s -w -X main.version="+r.version,
			"-o", filepath.Join(r.dir, name), "nebula.io/appservice-operator/cmd/kubectl-appservice")
		build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture)
		if out, err := build.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("building the plugin for %s: %w\n%s", platform, err, out)
		}
		names = append(names, name)
	}
	return names, nil
}
