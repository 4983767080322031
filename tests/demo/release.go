package main

import "context"

const shopFile = "tests/demo/shop.yaml"

func (t tour) createShop(ctx context.Context) error {
	heading("An app with a web process, a worker and a migration")
	if err := t.applyFile(ctx, shopFile); err != nil {
		return err
	}
	if err := t.show(ctx, "wait", "appservice/shop", "--for=condition=Ready", "--timeout=60s"); err != nil {
		return err
	}
	return t.showProcesses(ctx, "shop:1.4")
}

func (t tour) release(ctx context.Context) error {
	heading("A release: the migration runs first, then both processes get the new image")
	if err := t.show(ctx, "patch", "appservice/shop", "--type=merge", "-p", `{"spec":{"image":"shop:1.5"}}`); err != nil {
		return err
	}
	if err := t.show(ctx, "appservice", "wait", "shop", "--timeout=60s"); err != nil {
		return err
	}
	return t.showProcesses(ctx, "shop:1.5")
}

func (t tour) undoRelease(ctx context.Context) error {
	heading("One command undoes it for both processes, and leaves the spec as it is")
	if err := t.show(ctx, "appservice", "rollback", "shop", "--timeout=60s"); err != nil {
		return err
	}
	if err := t.showProcesses(ctx, "shop:1.4"); err != nil {
		return err
	}
	if _, err := t.await(ctx, "shop:1.5", "get", "appservice/shop", "-o=jsonpath={.spec.image}"); err != nil {
		return err
	}
	return t.showOnce(ctx, "RolledBack", "appservice", "history", "shop")
}

// showProcesses lists the shop's Deployments, once both run image.
func (t tour) showProcesses(ctx context.Context, image string) error {
	return t.showImages(ctx, "IMAGE", 0, image+" "+image, "shop", "shop-worker")
}
