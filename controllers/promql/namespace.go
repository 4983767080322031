package promql

import (
	"errors"
	"fmt"
	"slices"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"
)

const namespaceLabel = "namespace"

// queryParser accepts experimental syntax too. Whether that is turned on is for Prometheus to say.
var queryParser = parser.NewParser(parser.Options{
	EnableExperimentalFunctions: true, ExperimentalDurationExpr: true, EnableExtendedRangeSelectors: true, EnableBinopFillModifiers: true,
})

// confine returns a query in which every selector reads only one namespace's series. It prints the parsed
// query anew, so that a server with another dialect cannot find in the text what this parser did not.
func confine(query, namespace string) (string, error) {
	expression, err := queryParser.ParseExpr(query)
	if err != nil {
		return "", fmt.Errorf("the query is not valid PromQL: %w", err)
	}
	var refusal error
	// An error ends the walk.
	parser.Inspect(expression, func(node parser.Node, _ []parser.Node) error {
		switch node := node.(type) {
		case *parser.Call:
			// It is the one function that reads series which no selector names.
			if node.Func.Name == "info" {
				refusal = errors.New("the query may not use info(), which reads the series of any namespace: join with group_left instead")
			}
		case *parser.VectorSelector:
			refusal = confineSelector(node, namespace)
		}
		return refusal
	})
	if refusal != nil {
		return "", refusal
	}
	return expression.String(), nil
}

func confineSelector(selector *parser.VectorSelector, namespace string) error {
	confined := false
	for _, matcher := range selector.LabelMatchers {
		if matcher.Name != namespaceLabel {
			continue
		}
		// To narrow a list of names in silence would judge the app by less than its author meant.
		listsOthers := matcher.Type == labels.MatchRegexp && slices.ContainsFunc(matcher.SetMatches(), func(name string) bool { return name != namespace })
		if listsOthers || !matcher.Matches(namespace) {
			return fmt.Errorf("the query has %s, but may read only namespace %s: write namespace=$namespace, or move the check to a class", matcher, namespace)
		}
		confined = confined || matcher.Type == labels.MatchEqual
	}
	if !confined {
		selector.LabelMatchers = append(selector.LabelMatchers, labels.MustNewMatcher(labels.MatchEqual, namespaceLabel, namespace))
	}
	return nil
}
