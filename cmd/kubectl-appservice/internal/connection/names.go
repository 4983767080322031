package connection

import (
	"fmt"
	"regexp"
	"strings"
)

// appResource matches kubectl's words for the AppService resource.
var appResource = regexp.MustCompile(`^(?i:appservices?|appsvc)((\.v1)?\.app(\.nebula(\.io)?)?)?$`)

// AppNames returns the names in arguments of the forms NAME..., appservice/NAME... and appservice NAME....
func AppNames(args []string) ([]string, error) {
	if len(args) > 1 && appResource.MatchString(args[0]) {
		args = args[1:]
	}
	var names []string
	for _, arg := range args {
		resource, name, hasResource := strings.Cut(arg, "/")
		if !hasResource {
			name = arg
		}
		if hasResource && !appResource.MatchString(resource) || name == "" || strings.Contains(name, "/") {
			return nil, fmt.Errorf("%q: name an AppService as NAME or appservice/NAME", arg)
		}
		names = append(names, name)
	}
	return names, nil
}
