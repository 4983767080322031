// Command dist writes the files of a release: the packaged chart, install.yaml, the plugin and their checksums.
package main

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// release says what to build, and where.
type release struct {
	version   string
	dir       string
	platforms string
}

// steps each write some of a release's files, and return their names.
var steps = []func(context.Context, release) ([]string, error){writeInstallers, writePlugins}

func main() {
	var r release
	flag.StringVar(&r.version, "version", "", "The release's version, which is also the image's tag, such as v0.1.0.")
	flag.StringVar(&r.dir, "out", "dist", "The folder to write to.")
	flag.StringVar(&r.platforms, "platforms", pluginPlatforms, "The platforms to build the plugin for, separated by commas.")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "dist: unexpected argument %q: there are only flags\n", flag.Arg(0))
		os.Exit(2)
	}
	if err := build(context.Background(), r); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
	fmt.Printf("Wrote %s to %s\n", r.version, r.dir)
}

func build(ctx context.Context, r release) error {
	if !validVersion.MatchString(r.version) {
		return fmt.Errorf("-version is %q: give one that suits an image tag and a label, such as v0.1.0", r.version)
	}
	if err := os.MkdirAll(r.dir, 0o755); err != nil {
		return err
	}
	var names []string
	for _, step := range steps {
		written, err := step(ctx, r)
		if err != nil {
			return err
		}
		names = append(names, written...)
	}
	return writeChecksums(r.dir, names)
}

// writeChecksums writes what `sha256sum --check` reads. It takes names, as dir may hold older releases.
func writeChecksums(dir string, names []string) error {
	var sums []byte
	for _, name := range slices.Sorted(slices.Values(names)) {
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(content), name)
	}
	return os.WriteFile(filepath.Join(dir, "checksums.txt"), sums, 0o644)
}
