.DEFAULT_GOAL := help

# Static binaries, no C compiler needed, and one set of compiled packages for every target.
export CGO_ENABLED := 0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
NAMESPACE ?= appservice-system
KUBECTL ?= kubectl
HELM ?= helm
TEST_TIMEOUT ?= 20m
PLATFORMS ?= linux/amd64,linux/arm64
DOCKER ?= docker
PLUGIN_PLATFORMS ?= linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64
# Where the files of a release will be, for its krew manifest.
DOWNLOAD_URL ?= file://$(CURDIR)/bin/dist
GOLANGCI_LINT_VERSION := v2.12.2
ACTIONLINT ?= $(shell command -v actionlint || echo go run github.com/rhysd/actionlint/cmd/actionlint@v1.7.12)

RELEASE := appservice-operator
CRD := appservices.app.nebula.io
CLASS_CRD := appserviceclasses.app.nebula.io
CRD_POLICY := validatingadmissionpolicybinding,validatingadmissionpolicy appservice-operator-protect-crds.appservice-system
RELEASED_COMMIT := $(lastword $(shell cat tests/compat/released-commits))

# The tag follows the last colon, unless that colon comes before a registry's port.
IMG_TAG = $(word 2,$(subst :, ,$(notdir $(IMG))))
IMG_REPOSITORY = $(patsubst %:$(IMG_TAG),%,$(IMG))
NEED_IMG = $(if $(IMG_TAG),,$(error Name the operator's image: make $@ IMG=registry/repository:tag))

# Some builds of golangci-lint report no version, but only v2 has formatters.
PINNED_GOLANGCI_LINT := bin/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
GOLANGCI_LINT ?= $(shell golangci-lint --help 2>/dev/null | grep -q formatters && echo golangci-lint || echo $(PINNED_GOLANGCI_LINT))

.PHONY: help demo cluster generate manifests build lint apidiff test test-unit test-cluster faults bench e2e e2e-images ecosystem image image-push docker-build docker-push release install uninstall run deploy undeploy

help: ## List the targets
	@awk -F ':.*## ' '/^##@ / { printf "\n%s\n", substr($$0, 5) } /^[a-z0-9-]+:.*## / { printf "  %-13s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

##@ Try it, on a local cluster (needs only Go; CLUSTER_BIN=folder takes prebuilt programs)

demo: ## Show the operator at work, check each step, then clean up
	@go build -o bin/demo ./tests/demo
	@bin/demo

cluster: ## Keep a cluster, the operator and the sample running until Ctrl-C
	@go build -o bin/demo ./tests/demo
	@bin/demo -keep

##@ Develop

generate: ## Generate deep copies and apply configurations
	go tool controller-gen object applyconfiguration paths=./apis/...

manifests: ## Generate the CRD, RBAC rules, install.yaml, the OLM bundle, the Kustomize component, the JSON Schema and docs/api.md (needs Helm)
	go run ./deploy/generate

build: ## Build bin/appservice-operator
	go build -ldflags "-X main.version=$(VERSION)" -o bin/appservice-operator ./cmd/appservice-operator

lint: ## Run golangci-lint, and actionlint on the workflows
	@test "$(GOLANGCI_LINT)" != $(PINNED_GOLANGCI_LINT) || $(MAKE) --no-print-directory $(PINNED_GOLANGCI_LINT)
	$(GOLANGCI_LINT) run
	$(ACTIONLINT) .github/workflows/*.yaml

$(PINNED_GOLANGCI_LINT):
	GOBIN="$(abspath $(@D))" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

apidiff: ## Check that apis and applyconfig are compatible with the last release (needs git history)
	tests/compat/apidiff.sh $(RELEASED_COMMIT) apis applyconfig

# -count=1, as Go's test cache does not see the operator binary or the chart.
GO_TEST = go test -p 1 -count=1 -timeout $(TEST_TIMEOUT) $(TEST_FLAGS)
# The packages whose tests have the harness, and so may start a cluster. With -p 1 they take turns.
HARNESS_PACKAGES = $(shell go list -f '{{.ImportPath}} {{.TestImports}} {{.XTestImports}}' ./... | awk '/\/tests\/(cluster|kit)/ { print $$1 }')

# The tests on clusters often wait, and the others use the cores meanwhile.
test: ## Run all tests but those of e2e and ecosystem, on local clusters (TEST_FLAGS="-run Name -v")
	go run ./tests/cluster/prepare
	@$(MAKE) --no-print-directory --keep-going --jobs 2 test-cluster test-unit

test-unit: ## Run only the tests that need no cluster
	@nice $(GO_TEST) $(filter-out $(HARNESS_PACKAGES),$(shell go list ./...))

test-cluster:
	@for tool in prometheus promtool; do test -x "$(CLUSTER_BIN)/$$tool" || command -v $$tool >/dev/null || echo "Skipping the tests that need $$tool: it is in neither CLUSTER_BIN nor PATH."; done
	@$(GO_TEST) $(HARNESS_PACKAGES)

faults: ## Run every fault case, of which `make test` runs a seeded share (SEED=2 for other random ones; RACE=false without a C compiler)
	go run ./tests/cluster/prepare
	cd tests/faults && go test -timeout 60m $(TEST_FLAGS) -args -all -seed $(or $(SEED),1) -race-operator=$(or $(RACE),true)

bench: ## Measure speed, memory and requests (APPS=10000 RUNS=3 PARTS=release,pods OPERATOR=another/binary)
	go run ./tests/cluster/prepare
	go run ./tests/bench -apps $(or $(APPS),0) -runs $(or $(RUNS),1) $(if $(PARTS),-parts $(PARTS)) $(if $(OPERATOR),-operator $(OPERATOR)) -- $(ARGS)

# go test compiles here, where there is a network, and -exec runs the result in the node's sandbox.
e2e: e2e-images ## Test the image, the chart and a release on a node that runs real containers (root; TEST_FLAGS="-run Name")
	@rm -rf bin/e2e/logs
	REAL_NODE_LOGS="$(CURDIR)/bin/e2e/logs" go test -tags e2e -exec "'$(CURDIR)/tests/e2e/real-node.sh'" \
		-v -count=1 -timeout $(TEST_TIMEOUT) $(TEST_FLAGS) ./tests/e2e

e2e-images:
	@tests/e2e/real-node.sh --check
	go run ./tests/e2e/prepare

ecosystem: ## Test beside the real Flux, KEDA, VerticalPodAutoscaler, prometheus-operator and cert-manager (TEST_FLAGS="-run Name")
	go run ./tests/ecosystem/prepare
	go test -tags ecosystem -v -count=1 -timeout $(TEST_TIMEOUT) $(TEST_FLAGS) ./tests/ecosystem

##@ Ship

IMAGE = go run ./deploy/image -version $(VERSION) -platforms $(PLATFORMS)

image: ## Write the image to bin/appservice-operator.tar, with no Docker (PLATFORMS=linux/amd64)
	$(IMAGE) -name $(or $(IMG),localhost/appservice-operator:$(VERSION)) -out bin/appservice-operator.tar

image-push: ## Build the image and push it, with no Docker, to IMG=registry/repository:tag
	$(NEED_IMG)
	$(IMAGE) -name $(IMG) -push

docker-build: ## Build IMG from deploy/Dockerfile (DOCKER=buildah or podman)
	$(NEED_IMG)
	$(DOCKER) build --file deploy/Dockerfile --build-arg VERSION=$(VERSION) --tag $(IMG) $(DOCKER_FLAGS) .

docker-push: ## Push the image that docker-build made
	$(NEED_IMG)
	$(DOCKER) push $(IMG)

comma := ,
RELEASE_IMAGE = $(REGISTRY:%/=%)/appservice-operator
RELEASE_CHARTS = oci://$(REGISTRY:%/=%)/charts
CHART_VERSION = $(VERSION:v%=%)

# The chart is pushed last: a version is released once it has one, and until then the command can be run again.
# The image's platforms hold the same modules, so one SBOM serves for all.
release: ## Push the image and the chart, and write the release's files to bin/dist (VERSION=v0.1.0 REGISTRY=host/path)
	$(if $(and $(REGISTRY),$(VERSION),$(filter-out file,$(origin VERSION))),,$(error Name the release: make release VERSION=v0.1.0 REGISTRY=registry.example.com/platform))
	@for tool in $(HELM) goreleaser syft; do command -v $$tool >/dev/null || { echo "make release needs $$tool in PATH." >&2; exit 1; }; done
	@if $(HELM) show chart '$(RELEASE_CHARTS)/appservice-operator' --version '$(CHART_VERSION)' $(HELM_FLAGS) >/dev/null 2>&1; then \
		echo "$(VERSION) is already released, and clusters may run it. Choose a new VERSION." >&2; exit 1; \
	fi
	@rm -rf bin/dist
	CLUSTER_BIN="$$(dirname "$$(command -v $(HELM))")" go run ./deploy/dist -version '$(VERSION)' -repository '$(RELEASE_IMAGE)'
	$(IMAGE) -name $(RELEASE_IMAGE):$(VERSION) -push
	SYFT_CHECK_FOR_APP_UPDATE=false syft registry:$(RELEASE_IMAGE):$(VERSION) --platform $(firstword $(subst $(comma), ,$(PLATFORMS))) \
		--output spdx-json=bin/dist/appservice-operator_$(CHART_VERSION).sbom.json
	VERSION=$(VERSION) PLUGIN_PLATFORMS=$(PLUGIN_PLATFORMS) DOWNLOAD_URL='$(DOWNLOAD_URL)' goreleaser release --snapshot --clean --timeout 2h
	cd bin/goreleaser && cp checksums.txt krew/appservice.yaml kubectl-appservice_* ../dist
	$(HELM) push bin/dist/appservice-operator-$(CHART_VERSION).tgz $(RELEASE_CHARTS) $(HELM_FLAGS)

##@ Use the cluster of your current kubeconfig

# --force-conflicts lets it replace CRDs that `make deploy` installed.
install: ## Install the CRDs alone, for `make run`
	$(KUBECTL) apply --server-side --force-conflicts -f deploy/chart/files/crd.yaml -f deploy/chart/files/class-crd.yaml

# The last step removes install.yaml's policy for the CRDs, which a finalizer keeps until then.
uninstall: ## Delete the CRDs; refuses while any AppService exists
	@set -e; \
	crd=$$($(KUBECTL) get crd $(CRD) --ignore-not-found -o name); \
	apps=$$(test -z "$$crd" || $(KUBECTL) get $(CRD) --all-namespaces -o jsonpath='{range .items[*]}  {.metadata.namespace}/{.metadata.name}{"\n"}{end}'); \
	if [ -n "$$apps" ]; then \
		printf 'Deleting the CRD would delete these apps. Delete them yourself first:\n%s\n' "$$apps" >&2; exit 1; \
	fi; \
	crds=$$($(KUBECTL) get crd $(CRD) $(CLASS_CRD) --ignore-not-found -o name); \
	if [ -z "$$crds" ]; then echo "The CRDs are not installed."; else \
		$(KUBECTL) annotate --overwrite $$crds app.nebula.io/allow-deletion=true; \
		$(KUBECTL) delete $$crds; \
	fi; \
	policy=$$($(KUBECTL) get $(CRD_POLICY) --ignore-not-found -o name); \
	if [ -n "$$policy" ]; then \
		$(KUBECTL) patch $(CRD_POLICY) --type=merge -p '{"metadata": {"finalizers": null}}'; \
		$(KUBECTL) delete $(CRD_POLICY) --ignore-not-found; \
	fi

run: build ## Run the operator on this machine (ARGS="--apply-cache=false")
	bin/appservice-operator $(ARGS)

# --take-ownership lets the release adopt a CRD that `make install` applied.
deploy: ## Install or upgrade the chart, with IMG=repository:tag
	$(if $(IMG_TAG),,$(error Name the operator's image: make deploy IMG=repository:tag))
	$(HELM) upgrade --install $(RELEASE) deploy/chart --namespace $(NAMESPACE) --create-namespace --take-ownership \
		--set-string image.repository=$(IMG_REPOSITORY),image.tag=$(IMG_TAG) $(HELM_FLAGS)

undeploy: ## Uninstall the chart; the CRD and the apps stay
	$(HELM) uninstall $(RELEASE) --namespace $(NAMESPACE) --ignore-not-found
