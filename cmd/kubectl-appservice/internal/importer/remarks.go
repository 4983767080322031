package importer

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// remark is a line for the user. Those that have an item and the same text are printed as one list.
type remark struct{ text, item string }

func (c *conversion) remark(format string, args ...any) {
	c.remarks = append(c.remarks, remark{text: fmt.Sprintf(format, args...)})
}

// remarkOnce notes what is likely to be true of many items.
func (c *conversion) remarkOnce(text, item string) { c.remarks = append(c.remarks, remark{text, item}) }

func wordRemarks(remarks []remark) []string {
	var lines, headings []string
	lists := map[string]sets.Set[string]{}
	for _, r := range remarks {
		switch {
		case r.item == "":
			lines = append(lines, r.text)
		case lists[r.text] == nil:
			headings, lists[r.text] = append(headings, r.text), sets.New(r.item)
		default:
			lists[r.text].Insert(r.item)
		}
	}
	for _, heading := range headings {
		lines = append(lines, heading+": "+strings.Join(sets.List(lists[heading]), ", "))
	}
	return lines
}

// leftAlone lists the objects that did not move.
func (in *input) leftAlone() []string {
	var lines []string
	for _, e := range in.all {
		// When workloads are named, unrelated objects are not listed. Nor are those that the user gets as a file.
		// A cluster's Jobs are read only to find the hooks.
		if e.moved || e.skipReason == "" && (len(in.Workloads) > 0 || e.Kind == "Job" && e.Source == "") {
			continue
		}
		if e.skipReason != "" || !in.Rest {
			lines = append(lines, strings.TrimSpace("Left alone: "+e.Kind+" "+e.name())+e.skipReason)
		}
	}
	return lines
}
