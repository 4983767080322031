package cli

import (
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"
)

func TestManifestsKeepEveryCharacterAndPrintNoneThatIsInvisible(t *testing.T) {
	for _, character := range []string{"\x1b", "\r", "\x7f", "\u0085", "\u009b", "\u00a0", "\u2028", "\u202e", "\ufeff", "\uffff", "\U000e0041"} {
		for _, format := range []string{"yaml", "json"} {
			g, args := NewWithT(t), []string{"a" + character + "b", "two\nlines" + character + ` \u2028 \0`}
			encoded, err := json.Marshal(args)
			g.Expect(err).NotTo(HaveOccurred())
			result := run(t, `{"apiVersion": "app.nebula.io/v1", "kind": "AppService", "metadata": {"name": "a"}, "spec": {"image": "a:1", "args": `+string(encoded)+"}}",
				"render", "-f", "-", "-o", format)
			g.Expect(result.Code).To(BeZero(), result.Remarks)
			g.Expect(strings.Contains(result.Out+result.Remarks, character)).To(BeFalse(), "%+q in %s", character, format)

			list := struct{ Items [1]appsv1.Deployment }{}
			if format == "json" {
				g.Expect(json.Unmarshal([]byte(result.Out), &list)).To(Succeed())
			} else {
				g.Expect(yaml.Unmarshal([]byte(result.Out), &list.Items[0])).To(Succeed())
			}
			g.Expect(list.Items[0].Spec.Template.Spec.Containers[0].Args).To(Equal(args))
		}
	}
}
