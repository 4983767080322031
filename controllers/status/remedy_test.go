package status

import (
	"testing"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
)

func TestAPodThatWaitsForAClaimGetsAdviceAboutStorage(t *testing.T) {
	for message, advised := range map[string]bool{
		"0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims":           true,
		"0/3 nodes are available: 3 node(s) didn't find available persistent volumes to bind": true,
		"0/3 nodes are available: 3 node(s) did not have enough free storage":                 true,
		"0/3 nodes are available: 3 node(s) had volume node affinity conflict":                true,
		"0/3 nodes are available: 3 node(s) didn't match PersistentVolume's node affinity":    true,
		`0/3 nodes are available: persistentvolumeclaim "data" not found`:                     true,
		`running PreBind plugin "VolumeBinding": binding volumes: context deadline exceeded`:  true,
		"0/3 nodes are available: 3 Insufficient cpu":                                         false,
	} {
		want := ContainSubstring("kubectl describe pvc")
		if !advised {
			want = Not(want)
		}
		NewWithT(t).Expect(rootCause(withPods(t, unschedulable(message))).Message).To(want)
	}
}

func TestARunWithNoPodLeftPointsToNoLog(t *testing.T) {
	job := parse[batchv1.Job](t, "metadata: {name: b}, spec: {activeDeadlineSeconds: 9}, status: {conditions: [{type: Failed, status: 'True', reason: DeadlineExceeded}]}")
	ended := Observation{}.endedRuns(&batchv1.CronJob{}, []*batchv1.Job{job}, func(*batchv1.Job) bool { return true })
	NewWithT(t).Expect(ended.failure).To(And(ContainSubstring("ran out of time after 9s"), HaveSuffix("kubectl describe job/b")))
}
