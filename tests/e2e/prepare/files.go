package main

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"nebula.io/appservice-operator/deploy/image/oci"
)

// files are an image's, by path.
type files map[string][]byte

func (f files) save(archive, imageName string, config v1.Config) error {
	platform := v1.Platform{OS: "linux", Architecture: runtime.GOARCH}
	image, err := mutate.ConfigFile(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON),
		&v1.ConfigFile{OS: platform.OS, Architecture: platform.Architecture, RootFS: v1.RootFS{Type: "layers"}, Config: config})
	layer, packErr := f.pack()
	if err = errors.Join(err, packErr); err != nil {
		return err
	}
	if image, err = mutate.AppendLayers(image, static.NewLayer(layer, types.OCIUncompressedLayer)); err != nil {
		return err
	}
	tag, err := name.NewTag(imageName)
	if err != nil {
		return err
	}
	return oci.WriteArchive(filepath.Join(folder, archive), tag,
		mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &platform}}))
}

// libraryPath matches a shared library in the output of ldd.
var libraryPath = regexp.MustCompile(`(/\S+) \(0x`)

func (f files) addPrograms(ctx context.Context, programs ...string) error {
	listing, err := exec.CommandContext(ctx, "ldd", programs...).Output()
	if err != nil {
		return fmt.Errorf("ldd: %w", err)
	}
	for _, match := range libraryPath.FindAllStringSubmatch(string(listing), -1) {
		programs = append(programs, match[1])
	}
	return f.add(programs...)
}

// add copies files and folders. A link becomes a copy of its file, and is left out if it has none.
func (f files) add(roots ...string) error {
	for _, root := range roots {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			if f[path], err = os.ReadFile(path); errors.Is(err, fs.ErrNotExist) {
				delete(f, path)
				return nil
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (f files) pack() ([]byte, error) {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	err := archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: "tmp/", Mode: 0o1777})
	for _, path := range slices.Sorted(maps.Keys(f)) {
		headerErr := archive.WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: strings.TrimPrefix(path, "/"), Mode: 0o555, Size: int64(len(f[path]))})
		_, writeErr := archive.Write(f[path])
		err = errors.Join(err, headerErr, writeErr)
	}
	err = errors.Join(err, archive.Close())
	return packed.Bytes(), err
}
