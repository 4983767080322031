package main

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/gomega"

	"nebula.io/appservice-operator/deploy/image/oci"
	"nebula.io/appservice-operator/tests/kit"
)

func tiny(t *testing.T) options {
	t.Helper()
	return options{
		program:   oci.Program{Package: "./testdata/tiny", Version: "v1.2.3"},
		platforms: "linux/amd64,linux/arm64",
		name:      "localhost/tiny:1",
		archive:   filepath.Join(t.TempDir(), "new", "image.tar"),
	}
}

func TestTheArchiveIsReproducible(t *testing.T) {
	g := NewWithT(t)
	checksum := func(o options) [sha256.Size]byte {
		g.Expect(run(t.Context(), o, io.Discard)).To(Succeed())
		content, err := os.ReadFile(o.archive)
		g.Expect(err).NotTo(HaveOccurred())
		return sha256.Sum256(content)
	}
	// The same module, checked out in two places.
	source, err := filepath.Abs("testdata")
	g.Expect(err).NotTo(HaveOccurred())
	inNewFolder := func() options {
		t.Chdir(t.TempDir())
		g.Expect(os.CopyFS("testdata", os.DirFS(source))).To(Succeed())
		g.Expect(os.WriteFile("go.mod", []byte("module tiny\n"), 0o600)).To(Succeed())
		return tiny(t)
	}
	first := checksum(inNewFolder())

	second := inNewFolder()
	second.platforms = "linux/arm64,linux/amd64"
	t.Setenv("GOAMD64", "v3")
	g.Expect(checksum(second)).To(Equal(first))

	second.program.Version = "v1.2.4"
	g.Expect(checksum(second)).NotTo(Equal(first))
}

func TestAPushGivesEachPlatformOneStaticProgram(t *testing.T) {
	g := NewWithT(t)
	o := tiny(t)
	o.name, o.push = kit.StartRegistry(t)+"/team/tiny:1", true
	var printed strings.Builder
	g.Expect(run(t.Context(), o, &printed)).To(Succeed())

	tag, err := name.NewTag(o.name)
	g.Expect(err).NotTo(HaveOccurred())
	pushed, err := remote.Head(tag)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(printed.String()).To(Equal(fmt.Sprintf("%s@%s\n", tag, pushed.Digest)))

	for architecture, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		image, err := remote.Image(tag, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: architecture}))
		g.Expect(err).NotTo(HaveOccurred())
		config, err := image.ConfigFile()
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(config.Architecture).To(Equal(architecture))
		g.Expect(config.Config.User).To(Equal("65532:65532"))
		g.Expect(config.Config.Entrypoint).To(Equal([]string{"/tiny"}))

		program, err := elf.NewFile(bytes.NewReader(onlyFile(g, image, "tiny")))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(program.Machine).To(Equal(machine))
		g.Expect(program.Section(".interp")).To(BeNil(), "it needs a dynamic loader")
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for complaint, mistake := range map[string]func(*options){
		`name "tiny:1": write registry/repository:tag`:         func(o *options) { o.name = "tiny:1" },
		`name "localhost/tiny": write registry/repository:tag`: func(o *options) { o.name = "localhost/tiny" },
		`platform "arm64"`: func(o *options) { o.platforms = "arm64" },
		"linux/amd46":      func(o *options) { o.platforms = "linux/amd46" },
		"nothing to do":    func(o *options) { o.archive = "" },
	} {
		o := tiny(t)
		mistake(&o)
		NewWithT(t).Expect(run(t.Context(), o, io.Discard)).To(MatchError(ContainSubstring(complaint)))
	}
}

func TestTheOperatorCarriesItsOwnCARoots(t *testing.T) {
	imports, err := exec.CommandContext(t.Context(), "go", "list", "-f", "{{.Imports}}", "../../cmd/appservice-operator").Output()
	NewWithT(t).Expect(string(imports), err).To(ContainSubstring("golang.org/x/crypto/x509roots/fallback"))
}

func onlyFile(g Gomega, image v1.Image, fileName string) []byte {
	flattened := mutate.Extract(image)
	defer flattened.Close()
	files := tar.NewReader(flattened)
	g.Expect(files.Next()).To(And(HaveField("Name", fileName), HaveField("Mode", int64(0o555))))
	content, err := io.ReadAll(files)
	g.Expect(err).NotTo(HaveOccurred())
	_, err = files.Next()
	g.Expect(err).To(MatchError(io.EOF), "the image has a second file")
	return content
}
