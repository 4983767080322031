// Package kit is what the tests against a cluster share: a namespace per test,
// short ways to act as a user, and the invariants of status.
package kit

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/tests/cluster"
)

// Env is a cluster and an administrator's client.
type Env struct {
	*cluster.Cluster
	Client client.WithWatch
}

// NewEnv connects to a cluster.
func NewEnv(c *cluster.Cluster) (*Env, error) {
	admin, err := client.NewWithWatch(c.Config, client.Options{Scheme: kinds.Scheme})
	return &Env{Cluster: c, Client: admin}, err
}

// Space is one test's own namespace.
type Space struct {
	*gomega.WithT
	T    *testing.T
	Env  *Env
	Name string

	pluginKubeconfig string
	// failure is the assertion that ended the test.
	failure string
}

// NewSpace makes a namespace, and shows its state if the test fails.
func (e *Env) NewSpace(t *testing.T) *Space {
	t.Helper()
	s := &Space{WithT: gomega.NewWithT(t), T: t, Env: e}
	s.Fail = func(message string, _ ...int) {
		t.Helper()
		s.failure = message
		t.Fatalf("\n%s", message)
	}
	s.SetDefaultEventuallyTimeout(Patience)
	s.SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	s.SetDefaultConsistentlyDuration(2 * time.Second)
	s.SetDefaultConsistentlyPollingInterval(100 * time.Millisecond)
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	s.Expect(e.Client.Create(t.Context(), namespace)).To(gomega.Succeed())
	s.Name = namespace.Name
	t.Cleanup(s.showIfFailed)
	return s
}

// Key names an object in the namespace.
func (s *Space) Key(name string) types.NamespacedName {
	return types.NamespacedName{Namespace: s.Name, Name: name}
}

// TryKubectl runs kubectl in the namespace.
func (s *Space) TryKubectl(stdin string, args ...string) (string, error) {
	return s.Env.Kubectl(s.T.Context(), stdin, append([]string{"--namespace", s.Name}, args...)...)
}

// Kubectl runs a kubectl command that must succeed.
func (s *Space) Kubectl(args ...string) string {
	s.T.Helper()
	out, err := s.TryKubectl("", args...)
	s.Expect(err).NotTo(gomega.HaveOccurred())
	return out
}

// TryApplyAs applies one YAML object under a field manager, as a user wrote it.
func (s *Space) TryApplyAs(manager, manifest string) error {
	s.T.Helper()
	typedByUser := &unstructured.Unstructured{}
	s.Expect(yaml.UnmarshalStrict([]byte(manifest), typedByUser)).To(gomega.Succeed(), manifest)
	typedByUser.SetNamespace(s.Name)
	return s.Env.Client.Apply(s.T.Context(), client.ApplyConfigurationFromUnstructured(typedByUser),
		client.FieldOwner(manager), client.ForceOwnership)
}

// Apply applies one YAML object that must be accepted.
func (s *Space) Apply(manifest string) {
	s.T.Helper()
	s.Expect(s.TryApplyAs("user", manifest)).To(gomega.Succeed())
}

// Manifest returns an AppService, given the inside of its spec in YAML's flow style.
func Manifest(name, spec string) string {
	return fmt.Sprintf("{apiVersion: app.nebula.io/v1, kind: AppService, metadata: {name: %q}, spec: {%s}}", name, spec)
}

// App applies an AppService's whole spec.
func (s *Space) App(name, spec string) {
	s.T.Helper()
	s.Apply(Manifest(name, spec))
}

// ReadyApp applies an AppService and waits until it is ready.
func (s *Space) ReadyApp(name, spec string) *appv1.AppService {
	s.T.Helper()
	s.App(name, spec)
	return s.Await(name, appv1.ReasonRolledOut)
}

// Await waits until the Ready condition gives a reason for the app's current generation.
func (s *Space) Await(name, reason string) *appv1.AppService {
	s.T.Helper()
	return Until(s, name, func(g gomega.Gomega, app *appv1.AppService) {
		g.Expect(app.Status.ObservedGeneration).To(gomega.Equal(app.Generation))
		g.Expect(Condition(app, appv1.ConditionReady).Reason).To(gomega.Equal(reason), app.Status.Message)
	})
}

// Condition returns one of an app's conditions, or an empty one.
func Condition(app *appv1.AppService, conditionType string) metav1.Condition {
	if condition := meta.FindStatusCondition(app.Status.Conditions, conditionType); condition != nil {
		return *condition
	}
	return metav1.Condition{}
}

// Is reports whether one of an app's conditions is True.
func Is(app *appv1.AppService, conditionType string) bool {
	return meta.IsStatusConditionTrue(app.Status.Conditions, conditionType)
}

