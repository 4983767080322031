// Command image builds the operator's image, and saves it as an archive or pushes it. It prints the digest.
// The archive is an OCI one, for `ctr images import` or `skopeo copy --all oci-archive:...`.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"nebula.io/appservice-operator/deploy/image/oci"
)

type options struct {
	program   oci.Program
	platforms string
	name      string
	archive   string
	push      bool
}

func main() {
	var o options
	flag.StringVar(&o.program.Package, "package", "./cmd/appservice-operator", "The program to put in the image.")
	flag.StringVar(&o.program.Version, "version", "dev", "The version that the program reports.")
	flag.StringVar(&o.platforms, "platforms", "linux/amd64,linux/arm64", "The platforms to build for.")
	flag.StringVar(&o.name, "name", "", "The image's name, as registry/repository:tag.")
	flag.StringVar(&o.archive, "out", "", "Write an OCI archive to this file.")
	flag.BoolVar(&o.push, "push", false, "Push, with the credentials that docker login or podman login saved.")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, o, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options, out io.Writer) error {
	// Strict, so that a short name never goes to a public registry by default.
	tag, err := name.NewTag(o.name, name.StrictValidation)
	if err != nil {
		return fmt.Errorf("name %q: write registry/repository:tag (%w)", o.name, err)
	}
	if o.archive == "" && !o.push {
		return errors.New("nothing to do: give -out, -push or both")
	}
	index, err := oci.Build(ctx, o.program, strings.Split(o.platforms, ",")...)
	if err != nil {
		return err
	}
	if o.archive != "" {
		if err := oci.WriteArchive(o.archive, tag, index); err != nil {
			return fmt.Errorf("write %s: %w", o.archive, err)
		}
	}
	if o.push {
		if err := remote.WriteIndex(tag, index, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
			return fmt.Errorf("push %s: %w", tag, err)
		}
	}
	digest, err := index.Digest()
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "%s@%s\n", tag, digest)
	return err
}
