package kit

import (
	"testing"

	"github.com/onsi/gomega"

	"nebula.io/appservice-operator/tests/cluster"
)

// Start starts a cluster that lasts as long as the test, and installs the chart.
func Start(tb testing.TB, options cluster.Options, helmArgs ...string) *Env {
	tb.Helper()
	g := gomega.NewWithT(tb)
	c, err := cluster.Start(tb.Context(), options)
	g.Expect(err).NotTo(gomega.HaveOccurred())
	tb.Cleanup(func() { g.Expect(c.Stop()).To(gomega.Succeed()) })
	g.Expect(c.InstallChart(tb.Context(), helmArgs...)).To(gomega.Succeed())
	env, err := NewEnv(c)
	g.Expect(err).NotTo(gomega.HaveOccurred())
	return env
}

// StartOperatorFor starts an operator that lasts as long as the test.
func (e *Env) StartOperatorFor(tb testing.TB, args ...string) *cluster.Operator {
	tb.Helper()
	operator, err := e.StartOperator(tb.Context(), cluster.OperatorOptions{Args: args})
	gomega.NewWithT(tb).Expect(err).NotTo(gomega.HaveOccurred())
	tb.Cleanup(operator.Kill)
	return operator
}