func empty[T client.Object]() T {
	object, _ := reflect.TypeAssert[T](reflect.New(reflect.TypeFor[T]().Elem()))
	return object
}

// Until waits until an object exists and passes check, and returns it.
func Until[T client.Object](s *Space, name string, check func(gomega.Gomega, T)) T {
	s.T.Helper()
	var object T
	s.Eventually(func(g gomega.Gomega) {
		object = empty[T]()
		g.Expect(s.Env.Client.Get(s.T.Context(), s.Key(name), object)).To(gomega.Succeed())
		check(g, object)
	}).Should(gomega.Succeed())
	return object
}

// Get returns an object that must exist now.
func Get[T client.Object](s *Space, name string) T {
	s.T.Helper()
	object := empty[T]()
	s.Expect(s.Env.Client.Get(s.T.Context(), s.Key(name), object)).To(gomega.Succeed())
	return object
}

// Exists reports whether an object exists now.
func Exists[T client.Object](s *Space, name string) bool {
	s.T.Helper()
	err := s.Env.Client.Get(s.T.Context(), s.Key(name), empty[T]())
	s.Expect(client.IgnoreNotFound(err)).To(gomega.Succeed())
	return !apierrors.IsNotFound(err)
}

// Appears waits until an object exists, and returns it.
func Appears[T client.Object](s *Space, name string) T {
	s.T.Helper()
	return Until(s, name, func(gomega.Gomega, T) {})
}

// Gone waits until an object does not exist.
func Gone[T client.Object](s *Space, name string) {
	s.T.Helper()
	s.Eventually(func() bool { return Exists[T](s, name) }).Should(gomega.BeFalse(), "%T %s still exists", empty[T](), name)
}

// List fills a list from the namespace.
func List[L client.ObjectList](s *Space, list L, options ...client.ListOption) L {
	s.T.Helper()
	s.Expect(s.Env.Client.List(s.T.Context(), list, append(options, client.InNamespace(s.Name))...)).To(gomega.Succeed())
	return list
}

// Edit changes an object as `kubectl edit` does, under the field manager "editor".
func Edit[T client.Object](s *Space, name string, change func(T)) {
	s.T.Helper()
	EditAs(s, "editor", name, change)
}

// EditAs is Edit under a given field manager.
func EditAs[T client.Object](s *Space, manager, name string, change func(T)) {
	s.T.Helper()
	Until(s, name, func(g gomega.Gomega, object T) {
		change(object)
		g.Expect(s.Env.Client.Update(s.T.Context(), object, client.FieldOwner(manager))).To(gomega.Succeed())
	})
}

// Delete deletes an object.
func Delete[T client.Object](s *Space, name string, options ...client.DeleteOption) {
	s.T.Helper()
	s.Expect(s.Env.Client.Delete(s.T.Context(), Get[T](s, name), options...)).To(gomega.Succeed())
}

// ReplicaSets returns the namespace's ReplicaSets: one for each pod template so far.
func (s *Space) ReplicaSets() []appsv1.ReplicaSet {
	s.T.Helper()
	return List(s, &appsv1.ReplicaSetList{}).Items
}

// Pods returns the pods that are not being deleted.
func (s *Space) Pods(options ...client.ListOption) []corev1.Pod {
	s.T.Helper()
	return slices.DeleteFunc(List(s, &corev1.PodList{}, options...).Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
}

// PodUIDs identifies the pods that are not being deleted.
func (s *Space) PodUIDs(options ...client.ListOption) []types.UID {
	s.T.Helper()
	var uids []types.UID
	for _, pod := range s.Pods(options...) {
		uids = append(uids, pod.UID)
	}
	return uids
}

// Events returns the messages of the Events about AppServices that have a reason.
func (s *Space) Events(reason string) string {
	s.T.Helper()
	var messages []string
	for _, event := range List(s, &corev1.EventList{}, client.MatchingFields{"reason": reason, "involvedObject.kind": appv1.Kind}).Items {
		messages = append(messages, event.Message)
	}
	return strings.Join(messages, "\n")
}

// Writes returns the operator's writes in the namespace, Events aside.
func (s *Space) Writes() []cluster.Request {
	s.T.Helper()
	requests, err := s.Env.Requests()
	s.Expect(err).NotTo(gomega.HaveOccurred())
	return slices.DeleteFunc(requests, func(r cluster.Request) bool {
		return r.Namespace != s.Name || r.Resource == "events" || IsRead(r)
	})
}

// AwaitSilence waits until the operator has stopped writing in the namespace.
func (s *Space) AwaitSilence() {
	s.T.Helper()
	s.Eventually(func() time.Duration {
		writes := s.Writes()
		return time.Since(writes[len(writes)-1].Time)
	}).WithPolling(time.Second).Should(gomega.BeNumerically(">", 3*time.Second), "the operator keeps writing")
}
