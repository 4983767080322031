package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/schema"
)

// files are the -f and -R flags.
type files struct {
	paths     []string
	recursive bool
}

func (f *files) addFlags(command *cobra.Command) {
	command.Flags().StringArrayVarP(&f.paths, "filename", "f", nil, "File or folder to read, or - for standard input.")
	command.Flags().BoolVarP(&f.recursive, "recursive", "R", false, "Read folders within folders too.")
}

// appFile is an AppService as written, and as the API server would store it.
type appFile struct {
	manifest.Object
	app *appv1.AppService
}

// readApps returns the AppServices in files, or every reason why one is invalid.
func (p *plugin) readApps(ctx context.Context, f files) ([]appFile, error) {
	if len(f.paths) == 0 {
		return nil, errors.New("name the AppServices' file with -f")
	}
	objects, err := manifest.Load(f.paths, f.recursive, p.In)
	if err != nil {
		return nil, err
	}
	var apps []appFile
	var errs []error
	for _, object := range objects {
		if object.Kind != appv1.Kind {
			p.remark("Skipped: %s %s", object.Kind, object.Name)
			continue
		}
		app, err := schema.Admit(ctx, object.JSON)
		if object.APIVersion != appv1.SchemeGroupVersion.String() {
			err = fmt.Errorf("apiVersion: must be %s", appv1.SchemeGroupVersion)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", object, err))
		}
		apps = append(apps, appFile{object, app})
	}
	if len(apps) == 0 {
		return nil, errors.New("the input has no AppService; `kubectl appservice import` makes them from Deployments")
	}
	return apps, errors.Join(errs...)
}

// format is the -o flag: yaml, json, or empty for the command's own form.
type format string

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "yaml|json" }
func (f *format) Set(value string) error {
	if value != "yaml" && value != "json" {
		return errors.New("use yaml or json")
	}
	*f = format(value)
	return nil
}

func (f *format) addFlag(command *cobra.Command) {
	command.Flags().VarP(f, "output", "o", "Output format.")
	_ = command.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{"yaml", "json"}, cobra.ShellCompDirectiveNoFileComp))
}

func (f *format) print(out io.Writer, value any) error {
	if *f == "json" {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	}
	text, err := yaml.Marshal(value)
	if err != nil {
		return err
	}
	_, err = out.Write(text)
	return err
}

// printObjects prints YAML documents, or a List in JSON.
func printObjects[T any](out io.Writer, f format, objects []T) error {
	if f == "json" {
		return f.print(out, struct {
			APIVersion string `json:"apiVersion"`
			Kind       string `json:"kind"`
			Items      []T    `json:"items"`
		}{"v1", "List", objects})
	}
	for i, object := range objects {
		if i > 0 {
			_, _ = io.WriteString(out, "---\n")
		}
		if err := f.print(out, object); err != nil {
			return err
		}
	}
	return nil
}

// ANSI colours.
const (
	red    = 31
	green  = 32
	yellow = 33
	cyan   = 36
)

// paint colours text, but only for a terminal.
func (p *plugin) paint(colour int, text string) string {
	if file, ok := p.Out.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("NO_COLOR") != "" {
		return text
	}
	return fmt.Sprintf("\x1b[%dm%s\x1b[0m", colour, text)
}

// plain keeps text from the cluster on one line, and from steering the terminal.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
