package watch

import (
	"context"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/workload"
)

// RefusalDelay is how long a Job may have no pod before we ask why.
const RefusalDelay = 5 * time.Second

// ofJob returns a Job's pods, or why it has none. Unlike a ReplicaSet, a Job tells
// that only in an Event.
func (p *Pods) ofJob(ctx context.Context, job *batchv1.Job) (group workload.Group, err error) {
	if group.Pods, err = p.podsOf(ctx, job); err != nil || !workload.LacksPods(job) || time.Since(job.CreationTimestamp.Time) < RefusalDelay {
		return group, err
	}
	var events corev1.EventList
	err = p.api.List(ctx, &events, client.InNamespace(job.Namespace), client.Limit(1),
		client.MatchingFields{"involvedObject.uid": string(job.UID), "reason": "FailedCreate"})
	if err != nil {
		return group, fmt.Errorf("reading the Events of Job %s: %w", job.Name, err)
	}
	if len(events.Items) > 0 {
		group.Refusal = events.Items[0].Message
	}
	return group, nil
}
