// Command demo shows the operator at work on a local cluster. It is `make demo`, and with -keep, `make cluster`.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"nebula.io/appservice-operator/tests/cluster"
)

func main() {
	keep := flag.Bool("keep", false, "skip the tour, and keep the cluster running until Ctrl-C")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	err := run(ctx, *keep)
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, keep bool) (err error) {
	// The sample's path is then the one that a reader would type.
	if err := os.Chdir(cluster.Root()); err != nil {
		return err
	}
	heading("Getting the programs (the first run builds them, which takes minutes; later runs reuse them)")
	if err := cluster.Prepare(ctx); err != nil {
		return err
	}
	if _, err := cluster.PluginBinary(ctx); err != nil {
		return err
	}

	heading("Starting a local cluster")
	fmt.Println("etcd, the API server, the controller manager and the scheduler are real.")
	fmt.Println("The nodes are simulated: pods get a status, but no container runs.")
	c, err := cluster.Start(ctx, cluster.Options{})
	if err != nil {
		return err
	}
	defer func() {
		heading("Stopping the cluster and removing its files")
		err = errors.Join(err, c.Stop())
	}()

	heading("Installing deploy/chart with Helm, and running the operator as the chart's ServiceAccount")
	if err := c.InstallChart(ctx, "--set", "generatedSecrets.enabled=true"); err != nil {
		return err
	}
	operator, err := c.StartOperator(ctx, cluster.OperatorOptions{})
	if err != nil {
		return err
	}

	// kubectl finds the plugin on PATH.
	bin := filepath.Join(c.Dir, "bin")
	if err := cluster.LinkTools(ctx, bin); err != nil {
		return err
	}
	if err := os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH")); err != nil {
		return err
	}

	t := tour{cluster: c}
	steps := []func(context.Context) error{
		t.createApp, t.showOwners, t.repairHandEdit, t.explainBadImage,
		t.createShop, t.release, t.undoRelease,
		t.createFleet, t.haltFleet, t.mendFleet,
	}
	if keep {
		steps = []func(context.Context) error{t.createApp, func(ctx context.Context) error { return hold(ctx, c, operator, bin) }}
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return fmt.Errorf("%w\nThe operator's log:\n%s", err, operator.Logs())
		}
	}
	return operator.Stop()
}

// hold gives the cluster volumes for the reader's claims, says how to use it, and waits for Ctrl-C.
func hold(ctx context.Context, c *cluster.Cluster, operator *cluster.Operator, bin string) error {
	if err := c.ProvideVolumes(ctx, 20, "/simulated"); err != nil {
		return err
	}
	heading("The cluster runs until Ctrl-C. In another terminal:")
	fmt.Printf("export KUBECONFIG=%q\nexport PATH=\"%s:$PATH\"  # kubectl, its appservice plugin, and helm\nkubectl get appservice\n", c.Kubeconfig, bin)
	fmt.Printf("\nThe operator's log is %s\n", operator.LogPath())
	<-ctx.Done()
	return nil
}

func heading(text string) {
	fmt.Printf("\n== %s\n", text)
}
