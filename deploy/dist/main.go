// Command dist writes a release's installers, which name its image: the packaged chart and install.yaml.
// It is the first step of `make release`, and so the one that checks the version and the registry.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/google/go-containerregistry/pkg/name"
)

type release struct {
	// version is also the image's tag.
	version    string
	repository string
	dir        string
}

func main() {
	var r release
	flag.StringVar(&r.version, "version", "", "The release's version, such as v0.1.0.")
	flag.StringVar(&r.repository, "repository", "", "The image's name with no tag, such as registry.example.com/platform/appservice-operator.")
	flag.StringVar(&r.dir, "out", "bin/dist", "The folder to write to.")
	flag.Parse()
	if err := build(context.Background(), r); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func build(ctx context.Context, r release) error {
	// Helm wants a semantic version. An image's tag can have no +, and a label's value at most 63 characters.
	if version, err := semver.Parse(r.chartVersion()); err != nil || len(version.Build) > 0 || len(r.version) > 63 {
		return fmt.Errorf("VERSION is %q: give a semantic version with no +, such as v0.1.0 or v0.1.0-rc.1", r.version)
	}
	// Strict, so that a short name never goes to a public registry by default.
	if _, err := name.NewRepository(r.repository, name.StrictValidation); err != nil {
		return fmt.Errorf("the image would be %q: give REGISTRY as a host and a path in lower case, such as registry.example.com/platform", r.repository)
	}
	return writeInstallers(ctx, r)
}

func (r release) chartVersion() string { return strings.TrimPrefix(r.version, "v") }
