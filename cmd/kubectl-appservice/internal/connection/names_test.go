package connection

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAppNames(t *testing.T) {
	g := NewWithT(t)
	for args, want := range map[string]string{
		"a b": "a b", "appservice/a AppServices/b appsvc/c": "a b c", "appservice.app.nebula.io/a appservices.v1.app.nebula.io/b": "a b",
		"appsvc a b": "a b", "appservice": "appservice",
	} {
		g.Expect(AppNames(strings.Fields(args))).To(Equal(strings.Fields(want)), args)
	}
	for _, arg := range []string{"deploy/a", "appserviceclass/a", "appservice/", "appservice/a/b", "/a", ""} {
		g.Expect(AppNames([]string{arg})).Error().To(MatchError(ContainSubstring("name an AppService as NAME or appservice/NAME")), arg)
	}
}
