//go:build ecosystem

package ecosystem

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

const external = "autoscaling: {external: true}"

// startKEDA runs KEDA's operator, which scales between zero and the minimum. Above that, a
// HorizontalPodAutoscaler would ask KEDA's metrics server, which is not run.
func startKEDA(s *kit.Space) *cluster.Controller {
	installCRDs(s, "keda", "github.com/kedacore/keda/v2", "config/crd/bases")
	dir, probes := s.T.TempDir(), kit.FreeAddress(s.T)
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	s.Expect(err).NotTo(HaveOccurred())
	for name, content := range map[string][]byte{"ca.crt": certificate, "tls.crt": certificate, "tls.key": key} {
		s.Expect(os.WriteFile(filepath.Join(dir, name), content, 0o600)).To(Succeed())
	}
	return start(s, "keda", cluster.ControllerOptions{
		Args: []string{"--enable-prometheus-metrics=false", "--cert-dir=" + dir,
			"--health-probe-bind-address=" + probes, "--metrics-service-bind-address=" + kit.FreeAddress(s.T)},
		Env:      []string{"WATCH_NAMESPACE=", "POD_NAMESPACE=" + s.Name, "KEDA_CLUSTER_OBJECT_NAMESPACE=" + s.Name},
		ReadyURL: "http://" + probes + "/readyz",
	})
}

// scaleByQueue has KEDA scale a workload by the length of a queue, which it returns. The queue is not empty at first.
func scaleByQueue(s *kit.Space, kind, name string) *atomic.Int64 {
	length, scaledObject := newQueue(s, kind, name)
	s.Apply(scaledObject)
	awaitActive(s)
	return length
}

func awaitActive(s *kit.Space) {
	s.T.Helper()
	s.Eventually(field(s, "scaledobject/queue", `{.status.conditions[?(@.type=="Active")].status}`)).Should(Equal("True"))
}

func newQueue(s *kit.Space, kind, name string) (length *atomic.Int64, scaledObject string) {
	length = &atomic.Int64{}
	length.Store(1)
	queue := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `{"length": %d}`, length.Load())
	}))
	s.T.Cleanup(queue.Close)
	return length, fmt.Sprintf(`{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: queue}, spec: {
		scaleTargetRef: {kind: %s, name: %s}, pollingInterval: 1, cooldownPeriod: 1,
		triggers: [{type: metrics-api, metadata: {url: %q, valueLocation: length, targetValue: "10"}}]}}`, kind, name, queue.URL)
}

// placed returns the pods that have a node, other than those of Jobs.
func placed(s *kit.Space) func() []corev1.Pod {
	return func() (pods []corev1.Pod) {
		for _, pod := range s.Pods() {
			if pod.Spec.NodeName != "" && pod.Labels[batchv1.JobNameLabel] == "" {
				pods = append(pods, pod)
			}
		}
		return pods
	}
}

func TestKEDA(t *testing.T) {
	s := parallel(t)
	keda := startKEDA(s)
	t.Run("running", func(t *testing.T) {
		t.Run("scales a worker to zero and back", scalesAWorker)
		t.Run("a companion scales its app", companionScales)
		t.Run("an app at zero is backed up, and stops once KEDA is paused", backsUpAtZero)
		for _, kind := range []string{"Deployment", "StatefulSet"} {
			t.Run("the first hook holds a "+kind, func(t *testing.T) { firstHookHolds(parallel(t), kind) })
		}
	})

	s.ReadyApp("web", "image: 'web:1', "+external)
	scaleByQueue(s, "Deployment", "web")
	keda.Kill()
	s.Expect(s.ReadyApp("web", "image: 'web:2', "+external).Status.ReplicaSummary).To(Equal("1/1"), "a release needs no KEDA")
}

func companionScales(t *testing.T) {
	s := parallel(t)
	queue, scaledObject := newQueue(s, "Deployment", "$(app.name)")
	s.Class("options: [{name: queue, default: true, defaults: {" + external + "}, companions: [" + scaledObject + "]}]")
	s.App("web", s.OfClass("image: 'web:1'"))
	awaitActive(s)
	s.Expect(s.Await("web", appv1.ReasonRolledOut).Status.Companions).To(ConsistOf(appv1.CompanionStatus{Kind: "ScaledObject", Name: "queue", Ready: true}))
	for _, pods := range []int{0, 1, 0} {
		queue.Store(int64(pods))
		s.Eventually(placed(s)).Should(HaveLen(pods))
	}
	s.Await("web", appv1.ReasonRolledOut)
	s.AwaitSilence()

	s.ReadyApp("web", s.OfClass("image: 'web:1', classOptions: {queue: false}"))
	s.Eventually(func() string { return s.Kubectl("get", "scaledobjects") }).Should(ContainSubstring("No resources"))
	s.Eventually(placed(s)).Should(HaveLen(1))
}

