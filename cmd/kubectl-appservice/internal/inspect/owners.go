package inspect

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/ownership"
	"nebula.io/appservice-operator/controllers/resolve"
)

type childOwners struct {
	Kind   string            `json:"kind"`
	Name   string            `json:"name"`
	Owners []ownership.Share `json:"owners"`
}

func ownersCommand(p *connection.Plugin) *cobra.Command {
	var output terminal.Format
	command := p.AppCommand(&cobra.Command{
		Use:   "owners NAME",
		Short: "Show which manager owns which fields of each child",
		Long: "Show which manager owns which fields of each child, from managedFields.\n" +
			"The operator restores its own fields and leaves the rest. a.* is every owned field under a.",
		Example: "  kubectl appservice owners shop",
	}, func(ctx context.Context, s *connection.Session, app resolve.App) error {
		live, err := s.Children(ctx, app, kinds.Children)
		if err != nil {
			return err
		}
		children := []childOwners{}
		for _, ref := range live.Refs() {
			children = append(children, childOwners{ref.Kind, ref.Name, ownership.Summarize(live[ref])})
		}
		if output != "" {
			return output.Print(p.Out, children)
		}
		if len(children) == 0 {
			p.Remark("%s has no children yet; `kubectl appservice status %[1]s` says why", app.Name)
		}
		_, err = fmt.Fprint(p.Out, formatOwners(p, children))
		return err
	})
	output.AddFlag(command)
	return command
}

func formatOwners(p *connection.Plugin, children []childOwners) string {
	var text strings.Builder
	for _, child := range children {
		fmt.Fprintf(&text, "%s/%s\n", child.Kind, child.Name)
		for _, share := range child.Owners {
			colour := terminal.Yellow
			if share.Manager == appv1.FieldManager {
				colour = terminal.Green
			}
			fmt.Fprintf(&text, "  %s (%s)\n", p.Colourize(colour, share.Manager), strings.TrimSpace(share.Operation+" "+share.Subresource))
			for _, field := range share.Fields {
				fmt.Fprintf(&text, "    %s\n", terminal.Plain(field))
			}
		}
	}
	return text.String()
}
