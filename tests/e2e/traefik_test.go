//go:build e2e

package e2e

import (
	"context"
	"fmt"

	"nebula.io/appservice-operator/tests/kit"
)

// traefikAddress is on the node's own address, which only the sandbox can reach.
const traefikAddress = "10.200.0.1:8000"

// Traefik serves Ingresses of the class traefik, and HTTPRoutes of the Gateway gateways/public.
const traefikObjects = `
{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: traefik}, spec: {controller: traefik.io/ingress-controller}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: GatewayClass, metadata: {name: traefik}, spec: {controllerName: traefik.io/gateway-controller}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: gateways}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: public, namespace: gateways}
spec:
  gatewayClassName: traefik
  listeners: [{name: web, protocol: HTTP, port: 8000, allowedRoutes: {namespaces: {from: All}}}]
`

func startTraefik(ctx context.Context) error {
	// Traefik watches every standard kind, and serves no route until all of them exist.
	crds, err := kit.ModuleFile(ctx, "sigs.k8s.io/gateway-api", "config/crd/standard")
	if err != nil {
		return err
	}
	if _, err := env.Kubectl(ctx, "", "apply", "--server-side", "-f", crds); err != nil {
		return err
	}
	if _, err := env.Kubectl(ctx, "", "wait", "--for=condition=Established", "crd", "--all"); err != nil {
		return err
	}
	if _, err := env.Kubectl(ctx, "---"+traefikObjects, "apply", "-f", "-"); err != nil {
		return err
	}
	err = env.StartBeside("traefik", "--entrypoints.web.address="+traefikAddress, "--providers.kubernetesingress", "--providers.kubernetesgateway",
		"--global.checknewversion=false", "--global.sendanonymoususage=false", "--log.level=INFO", "--log.nocolor")
	if err != nil {
		return err
	}
	_, err = env.Kubectl(ctx, "", "wait", "--for=condition=Programmed", "gateway/public", "--namespace", "gateways", "--timeout", kit.Patience.String())
	if err != nil {
		return fmt.Errorf("wait for Traefik (see traefik.log): %w", err)
	}
	return nil
}

// ingressFor is the part of a spec that has Traefik serve a host through an Ingress.
func ingressFor(host string) string {
	return fmt.Sprintf("ingress: {className: traefik, hosts: [%s]}", host)
}

// routeFor is ingressFor with an HTTPRoute.
func routeFor(host string) string {
	return fmt.Sprintf("route: {parentRefs: [{name: public, namespace: gateways}], hostnames: [%s]}", host)
}
