// Package oci turns a Go program into a container image, with no daemon and no base image.
// The image holds one file, the static program, which runs as an unprivileged user.
package oci

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
)

// Program says what to compile.
type Program struct {
	// Package is a main package. Its last element names the file in the image.
	Package string
	// Version goes into main.version and the image's labels.
	Version string
	// Quick reuses the packages that other builds have compiled, which saves minutes. The program then
	// holds this machine's paths, so another machine cannot reproduce it.
	Quick bool
}

// Build returns an index with an image of the program for each platform, such as linux/arm64.
func Build(ctx context.Context, program Program, platforms ...string) (v1.ImageIndex, error) {
	architectures, err := architecturesOf(platforms)
	if err != nil {
		return nil, err
	}
	var index v1.ImageIndex = empty.Index
	for _, architecture := range architectures {
		platform := v1.Platform{OS: "linux", Architecture: architecture}
		binary, err := program.compile(ctx, platform)
		if err != nil {
			return nil, err
		}
		image, err := assemble(filepath.Base(program.Package), program.Version, binary, platform)
		if err != nil {
			return nil, err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &platform}})
	}
	return index, nil
}

// architecturesOf sorts, so that the order of the platforms does not change the digest.
func architecturesOf(platforms []string) ([]string, error) {
	var architectures []string
	for _, platform := range platforms {
		architecture, isLinux := strings.CutPrefix(platform, "linux/")
		if !isLinux || architecture == "" || strings.Contains(architecture, "/") {
			return nil, fmt.Errorf("platform %q: write linux/ and a Go architecture, such as linux/arm64", platform)
		}
		architectures = append(architectures, architecture)
	}
	slices.Sort(architectures)
	return slices.Compact(architectures), nil
}

func (p Program) compile(ctx context.Context, platform v1.Platform) ([]byte, error) {
	dir, err := os.MkdirTemp("", "appservice-image-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary := filepath.Join(dir, "program")

	cmd := exec.CommandContext(ctx, "go", "build", fmt.Sprintf("-trimpath=%t", !p.Quick), "-buildvcs=false",
		"-ldflags=-s -w -buildid= -X main.version="+p.Version, "-o", binary, p.Package)
	// The baseline instruction sets, whatever the builder's own settings: the image must run on any node.
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+platform.OS, "GOARCH="+platform.Architecture, "GOAMD64=v1", "GOARM64=v8.0")
	if output, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("compile %s for %s: %w\n%s", p.Package, platform, err, output)
	}
	return os.ReadFile(binary)
}
