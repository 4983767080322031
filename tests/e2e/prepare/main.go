// Command prepare builds the images of the end-to-end tests into bin/e2e/images, the plugin and metrics-server.
// It runs before the real node starts, as modules cannot be downloaded from inside its sandbox.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"

	"github.com/google/go-containerregistry/pkg/name"

	"nebula.io/appservice-operator/deploy/image/oci"
	"nebula.io/appservice-operator/tests/cluster"
)

const folder = "bin/e2e/images"

// Each becomes the image localhost/<program>:<version>.
var programs = []oci.Program{
	{Package: "./cmd/appservice-operator", Version: "e2e"},
	{Package: "./tests/e2e/welcome", Version: "v1"},
	{Package: "./tests/e2e/welcome", Version: "v2"},
	{Package: "./tests/e2e/shop", Version: "v1"},
	{Package: "./tests/e2e/shop", Version: "v2"},
	{Package: "./tests/e2e/shop", Version: "v3"},
}

func main() {
	log.SetFlags(0)
	if err := os.RemoveAll(folder); err != nil {
		log.Fatal(err)
	}
	for _, program := range programs {
		if err := save(context.Background(), program); err != nil {
			log.Fatal(err)
		}
	}
	if err := errors.Join(savePostgres(context.Background()), saveSample()); err != nil {
		log.Fatal(err)
	}
	log.Print("Building deploy/Dockerfile, which takes minutes the first time")
	run("building deploy/Dockerfile", "tests/e2e/prepare/dockerfile.sh", filepath.Join(folder, "dockerfile.tar"))
	// As `make release` compiles it, which a test runs. The Dockerfile has done the same for the operator.
	run("compiling the plugin", "go", "build", "-trimpath", "./cmd/kubectl-appservice/internal/cli")
	// The tests then find the plugin up to date, and no compiler takes the cores from their load.
	if _, err := cluster.Build(context.Background(), "./cmd/kubectl-appservice"); err != nil {
		log.Fatal(err)
	}
	log.Print("Building metrics-server, which takes minutes the first time")
	// Not optimised: it has one node to watch, and compiling it costs more than running it.
	run("building metrics-server", "go", "build", "-C", "tests/tools/metrics-server", "-buildvcs=false",
		"-gcflags=all=-N -l -dwarf=false", "-ldflags=-s -w", "-o", "../../../bin/e2e/metrics-server", "sigs.k8s.io/metrics-server/cmd/metrics-server")
}

func run(doing, program string, args ...string) {
	if output, err := exec.CommandContext(context.Background(), program, args...).CombinedOutput(); err != nil {
		log.Fatalf("%s: %v\n%s", doing, err, output)
	}
}

func save(ctx context.Context, program oci.Program) error {
	base := path.Base(program.Package)
	tag, err := name.NewTag(fmt.Sprintf("localhost/%s:%s", base, program.Version))
	if err != nil {
		return err
	}
	program.Quick = true
	index, err := oci.Build(ctx, program, "linux/"+runtime.GOARCH)
	if err != nil {
		return err
	}
	return oci.WriteArchive(filepath.Join(folder, base+"-"+program.Version+".tar"), tag, index)
}
