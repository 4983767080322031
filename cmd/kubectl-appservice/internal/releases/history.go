package releases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/preview"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/workload"
)

// past is an app's history, and where the app stands in it.
type past struct {
	history.Log
	app resolve.App
	// record is nil for an app that has none.
	record *record.Record
	// entries are all the revisions, newest first.
	entries []history.Entry
	// serving is the revision that the workloads have, and spec the one that the spec asks for.
	serving, spec string
}

func readPast(ctx context.Context, s *connection.Session, app resolve.App) (*past, error) {
	o, err := preview.Observe(ctx, s, app.AppService, kinds.Workloads("ConfigMap"))
	if err != nil {
		return nil, err
	}
	h := &past{app: app}
	if main := workload.Of(o.Children[app.Main().Workload]); main.HasStarted() {
		h.serving, h.spec = main.Revision(), main.Revision()
	}
	if h.record, _ = record.Read(app, o.Children); h.record != nil {
		h.spec = h.record.Target.ID
	}
	h.Log, err = o.History(ctx, app)
	h.entries = h.All()
	return h, err
}

func (h *past) find(revision string) (*history.Entry, error) {
	// Status and Events name an attempt as <revision>-<number>.
	id, _, _ := strings.Cut(revision, "-")
	if entry := history.Find(h.entries, id); entry != nil {
		return entry, nil
	}
	return nil, fmt.Errorf("%s has no revision %s; it has %s", h.app.Name, revision, terminal.ListOf(h.entries, describeEntry))
}

func describeEntry(entry history.Entry) string {
	return fmt.Sprintf("%s (%s)", entry.Revision, entry.Images[resolve.MainProcess])
}

// historyRow is what `history` shows of one release.
type historyRow struct {
	history.Entry
	Serving  bool               `json:"serving,omitempty"`
	Spec     bool               `json:"spec,omitempty"`
	Contents *revision.Contents `json:"contents,omitempty"`
}

func (h *past) row(entry history.Entry) historyRow {
	// These only tell the operator what starts the next release.
	entry.Sources, entry.SeenCause, entry.CauseIsSpareUntil = nil, "", time.Time{}
	return historyRow{Entry: entry, Serving: entry.Revision == h.serving, Spec: entry.Revision == h.spec}
}

const historyHelp = `Show an app's last releases or, with --revision, a diff of what one of them changed.
The outcome "-" is that of a ReplicaSet whose pods are not known to have run.`

func historyCommand(p *connection.Plugin) *cobra.Command {
	var output terminal.Format
	var revision string
	var limit uint
	command := p.AppCommand(&cobra.Command{
		Use: "history NAME", Short: "Show an app's last releases, or what one of them changed",
		Long:    historyHelp,
		Example: "  kubectl appservice history shop\n  kubectl appservice history shop --revision 5d41402abc",
	}, func(ctx context.Context, s *connection.Session, app resolve.App) error {
		h, err := readPast(ctx, s, app)
		if err != nil {
			return err
		}
		if revision != "" {
			return printRevision(p, h, revision, output)
		}
		rows := []historyRow{}
		for i, entry := range h.entries {
			if limit == 0 || uint(i) < limit {
				rows = append(rows, h.row(entry))
			}
		}
		switch {
		case output != "":
			return output.Print(p.Out, rows)
		case len(rows) == 0:
			p.Remark("%s has had no release yet", app.Name)
			return nil
		}
		return printHistory(p, rows...)
	})
	output.AddFlag(command)
	command.Flags().StringVar(&revision, "revision", "", "Show what this revision changed from the one before.")
	command.Flags().UintVar(&limit, "limit", history.Limit, "Show so many releases; 0 means all that are kept.")
	return command
}

func printHistory(p *connection.Plugin, rows ...historyRow) error {
	table := [][]string{{"REVISION", "STARTED", "OUTCOME", "NOW", "IMAGES", "CHANGE-CAUSE", "TRIGGER", "BY", "ENDED"}}
	for _, row := range rows {
		var now []string
		if row.Serving {
			now = append(now, "serving")
		}
		if row.Spec {
			now = append(now, "spec")
		}
		images := []string{row.Images[resolve.MainProcess]}
		for _, process := range slices.Sorted(maps.Keys(row.Images)) {
			if image := row.Images[process]; image != images[0] {
				images = append(images, process+"="+image)
			}
		}
		table = append(table, []string{
			row.Revision, row.Started.UTC().Format(time.RFC3339), cmp.Or(row.Outcome, "-"), strings.Join(now, ","), strings.Join(images, ","), terminal.Shorten(row.ChangeCause),
			strings.Join(row.Triggers, ","), row.By, describeEnd(row.Entry),
		})
	}
	if err := p.PrintTable(table); err != nil {
		return err
	}
	separator := "\n"
	for _, row := range rows {
		if row.Message != "" {
			_, _ = fmt.Fprintf(p.Out, "%s%s: %s\n", separator, row.Revision, terminal.Plain(row.Message))
			separator = ""
		}
	}
	return nil
}

var endings = map[string]string{
	history.AbortedByHand: "aborted by", history.RolledBackByHand: "rolled back by",
	history.AbortedAutomatically: "aborted by itself", history.RolledBackAutomatically: "rolled back by itself",
}

// describeEnd says when a release has ended and how, and who has steered it.
func describeEnd(entry history.Entry) string {
	var parts []string
	if !entry.Finished.IsZero() {
		parts = append(parts, "after "+duration.HumanDuration(entry.Finished.Sub(entry.Started)))
	}
	if entry.RetriedBy != "" {
		parts = append(parts, "retried by "+entry.RetriedBy)
	}
	if promotion := entry.Promotion; promotion.Full {
		parts = append(parts, "promoted in full by "+cmp.Or(promotion.By, "hand"))
	} else if promotion.By != "" {
		parts = append(parts, "promoted by "+promotion.By)
	}
	if how := endings[entry.Ending]; strings.HasSuffix(how, " by") {
		parts = append(parts, how+" "+cmp.Or(entry.EndedBy, "hand"))
	} else if how != "" {
		parts = append(parts, how)
	}
	return strings.Join(parts, ", ")
}

func printRevision(p *connection.Plugin, h *past, revision string, output terminal.Format) error {
	entry, err := h.find(revision)
	if err != nil {
		return err
	}
	row := h.row(*entry)
	if output != "" {
		row.Contents = entry.Contents
		return output.Print(p.Out, row)
	}
	if err := printHistory(p, row); err != nil {
		return err
	}
	before := &history.Entry{Revision: "nothing"}
	if i := slices.IndexFunc(h.entries, func(e history.Entry) bool { return e.Revision == entry.Revision }); i+1 < len(h.entries) {
		before = &h.entries[i+1]
	}
	// A ReplicaSet's template has the API server's defaults, so it is compared only with its like.
	if a, b := history.Find(h.FromReplicaSets, before.Revision), history.Find(h.FromReplicaSets, entry.Revision); a != nil && b != nil &&
		a.Contents != nil && b.Contents != nil && (before.FromReplicaSet || entry.FromReplicaSet) {
		before, entry = a, b
	}
	if entry.Contents == nil {
		return errors.New("what this revision held was not kept")
	}
	_, _ = fmt.Fprintln(p.Out)
	if !p.PrintUnified(before.Revision, before.Contents, entry.Revision, entry.Contents) {
		_, _ = fmt.Fprintf(p.Out, "It has the pod templates of revision %s, so only the data of a ConfigMap or Secret differs.\n", before.Revision)
	}
	return nil
}
