package faults

import (
	"context"
	"regexp"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

// rig is a namespace with an operator of its own, behind a proxy.
type rig struct {
	*kit.Space
	proxy *proxy
	args  []string

	mu       sync.Mutex
	operator *cluster.Operator
}

func newRig(t *testing.T, args ...string) *rig {
	t.Helper()
	s := env.NewSpace(t)
	return newClusterRig(t, s, append([]string{"--watch-namespaces=" + s.Name}, args...)...)
}

// newClusterRig returns a rig whose operator watches all namespaces, unless args say otherwise.
func newClusterRig(t *testing.T, s *kit.Space, args ...string) *rig {
	t.Helper()
	r := &rig{Space: s}
	config, err := env.OperatorConfig(t.Context())
	r.Expect(err).NotTo(HaveOccurred())
	r.proxy, err = newProxy(config)
	r.Expect(err).NotTo(HaveOccurred())
	r.args = append([]string{"--self-healing", "--prometheus-url=" + prometheus.URL, "--check-interval=300ms"}, args...)
	prometheus.Answer(r.Space, kit.Value("0"))
	r.Expect(env.ProvideVolumes(t.Context(), 1, "/simulated")).To(Succeed())
	t.Cleanup(func() {
		r.mu.Lock()
		if r.operator != nil {
			r.operator.Kill()
		}
		// Close waits for the proxy's requests, and one of them may be waiting for the lock, in restart.
		r.mu.Unlock()
		r.proxy.reset(&fault{})
		r.proxy.CloseClientConnections()
		r.proxy.Close()
		// Node ports are few, and idle autoscalers cost the controller manager time.
		r.Expect(env.Client.DeleteAllOf(context.Background(), &appv1.AppService{}, client.InNamespace(r.Name))).To(Succeed())
	})
	r.Expect(r.restart()).To(Succeed())
	return r
}

// restart kills the operator, if there is one, and starts another, unless the test has ended.
func (r *rig) restart() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.T.Context().Err(); err != nil {
		return err
	}
	if r.operator != nil {
		r.operator.Kill()
	}
	var err error
	r.operator, err = env.StartOperator(r.T.Context(), cluster.OperatorOptions{Binary: binary, Args: r.args, Config: &rest.Config{Host: r.proxy.URL}})
	return err
}

// particular matches what differs between two runs that did the same: IDs, pods' names, times, and
// hashes that are salted with the namespace.
var particular = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b[0-9a-f]{16}\b|\b[4-9b-df]{6,10}-[0-9a-z]{5}\b|\b[0-9a-f]{10}\b|\d{4}-\d\d-\d\dT[\d:.]+Z`)

// children returns each child as YAML, less what the cluster allocates or counts.
func (r *rig) children() map[string]string {
	children := map[string]string{}
	for _, kind := range kinds.Children {
		// Untyped, to compare every field of every kind in one way.
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind.GroupVersionKind)
		for _, child := range kit.List(r.Space, list, client.HasLabels{appv1.LabelName}).Items {
			text, err := yaml.Marshal(withoutAllocations(child).Object)
			r.Expect(err).NotTo(HaveOccurred())
			name := particular.ReplaceAllString(kind.Kind+"/"+child.GetName(), "*")
			children[name] += particular.ReplaceAllString(strings.NewReplacer(r.Name, "*", `"`, "").Replace(string(text)), "*")
		}
	}
	return children
}

func withoutAllocations(child unstructured.Unstructured) unstructured.Unstructured {
	for _, path := range []string{
		"status", "metadata managedFields", "metadata resourceVersion", "metadata generation", "spec volumeName",
		"spec clusterIPs", "metadata annotations deployment.kubernetes.io/revision",
	} {
		unstructured.RemoveNestedField(child.Object, strings.Fields(path)...)
	}
	if address, _, _ := unstructured.NestedString(child.Object, "spec", "clusterIP"); address != "None" {
		unstructured.RemoveNestedField(child.Object, "spec", "clusterIP")
	}
	spec, _ := child.Object["spec"].(map[string]any)
	ports, _ := spec["ports"].([]any)
	for _, port := range ports {
		if port, _ := port.(map[string]any); port["nodePort"] != nil {
			port["nodePort"] = "allocated"
		}
	}
	return child
}
