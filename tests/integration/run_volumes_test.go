package integration

import (
	"testing"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"

	"nebula.io/appservice-operator/tests/kit"
)

func TestACommandLeavesOutAClaimThatTheAppHolds(t *testing.T) {
	s := parallel(t)
	s.ReadyApp("web", exclusiveClaim(s))
	s.Expect(s.TryPlugin("", "run", "web", "-d", "--", "ls").Remarks).To(ContainSubstring("--omit-volume data"))
	s.Expect(s.TryPlugin("", "run", "web", "-d", "--omit-volume", "typo", "--", "ls").Remarks).To(ContainSubstring("no volume typo"))
	s.Plugin("run", "web", "-d", "--omit-volume", "data", "--", "ls")
	s.Eventually(func() any { return kit.List(s, &batchv1.JobList{}).Items }).Should(ConsistOf(HaveField("Status.Succeeded", int32(1))))
}
