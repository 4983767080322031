// Package inspect holds the commands that show how apps are doing.
package inspect

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/follow"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
	"nebula.io/appservice-operator/controllers/resolve"
)

// Commands returns them.
func Commands(p *connection.Plugin) []*cobra.Command {
	return []*cobra.Command{statusCommand(p), ownersCommand(p), logsCommand(p), listCommand(p)}
}

const refreshEvery = 2 * time.Second

const statusHelp = `Show an app's children and pods, or a class's rollout, with the root cause and what to do next.

It also shows the app's warnings, the state of each process and, for an app with a class, where each
value comes from. If a release has failed and no pod serves, the cause is at the top.

It exits with 0 whatever the app's state, so use wait in a script.`

func statusCommand(p *connection.Plugin) *cobra.Command {
	var output terminal.Format
	var watch bool
	// show prints a report, given as a value and as text, and with --watch again whenever it changes.
	show := func(ctx context.Context, s *connection.Session, about client.Object, read func(context.Context) (any, string, error)) error {
		var shown string
		err := follow.Until(ctx, s, about, refreshEvery, func(ctx context.Context, _ client.Object) (bool, error) {
			value, text, err := read(ctx)
			if err == nil && output != "" {
				var encoded strings.Builder
				err = output.Print(&encoded, value)
				text = encoded.String()
			}
			if err == nil && text != shown {
				if shown != "" && output != "json" {
					_, _ = fmt.Fprintln(p.Out, "---")
				}
				shown = text
				_, err = fmt.Fprint(p.Out, text)
			}
			return !watch, err
		})
		if ctx.Err() != nil {
			return nil //nolint:nilerr // Ctrl-C is how a watch ends
		}
		return err
	}
	command := p.AppCommand(&cobra.Command{
		Use:     "status (NAME | appserviceclass/NAME)",
		Short:   "Show an app's children and pods, or a class's rollout, with the root cause and what to do next",
		Long:    statusHelp,
		Example: "  kubectl appservice status shop\n  kubectl appservice status shop --watch\n  kubectl appservice status appserviceclass/standard",
	}, func(ctx context.Context, s *connection.Session, app resolve.App) error {
		return show(ctx, s, app.AppService, func(ctx context.Context) (any, string, error) {
			r, err := readReport(ctx, s, app.Name)
			if err != nil {
				return nil, "", err
			}
			return r, formatReport(p, r), nil
		})
	})
	output.AddFlag(command)
	command.Flags().BoolVarP(&watch, "watch", "w", false, "Print again whenever something changes, until Ctrl-C.")
	return p.OrClass(command, func(ctx context.Context, s *connection.Session, class *appv1.AppServiceClass) error {
		return show(ctx, s, class, func(ctx context.Context) (any, string, error) {
			latest, err := s.Class(ctx, class.Name)
			if err != nil {
				return nil, "", err
			}
			r := ReportClass(latest)
			return r, formatClass(p, r), nil
		})
	})
}

func formatReport(p *connection.Plugin, r *report) string {
	var text strings.Builder
	colour := cmp.Or(map[appv1.Phase]int{appv1.PhaseReady: terminal.Green, appv1.PhaseDegraded: terminal.Red}[r.Phase], terminal.Yellow)
	fmt.Fprintln(&text, strings.TrimSpace(fmt.Sprintf("AppService/%s  %s  %s  %s", r.Name, p.Colourize(colour, string(r.Phase)), r.Replicas, r.URL)))
	if r.causeFirst {
		text.WriteString(describeCause(r) + "\n")
	}
	printTree(&text, "", r.Children)
	printProcesses(&text, r.Processes)
	printRelease(p, &text, r)
	r.Class.print(&text)
	for _, note := range r.Notes {
		fmt.Fprintf(&text, "\n%s\n", terminal.Plain(note))
	}
	for _, warning := range r.Warnings {
		fmt.Fprintf(&text, "\n%s %s: %s\n", p.Colourize(terminal.Yellow, "Warning:"), terminal.Plain(warning.Reason), terminal.Plain(warning.Message))
	}
	if cause := describeCause(r); cause != "" && !r.causeFirst {
		text.WriteString("\n" + cause)
	}
	return text.String()
}

func describeCause(r *report) (text string) {
	if r.Phase != appv1.PhaseReady {
		text = fmt.Sprintf("Cause: %s: %s\n", r.Reason, terminal.Plain(r.Message))
	} else if r.Reason != appv1.ReasonRolledOut {
		text = fmt.Sprintf("%s: %s\n", r.Reason, terminal.Plain(r.Message))
	}
	if r.Next != "" {
		text += "Next:  " + r.Next + "\n"
	}
	return text
}

func printProcesses(text *strings.Builder, processes []appv1.ProcessStatus) {
	if len(processes) == 0 {
		return
	}
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "\nPROCESS\tWORKLOAD\tIMAGE\tSTATE")
	for _, process := range processes {
		state := cmp.Or(process.Reason, "Ready")
		if process.FailedJob != "" {
			state += ", but a run failed"
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", process.Name, process.Workload, terminal.Plain(process.Image), state)
	}
	_ = table.Flush()
}

func printTree(text *strings.Builder, indent string, nodes []node) {
	for i, n := range nodes {
		branch, below := "├─ ", "│  "
		if i == len(nodes)-1 {
			branch, below = "└─ ", "   "
		}
		fmt.Fprintln(text, strings.TrimRight(indent+branch+n.Kind+"/"+n.Name+"  "+terminal.Plain(n.State), " "))
		printTree(text, indent+below, n.Children)
	}
}

func printRelease(p *connection.Plugin, text *strings.Builder, r *report) {
	release := r.Release
	if release == nil {
		return
	}
	fmt.Fprintf(text, "\nRelease %s: %s\n", release.Revision, release.Stage)
	if release.Step == 0 {
		return
	}
	for i, step := range r.Steps {
		marker, hold := " ", "until promoted"
		if current := int(release.Step) - 1; i < current || release.Stage == appv1.StagePromoting {
			marker = p.Colourize(terminal.Green, "✓")
		} else if i == current {
			marker = p.Colourize(terminal.Yellow, "▶")
		}
		if step.Hold != nil {
			hold = "for " + step.Hold.Duration.String()
		}
		fmt.Fprintf(text, "  %s step %d: weight %d, %s\n", marker, i+1, step.Weight, hold)
	}
	if release.Traffic != "" {
		fmt.Fprintf(text, "  traffic: %s\n", terminal.Plain(release.Traffic))
	}
	for _, check := range release.Checks {
		fmt.Fprintf(text, "  check %s: %s, %s\n", terminal.Plain(check.Name), check.Result, terminal.Plain(check.Value))
	}
}
