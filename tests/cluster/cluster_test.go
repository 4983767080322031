package cluster_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/kubernetes"

	"nebula.io/appservice-operator/tests/cluster"
)

func TestSimulatedNodes(t *testing.T) {
	c := start(t, cluster.Options{})
	pods := kubernetes.NewForConfigOrDie(c.Config).CoreV1().Pods("default")

	tests := []struct {
		name, init, sidecar, image string
		job                        bool
		want                       string
	}{
		{name: "healthy", image: "web", want: "Running ready: running"},
		{name: "typo", image: "web:typo", want: "Pending: ImagePullBackOff"},
		{name: "crash", image: "web:crash", want: "Running: CrashLoopBackOff after Error 1"},
		{name: "oom", image: "web:oom", want: "Running: CrashLoopBackOff after OOMKilled 137"},
		{name: "unready", image: "web:unready", want: "Running: running"},
		{name: "init", init: "setup", image: "web", want: "Running ready: Completed 0, running"},
		{name: "init-missing", init: "missing", image: "web", want: "Pending: ImagePullBackOff, PodInitializing"},
		{name: "init-crash", init: "crash", image: "web", want: "Pending: CrashLoopBackOff after Error 1, PodInitializing"},
		{name: "init-unready", init: "unready", image: "web", want: "Pending: running, PodInitializing"},
		{name: "sidecar", sidecar: "proxy", image: "web", want: "Running ready: running, running"},
		{name: "sidecar-unready", sidecar: "unready", image: "web", want: "Running: running, running"},
		{name: "job", job: true, image: "task", want: "Succeeded: Completed 0"},
		{name: "job-sidecar", job: true, sidecar: "proxy", image: "task", want: "Succeeded: Completed 0, Completed 0"},
		{name: "job-crash", job: true, image: "crash", want: "Failed: Error 1"},
		{name: "job-init-crash", job: true, init: "crash", image: "task", want: "Failed: Error 1, PodInitializing"},
		{name: "job-unready", job: true, image: "unready", want: "Running: running"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			pod := &corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Name: test.name},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: test.image}}},
			}
			if test.job {
				pod.Spec.RestartPolicy = corev1.RestartPolicyNever
			}
			if test.init != "" {
				pod.Spec.InitContainers = []corev1.Container{{Name: "init", Image: test.init}}
			}
			if test.sidecar != "" {
				pod.Spec.InitContainers = []corev1.Container{
					{Name: "sidecar", Image: test.sidecar, RestartPolicy: new(corev1.ContainerRestartPolicyAlways)},
				}
			}
			_, err := pods.Create(t.Context(), pod, metav1.CreateOptions{})
			must(t, err)
			waitFor(t, "the pod to start", func(ctx context.Context) (bool, error) {
				pod, err = pods.Get(ctx, test.name, metav1.GetOptions{})
				return err == nil && pod.Status.StartTime != nil, err
			})
			if got := summary(pod); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}

	t.Run("a patched status stays", func(t *testing.T) {
		patch := `{"status":{"conditions":[{"type":"Ready","status":"False"}]}}`
		_, err := pods.Patch(t.Context(), "healthy", types.StrategicMergePatchType, []byte(patch), metav1.PatchOptions{}, "status")
		must(t, err)
		// Once kwok has dealt with a later change, it has seen the patch too.
		_, err = c.Kubectl(t.Context(), "", "delete", "pod", "crash", "--timeout=20s")
		must(t, err)
		pod, err := pods.Get(t.Context(), "healthy", metav1.GetOptions{})
		must(t, err)
		if got, want := summary(pod), "Running: running"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})

	t.Run("a Job completes", func(t *testing.T) {
		_, err := c.Kubectl(t.Context(), "", "create", "job", "once", "--image=task")
		must(t, err)
		_, err = c.Kubectl(t.Context(), "", "wait", "job/once", "--for=condition=Complete")
		must(t, err)
	})
}

