package cluster

import (
	"context"
	_ "embed"
	"fmt"
	"os"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const nodeCount = 3

//go:embed stages.yaml
var stages []byte

// startNodes registers the simulated nodes and starts kwok, which plays their kubelets.
func (c *Cluster) startNodes(ctx context.Context) error {
	for i := 1; i <= nodeCount; i++ {
		if _, err := c.client.CoreV1().Nodes().Create(ctx, simulatedNode(i), metav1.CreateOptions{}); err != nil {
			return fmt.Errorf("create a node: %w", err)
		}
	}
	config := c.path("stages.yaml")
	if err := os.WriteFile(config, stages, 0o600); err != nil {
		return err
	}
	kwok, err := c.startProgram(ctx, "kwok",
		"--kubeconfig="+c.Kubeconfig, "--config="+config, "--manage-all-nodes", "--node-lease-duration-seconds=0")
	if err != nil {
		return err
	}
	return kwok.waitUntil(ctx, c.nodesRunning)
}

func (c *Cluster) nodesRunning(ctx context.Context) error {
	nodes, err := c.client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, node := range nodes.Items {
		if node.Status.Phase != corev1.NodeRunning {
			return fmt.Errorf("node %s is not running", node.Name)
		}
	}
	return nil
}

// simulatedNode has room, and addresses, for the pods of the largest benchmark.
func simulatedNode(i int) *corev1.Node {
	name := fmt.Sprintf("simulated-%d", i)
	room := corev1.ResourceList{
		corev1.ResourceCPU:              resource.MustParse("1000"),
		corev1.ResourceMemory:           resource.MustParse("4Ti"),
		corev1.ResourceEphemeralStorage: resource.MustParse("100Ti"),
		corev1.ResourcePods:             resource.MustParse("30000"),
	}
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{
			corev1.LabelHostname:     name,
			corev1.LabelOSStable:     "linux",
			"beta.kubernetes.io/os":  "linux", // a kubelet still sets it, and older manifests select by it
			corev1.LabelArchStable:   "amd64",
			corev1.LabelTopologyZone: fmt.Sprintf("zone-%d", i),
		}},
		Spec: corev1.NodeSpec{PodCIDR: fmt.Sprintf("10.%d.0.0/16", 200+i)},
		Status: corev1.NodeStatus{
			Capacity:    room,
			Allocatable: room,
			Addresses:   []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: fmt.Sprintf("192.0.2.%d", i)}},
		},
	}
}
