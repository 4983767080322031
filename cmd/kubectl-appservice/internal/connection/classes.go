package connection

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/terminal"
	"nebula.io/appservice-operator/controllers/watch"
)

// classResource matches kubectl's words for the AppServiceClass resource.
var classResource = regexp.MustCompile(`^(?i:appserviceclass(es)?|appsvcclass)((\.v1)?\.app(\.nebula(\.io)?)?)?$`)

// ClassNames returns the names in arguments of the forms appserviceclass/NAME, class/NAME and appserviceclass NAME..., and the other arguments.
func ClassNames(args []string) (names, others []string) {
	if len(args) > 1 && classResource.MatchString(args[0]) {
		return args[1:], nil
	}
	for _, arg := range args {
		if resource, name, _ := strings.Cut(arg, "/"); name != "" && (resource == "class" || classResource.MatchString(resource)) {
			names = append(names, name)
		} else {
			others = append(others, arg)
		}
	}
	return names, others
}

// Class returns an AppServiceClass.
func (s *Session) Class(ctx context.Context, name string) (*appv1.AppServiceClass, error) {
	class := &appv1.AppServiceClass{}
	if err := s.Get(ctx, client.ObjectKey{Name: name}, class); !apierrors.IsNotFound(err) {
		return class, err
	}
	message := "there is no AppServiceClass " + name
	if all, err := watch.List[*appv1.AppServiceClass](ctx, s, &appv1.AppServiceClassList{}); err == nil {
		message += "; the cluster has " + terminal.ListOf(all, (*appv1.AppServiceClass).GetName)
	}
	return nil, FinalError{Err: errors.New(message)}
}

// OrClass lets an AppCommand take a class as its one argument too.
func (p *Plugin) OrClass(command *cobra.Command, run func(context.Context, *Session, *appv1.AppServiceClass) error) *cobra.Command {
	checkApp, runApp := command.Args, command.RunE
	command.Args = func(command *cobra.Command, args []string) error {
		switch names, others := ClassNames(args); {
		case len(names) == 0:
			return checkApp(command, args)
		case len(names)+len(others) > 1:
			return fmt.Errorf("name one AppService or one class: kubectl appservice %s", command.Use)
		}
		return nil
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		names, _ := ClassNames(args)
		if len(names) == 0 {
			return runApp(command, args)
		}
		s, err := p.Connect()
		if err != nil {
			return err
		}
		class, err := s.Class(command.Context(), names[0])
		if err != nil {
			return err
		}
		return run(command.Context(), s, class)
	}
	return command
}