func scalesAWorker(t *testing.T) {
	s := parallel(t)
	const worker = ", processes: [{name: worker, " + external + "}]"
	awaitWorkers := func(count int) {
		t.Helper()
		s.Eventually(placed(s)).Should(HaveLen(1 + count))
		kit.Until(s, "web", func(g Gomega, app *appv1.AppService) {
			g.Expect(app.Status.Phase).To(Equal(appv1.PhaseReady))
			g.Expect(app.Status.Processes).To(ContainElement(And(
				HaveField("Name", "worker"), HaveField("Ready", true), HaveField("ReadyReplicas", BeEquivalentTo(count)))))
		})
	}
	s.ReadyApp("web", "image: 'web:1'"+worker)
	queue := scaleByQueue(s, "Deployment", "web-worker")

	queue.Store(0)
	awaitWorkers(0)
	s.ReadyApp("web", "image: 'web:2'"+worker)
	awaitWorkers(0)
	s.AwaitSilence()

	queue.Store(5)
	awaitWorkers(1)
	s.Expect(placed(s)()).To(HaveEach(HaveField("Spec.Containers", ConsistOf(HaveField("Image", "web:2")))))
	s.AwaitSilence()
	s.Expect(s.Events(appv1.EventDriftRepaired)).To(BeEmpty())
}

func backsUpAtZero(t *testing.T) {
	s := parallel(t)
	const spec = external + `, image: "web:1", storage: [{name: data, size: 1Gi, mountPath: /data}], backup: {schedule: "@yearly", save: {image: "save:1"}}`
	s.ReadyApp("web", spec)
	queue := scaleByQueue(s, "Deployment", "web")
	queue.Store(0)
	kit.Until(s, "web", func(g Gomega, app *appv1.AppService) {
		g.Expect(app.Status).To(And(HaveField("Phase", appv1.PhaseReady), HaveField("ReplicaSummary", "0/0")))
	})
	s.Plugin("backup", "web", "--wait=false")
	s.Eventually(func() []corev1.Pod { return s.Pods(client.MatchingLabels{appv1.LabelTask: appv1.TaskBackup}) }).Should(
		ConsistOf(HaveField("Status.Phase", corev1.PodSucceeded)))

	// These are the steps in docs/integrations.md.
	queue.Store(5)
	s.Eventually(placed(s)).Should(HaveLen(1))
	s.Kubectl("annotate", "scaledobject/queue", "autoscaling.keda.sh/paused-replicas=0")
	s.Eventually(placed(s)).Should(BeEmpty())
	s.App("web", spec+", stopped: true")
	s.Await("web", appv1.ReasonStopped)
	s.Consistently(placed(s)).WithTimeout(3 * time.Second).Should(BeEmpty())
	s.ReadyApp("web", spec)
	s.Kubectl("annotate", "scaledobject/queue", "autoscaling.keda.sh/paused-replicas-")
	s.Eventually(placed(s)).Should(HaveLen(1))
	s.Expect(s.Events(appv1.EventDriftRepaired)).To(BeEmpty())
}

func firstHookHolds(s *kit.Space, kind string) {
	s.App("web", external+", workload: "+kind+`, image: "web:1", port: 80, hooks: {preDeploy: {image: "unready:1"}}`)
	job := s.Await("web", appv1.ReasonHookRunning).Status.Release.Job
	scaleByQueue(s, kind, "web")
	s.Consistently(placed(s)).WithTimeout(5 * time.Second).Should(BeEmpty())
	s.Expect(field(s, kind+"/web", "{.spec.replicas}")()).To(Equal("1"), "KEDA has scaled it up")

	hook := podNames(s.Pods(client.MatchingLabels{batchv1.JobNameLabel: job}))
	s.Expect(hook).To(HaveLen(1))
	s.Kubectl("patch", "pod", hook[0], "--subresource=status", "--type=merge", "-p", `{"status": {"phase": "Succeeded"}}`)
	s.Expect(s.Await("web", appv1.ReasonRolledOut).Status.ReplicaSummary).To(Equal("1/1"))
	s.Expect(s.Events(appv1.EventDriftRepaired)).To(BeEmpty())
}
