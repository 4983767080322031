package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"nebula.io/appservice-operator/tests/cluster"
)

const (
	sampleFile  = "deploy/examples/appservice-sample.yaml"
	sampleName  = "appservice-sample"
	sampleImage = "nginx:1.25"

	app        = "appservice/" + sampleName
	deployment = "deployment/" + sampleName

	// {.status.phase} alone could still describe the previous generation.
	phasePath = "-o=jsonpath={.status.observedGeneration}:{.status.phase}"
)

// tour does everything with kubectl, so that a reader can repeat it under `make cluster`.
// Each step checks what it claims, so the demo is a test too.
type tour struct {
	cluster *cluster.Cluster
}

func (t tour) createApp(ctx context.Context) error {
	heading("An AppService becomes a Deployment and a Service")
	if err := t.applyFile(ctx, sampleFile); err != nil {
		return err
	}
	if err := t.show(ctx, "wait", app, "--for=condition=Ready", "--timeout=60s"); err != nil {
		return err
	}
	if err := t.show(ctx, "get", "appservice"); err != nil {
		return err
	}
	return t.show(ctx, "get", "deployment,service,pod", "-l", "app="+sampleName)
}

func (t tour) repairHandEdit(ctx context.Context) error {
	heading("A hand edit is repaired, and an Event says who changed what")
	if err := t.show(ctx, "set", "image", deployment, sampleName+"=nginx:edited"); err != nil {
		return err
	}
	image := []string{"get", deployment, "-o=custom-columns=IMAGE:.spec.template.spec.containers[0].image"}
	events := []string{"get", "events", "--field-selector=reason=DriftRepaired", "-o=custom-columns=REASON:.reason,MESSAGE:.message"}
	if err := t.showOnce(ctx, sampleImage, image...); err != nil {
		return err
	}
	return t.showOnce(ctx, "kubectl-set", events...)
}

func (t tour) explainBadImage(ctx context.Context) error {
	heading("A bad image is explained, while the old pods keep serving")
	if err := t.show(ctx, "patch", app, "--type=merge", "-p", `{"spec":{"image":"nginx:typo"}}`); err != nil {
		return err
	}
	if err := t.showOnce(ctx, "ImagePullBackOff", "get", "appservice", "-o", "wide"); err != nil {
		return err
	}

	heading("With the image corrected, the app is Ready again")
	if err := t.show(ctx, "apply", "-f", sampleFile); err != nil {
		return err
	}
	if _, err := t.await(ctx, "3:Ready", "get", app, phasePath); err != nil {
		return err
	}
	return t.show(ctx, "get", "appservice")
}

// applyFile prints a manifest, and applies it.
func (t tour) applyFile(ctx context.Context, file string) error {
	manifest, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	fmt.Printf("$ cat %s\n%s", file, manifest)
	return t.show(ctx, "apply", "-f", file)
}

// show runs kubectl, and prints the command and its output.
func (t tour) show(ctx context.Context, args ...string) error {
	output, err := t.cluster.Kubectl(ctx, "", args...)
	if err == nil {
		printCommand(args, output)
	}
	return err
}

// showOnce is show, once the output contains want.
func (t tour) showOnce(ctx context.Context, want string, args ...string) error {
	output, err := t.await(ctx, want, args...)
	if err == nil {
		printCommand(args, output)
	}
	return err
}

// showImages lists Deployments with a column for one container's image, once those images are as wanted.
func (t tour) showImages(ctx context.Context, column string, container int, want string, deployments ...string) error {
	path := fmt.Sprintf(".spec.template.spec.containers[%d].image", container)
	get := func(output string) []string {
		return slices.Concat([]string{"get", "deployment"}, deployments, []string{output})
	}
	if _, err := t.await(ctx, want, get("-o=jsonpath={.items[*]"+path+"}")...); err != nil {
		return err
	}
	return t.show(ctx, get("-o=custom-columns=NAME:.metadata.name,READY:.status.readyReplicas,"+column+":"+path)...)
}

// await repeats a kubectl command until its output contains want.
func (t tour) await(ctx context.Context, want string, args ...string) (string, error) {
	var output string
	err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		var err error
		output, err = t.cluster.Kubectl(ctx, "", args...) // not cut short by the deadline: its output is the evidence
		return strings.Contains(output, want), err
	})
	if err != nil {
		return "", fmt.Errorf("wait for %q from kubectl %s: %w\n%s", want, strings.Join(args, " "), err, output)
	}
	return output, nil
}

func printCommand(args []string, output string) {
	fmt.Print("\n$ kubectl")
	for _, arg := range args {
		if strings.ContainsAny(arg, `{["`) {
			arg = "'" + arg + "'"
		}
		fmt.Print(" ", arg)
	}
	fmt.Print("\n", output)
}
