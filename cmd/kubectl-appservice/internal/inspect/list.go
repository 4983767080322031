package inspect

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/duration"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
)

// row is what `list` shows of one app.
type row struct {
	Namespace string      `json:"namespace"`
	Name      string      `json:"name"`
	Phase     appv1.Phase `json:"phase"`
	Replicas  string      `json:"replicas,omitempty"`
	// Image is the spec's, and Serving the one that was last fully rolled out, as in `kubectl get`.
	Image   string `json:"image"`
	Serving string `json:"serving,omitempty"`
	Class   string `json:"class,omitempty"`
	// Since is when the app last became ready, or ceased to be.
	Since   time.Time `json:"since"`
	Reason  string    `json:"reason,omitempty"`
	Message string    `json:"message,omitempty"`
}

var worstFirst = []appv1.Phase{
	appv1.PhaseDegraded, appv1.PhasePending, appv1.PhaseProgressing, appv1.PhaseTerminating, appv1.PhasePaused, appv1.PhaseStopped, appv1.PhaseReady,
}

const listHelp = `List apps, with what is wrong first.

IMAGE is the spec's. SERVING is the last that was fully rolled out, which the pods keep while a
release is held or has failed. SINCE is how long the app has been ready, or not. For a Ready app,
CAUSE is its first warning.`

func listCommand(p *connection.Plugin) *cobra.Command {
	var output terminal.Format
	var everywhere bool
	var selector string
	command := &cobra.Command{
		Use: "list", Short: "List apps, with what is wrong first", Args: cobra.NoArgs,
		Long:    listHelp,
		Example: "  kubectl appservice list -A\n  kubectl appservice list -l team=shop -o json",
		RunE: func(command *cobra.Command, _ []string) error {
			s, err := p.Connect()
			if err != nil {
				return err
			}
			where := "namespace " + s.Namespace
			if everywhere {
				s.Namespace, where = "", "any namespace"
			}
			apps, err := s.ListApps(command.Context(), selector)
			switch {
			case err != nil:
				return err
			case output != "":
				return output.Print(p.Out, rowsOf(apps))
			case len(apps) == 0:
				p.Remark("Found no AppService in %s", where)
				return nil
			}
			return printRows(p, rowsOf(apps), everywhere)
		},
	}
	output.AddFlag(command)
	command.Flags().BoolVarP(&everywhere, "all-namespaces", "A", false, "List the apps of every namespace.")
	command.Flags().StringVarP(&selector, "selector", "l", "", "List only the AppServices that have these labels.")
	return command
}

func rowsOf(apps []*appv1.AppService) []row {
	rows := make([]row, len(apps))
	for i, app := range apps {
		r := row{
			Namespace: app.Namespace, Name: app.Name, Phase: app.Status.Phase, Replicas: app.Status.ReplicaSummary,
			Image: app.Spec.Image, Serving: app.Status.CurrentImage, Class: app.Spec.AppServiceClassName, Since: app.CreationTimestamp.UTC(),
		}
		ready := meta.FindStatusCondition(app.Status.Conditions, appv1.ConditionReady)
		if ready != nil {
			r.Since = ready.LastTransitionTime.UTC()
		}
		switch {
		case ready == nil || ready.ObservedGeneration != app.Generation:
			r.Phase, r.Reason, r.Message = appv1.PhasePending, "NotObserved", "The operator has not seen the current spec"
		case r.Phase != appv1.PhaseReady, ready.Reason != appv1.ReasonRolledOut:
			r.Reason, r.Message = ready.Reason, ready.Message
		case len(app.Status.Warnings) > 0:
			r.Reason, r.Message = app.Status.Warnings[0].Reason, app.Status.Warnings[0].Message
		case app.Status.FrozenUntil != nil:
			r.Reason, r.Message = appv1.ReasonFrozen, "until "+app.Status.FrozenUntil.UTC().Format(time.RFC3339)
		}
		rows[i] = r
	}
	slices.SortFunc(rows, func(a, b row) int {
		return cmp.Or(cmp.Compare(slices.Index(worstFirst, a.Phase), slices.Index(worstFirst, b.Phase)),
			// A ready app that has a warning comes before one that has none.
			cmp.Compare(min(len(b.Reason), 1), min(len(a.Reason), 1)),
			cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return rows
}

func printRows(p *connection.Plugin, rows []row, withNamespace bool) error {
	table := [][]string{{"NAMESPACE", "NAME", "PHASE", "REPLICAS", "IMAGE", "SERVING", "SINCE", "CAUSE"}}
	for _, r := range rows {
		cause := strings.TrimPrefix(r.Reason+": "+terminal.Shorten(r.Message), ": ")
		table = append(table, []string{r.Namespace, r.Name, string(r.Phase), r.Replicas, r.Image, r.Serving, age(r.Since), cause})
	}
	if slices.ContainsFunc(rows, func(r row) bool { return r.Class != "" }) {
		const column = 6
		table[0] = slices.Insert(table[0], column, "CLASS")
		for i, r := range rows {
			table[i+1] = slices.Insert(table[i+1], column, r.Class)
		}
	}
	if !withNamespace {
		for i := range table {
			table[i] = table[i][1:]
		}
	}
	return p.PrintTable(table)
}

func age(since time.Time) string { return duration.HumanDuration(time.Since(since)) }