func TestRequestsAreTheServiceAccountsOnly(t *testing.T) {
	c := start(t, cluster.Options{Bare: true, Audit: true})
	for _, command := range []string{
		"create namespace " + cluster.Namespace,
		"create serviceaccount -n " + cluster.Namespace + " " + cluster.ServiceAccount,
		"create clusterrolebinding test --clusterrole=cluster-admin --serviceaccount=" + cluster.Namespace + ":" + cluster.ServiceAccount,
	} {
		_, err := c.Kubectl(t.Context(), "", strings.Fields(command)...)
		must(t, err)
	}
	config, err := c.OperatorConfig(t.Context())
	must(t, err)
	configMaps := kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps("default")
	applied, err := configMaps.Apply(t.Context(), corev1ac.ConfigMap("web", "default"), metav1.ApplyOptions{FieldManager: "test", Force: true})
	must(t, err)
	_, err = configMaps.Patch(t.Context(), "web", types.JSONPatchType,
		[]byte(`[{"op":"add","path":"/metadata/managedFields","value":[{}]}]`), metav1.PatchOptions{})
	must(t, err)
	must(t, configMaps.Delete(t.Context(), "web", *metav1.NewPreconditionDeleteOptions(string(applied.UID))))

	var requests []cluster.Request
	waitFor(t, "three requests", func(context.Context) (bool, error) {
		requests, err = c.Requests()
		return len(requests) >= 3, err
	})
	want := []struct{ summary, body string }{
		{"patch configmaps default/web 201 force=true", `"kind":"ConfigMap"`},
		{"patch configmaps default/web 200 force=", "/metadata/managedFields"},
		{"delete configmaps default/web 200 force=", string(applied.UID)},
	}
	if len(requests) != len(want) {
		t.Fatalf("got %d requests, want %d: %+v", len(requests), len(want), requests)
	}
	for i, r := range requests {
		got := fmt.Sprintf("%s %s %s/%s %d force=%s", r.Verb, r.Resource, r.Namespace, r.Name, r.Code, r.Query.Get("force"))
		if got != want[i].summary || !strings.Contains(string(r.Body), want[i].body) {
			t.Errorf("request %d is %q with body %s, want %q", i, got, r.Body, want[i])
		}
	}
}

func TestStartExplainsAProgramThatEnds(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "etcd"), []byte("#!/bin/sh\necho disk is full\nexit 3\n"), 0o700))
	t.Setenv("CLUSTER_BIN", dir)
	_, err := cluster.Start(t.Context(), cluster.Options{Bare: true})
	if err == nil || !strings.Contains(err.Error(), "exit status 3") || !strings.Contains(err.Error(), "disk is full") {
		t.Errorf("got %v, want etcd's exit status and output", err)
	}
}

func TestMistypedClusterBinIsRefused(t *testing.T) {
	t.Setenv("CLUSTER_BIN", filepath.Join(t.TempDir(), "absent"))
	if _, err := cluster.Program(t.Context(), "kubectl"); err == nil || !strings.Contains(err.Error(), "CLUSTER_BIN") {
		t.Errorf("got %v, want an error that names CLUSTER_BIN", err)
	}
}

// summary gives a pod's phase and readiness, then the state of each container.
func summary(pod *corev1.Pod) string {
	head := string(pod.Status.Phase)
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue {
			head = string(pod.Status.Phase) + " ready"
		}
	}
	var states []string
	for _, status := range append(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses...) {
		state := "running"
		if waiting := status.State.Waiting; waiting != nil {
			state = waiting.Reason
		}
		if ended := status.State.Terminated; ended != nil {
			state = fmt.Sprintf("%s %d", ended.Reason, ended.ExitCode)
		}
		if last := status.LastTerminationState.Terminated; last != nil {
			state += fmt.Sprintf(" after %s %d", last.Reason, last.ExitCode)
		}
		states = append(states, state)
	}
	return head + ": " + strings.Join(states, ", ")
}

func start(t *testing.T, options cluster.Options) *cluster.Cluster {
	t.Helper()
	c, err := cluster.Start(t.Context(), options)
	must(t, err)
	t.Cleanup(func() {
		if t.Failed() && !options.Bare {
			log, _ := os.ReadFile(filepath.Join(c.Dir, "kwok.log"))
			t.Logf("kwok's log:\n%s", log)
		}
		must(t, c.Stop())
	})
	return c
}

func waitFor(t *testing.T, what string, done wait.ConditionWithContextFunc) {
	t.Helper()
	if err := wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, 30*time.Second, true, done); err != nil {
		t.Fatalf("wait for %s: %v", what, err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
