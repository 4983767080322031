package terminal

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
)

// Format is the -o flag: yaml, json, or empty for the command's own form.
type Format string

func (f *Format) String() string { return string(*f) }

// Type implements pflag.Value.
func (f *Format) Type() string { return "yaml|json" }

// Set implements pflag.Value.
func (f *Format) Set(value string) error {
	if value != "yaml" && value != "json" {
		return errors.New("use yaml or json")
	}
	*f = Format(value)
	return nil
}

// AddFlag adds it to a command.
func (f *Format) AddFlag(command *cobra.Command) {
	command.Flags().VarP(f, "output", "o", "Output format.")
	_ = command.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{"yaml", "json"}, cobra.ShellCompDirectiveNoFileComp))
}

// Print prints one value, as YAML unless JSON is asked for.
func (f *Format) Print(out io.Writer, value any) error {
	encode := manifest.ToYAML
	if *f == "json" {
		encode = manifest.ToJSON
	}
	text, err := encode(value)
	if err != nil {
		return err
	}
	_, err = out.Write(text)
	return err
}

// PrintObjects prints YAML documents, or a List in JSON.
func PrintObjects[T any](out io.Writer, f Format, objects []T) error {
	if f == "json" {
		return f.Print(out, struct {
			APIVersion string `json:"apiVersion"`
			Kind       string `json:"kind"`
			Items      []T    `json:"items"`
		}{"v1", "List", objects})
	}
	for i, object := range objects {
		if i > 0 {
			_, _ = io.WriteString(out, "---\n")
		}
		if err := f.Print(out, object); err != nil {
			return err
		}
	}
	return nil
}
