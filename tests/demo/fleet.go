package main

import "context"

const class = "appserviceclass/standard"

func (t tour) createFleet(ctx context.Context) error {
	heading("A class gives its apps a sidecar")
	if err := t.applyFile(ctx, "tests/demo/fleet.yaml"); err != nil {
		return err
	}
	if err := t.show(ctx, "wait", "appservice/blog-staging", "appservice/blog", "--for=condition=Ready", "--timeout=60s"); err != nil {
		return err
	}
	return t.show(ctx, "appservice", "wait", class, "--timeout=60s")
}

func (t tour) haltFleet(ctx context.Context) error {
	heading("A bad edit of the class halts at the first wave, and never reaches production")
	if err := t.setProxy(ctx, "proxy:typo"); err != nil {
		return err
	}
	if err := t.showOnce(ctx, "Halted", "get", class, "-o=custom-columns=PHASE:.status.phase,MESSAGE:.status.message"); err != nil {
		return err
	}
	return t.showProxies(ctx, "proxy:typo proxy:1")
}

func (t tour) mendFleet(ctx context.Context) error {
	heading("A good edit goes to all the apps, wave by wave")
	if err := t.setProxy(ctx, "proxy:2"); err != nil {
		return err
	}
	if err := t.show(ctx, "appservice", "wait", class, "--timeout=60s"); err != nil {
		return err
	}
	return t.showProxies(ctx, "proxy:2 proxy:2")
}

func (t tour) setProxy(ctx context.Context, image string) error {
	return t.show(ctx, "patch", class, "--type=merge", "-p", `{"spec":{"defaults":{"pod":{"extraContainers":[{"name":"proxy","image":"`+image+`"}]}}}}`)
}

// showProxies lists the fleet's Deployments, once their sidecars have these images.
func (t tour) showProxies(ctx context.Context, images string) error {
	return t.showImages(ctx, "PROXY", 1, images, "blog-staging", "blog")
}
