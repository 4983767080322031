package kit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/cluster"
)

// History holds every version of every AppService that the cluster has shown.
type History struct {
	mu       sync.Mutex
	versions []*appv1.AppService
}

// RecordHistory follows all AppServices until ctx ends.
func (e *Env) RecordHistory(ctx context.Context) (*History, error) {
	informers, err := cache.New(e.Config, cache.Options{Scheme: e.Client.Scheme()})
	if err != nil {
		return nil, err
	}
	informer, err := informers.GetInformer(ctx, &appv1.AppService{})
	if err != nil {
		return nil, err
	}
	history := &History{}
	record := func(version any) {
		history.mu.Lock()
		defer history.mu.Unlock()
		if app, ok := version.(*appv1.AppService); ok {
			history.versions = append(history.versions, app)
		}
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: record, UpdateFunc: func(_, now any) { record(now) }})
	if err != nil {
		return nil, err
	}
	go func() { _ = informers.Start(ctx) }()
	if !informers.WaitForCacheSync(ctx) {
		return nil, errors.New("AppServices could not be listed")
	}
	return history, nil
}

// In returns the versions seen in a namespace, oldest first.
func (h *History) In(namespace string) []*appv1.AppService {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(h.versions), func(app *appv1.AppService) bool { return app.Namespace != namespace })
}

// Check returns an error for each version whose status contradicts itself, or that
// Argo CD's health script misjudges.
func (h *History) Check() error {
	argo, err := NewArgoCD()
	if err != nil {
		return err
	}
	defer argo.Close()
	h.mu.Lock()
	defer h.mu.Unlock()
	var errs []error
	judged := map[healthKey]bool{}
	for _, app := range h.versions {
		fault := statusFault(app)
		if key := healthKeyOf(app); fault == "" && !judged[key] {
			fault, judged[key] = argo.healthFault(app), true
		}
		if fault != "" {
			errs = append(errs, fmt.Errorf("%s/%s: %s: %+v", app.Namespace, app.Name, fault, app.Status))
		}
	}
	return errors.Join(errs...)
}

func statusFault(app *appv1.AppService) string {
	status, ready := app.Status, Is(app, appv1.ConditionReady)
	verdict, err := Kstatus(app)
	switch {
	case err != nil:
		return err.Error()
	case (verdict == kstatus.CurrentStatus) != (ready && status.ObservedGeneration == app.Generation && app.DeletionTimestamp == nil):
		return "kstatus says " + verdict.String()
	case status.ObservedGeneration == -1:
		return ""
	case len(status.Conditions) != 4:
		return "a condition is missing"
	case slices.ContainsFunc(status.Conditions, func(c metav1.Condition) bool { return c.ObservedGeneration != status.ObservedGeneration }):
		return "a condition is of another generation"
	case ready != (status.Phase == appv1.PhaseReady):
		return "Ready and phase disagree"
	case ready && (Is(app, appv1.ConditionReconciling) || Is(app, appv1.ConditionStalled)):
		return "Ready, yet Reconciling or Stalled"
	case Is(app, appv1.ConditionReconciling) && Is(app, appv1.ConditionStalled):
		return "both Reconciling and Stalled"
	case ready && (status.UpdatedReplicas != status.Replicas && Condition(app, appv1.ConditionReady).Reason != appv1.ReasonPartitioned || status.AvailableReplicas != status.Replicas):
		return "Ready with old or unavailable pods"
	case status.Message == "" || status.Message != Condition(app, appv1.ConditionReady).Message:
		return "the message is not Ready's"
	}
	return ""
}

// Kstatus returns what Flux, Helm and kpt make of an app or a class.
func Kstatus(object runtime.Object) (kstatus.Status, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return "", err
	}
	result, err := kstatus.Compute(&unstructured.Unstructured{Object: fields})
	if err != nil {
		return "", err
	}
	return result.Status, nil
}

// IsRead reports whether a request changes nothing.
func IsRead(r cluster.Request) bool {
	return slices.Contains([]string{"get", "list", "watch"}, r.Verb)
}

// CheckWrites returns an error for each request that the design does not allow:
// anything but an apply, a delete with a UID precondition, an Event, the leader's
// Lease, or a patch of managedFields alone.
func CheckWrites(requests []cluster.Request) error {
	var errs []error
	for _, r := range requests {
		if !IsRead(r) && !isRefusedUnread(r) && r.Resource != "events" && r.Resource != "leases" && !isApply(r) && !isGuardedDelete(r) && !IsOwnershipPatch(r) {
			errs = append(errs, fmt.Errorf("forbidden write: %s %s %s/%s, answered with %d: %s", r.Verb, r.Resource, r.Namespace, r.Name, r.Code, r.Body))
		}
	}
	return errors.Join(errs...)
}

// The audit log has no body to judge if the server refused a request before it read one, as when the kind's CRD has gone.
func isRefusedUnread(r cluster.Request) bool {
	return (r.Verb == "delete" || r.Verb == "patch") && len(r.Body) == 0 && r.Code >= http.StatusBadRequest
}

// The API server takes force only on an apply.
func isApply(r cluster.Request) bool {
	return r.Verb == "patch" && r.Query.Get("force") == "true" && r.Query.Get("fieldManager") == appv1.FieldManager
}

func isGuardedDelete(r cluster.Request) bool {
	var options metav1.DeleteOptions
	return r.Verb == "delete" && json.Unmarshal(r.Body, &options) == nil && options.Preconditions != nil && options.Preconditions.UID != nil
}

// IsOwnershipPatch reports whether a request rewrites managedFields and nothing else.
func IsOwnershipPatch(r cluster.Request) bool {
	var patch map[string]map[string]json.RawMessage
	return r.Verb == "patch" && json.Unmarshal(r.Body, &patch) == nil && len(patch) == 1 &&
		slices.Equal(slices.Sorted(maps.Keys(patch["metadata"])), []string{"managedFields", "resourceVersion"})
}

func (s *Space) showIfFailed() {
	if s.T.Failed() {
		state, _ := s.Env.Kubectl(context.Background(), "", "get", "appservices,deployments,pods,jobs", "-o", "wide", "--namespace", s.Name)
		// The failure comes again, as a CI service may show only the last lines of a test.
		s.T.Logf("namespace %s:\n%s\nfailed with: %.600s", s.Name, state, s.failure)
	}
}
