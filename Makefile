SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DEFAULT_GOAL := help
# The suites are timed against a machine that they have to themselves.
.NOTPARALLEL:
.PHONY: help check test test-integration test-e2e test-host test-long conformance demo bench generate release image

JEST := npm run --silent jest --
# npm writes this file last, so it stands for a finished install.
MODULES := node_modules/.package-lock.json
CONTAINER_TOOL ?= docker

# Runs a command in a new lab, and takes the lab down however the command ends. The exit status is the command's.
define in_own_lab
@export CAPN_LAB=$@-$$$$; \
trap 'status=$$?; hack/lab down || true; exit $$status' EXIT; \
trap 'exit 130' INT; trap 'exit 143' TERM HUP; \
hack/lab up $(2); \
hack/lab exec -- $(1)
endef

need_image = $(or $(IMAGE),$(error Name the image, as in: make $@ IMAGE=example.com/capn:v0.1.0))

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-17s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

check: $(MODULES) ## Lint, types and unit tests; needs no cluster and no root
	npm run --silent lint
	@if [[ $$(uname -s) == Linux ]] && command -v micromamba >/dev/null; then \
	  hack/lab shellcheck; hack/lab actionlint; hack/lab promtool; \
	else echo "Skipped ShellCheck, actionlint and promtool: they need Linux and micromamba."; fi
	npm run --silent types
	npm test --silent

test: check ## All of check, test-integration and test-e2e
	@hack/test integration e2e

test-integration: $(MODULES) ## Tests on real API servers; needs no root
	@hack/test integration

test-e2e: $(MODULES) ## The tests that need running containers, in a lab of their own
	@hack/test e2e

test-host: $(MODULES) ## The end-to-end tests that suit any host, on the one that KUBECONFIG=... names
	@: $(or $(KUBECONFIG),$(error Name the host, as in: make $@ KUBECONFIG=~/.kube/test))
	KUBECONFIG=$(KUBECONFIG) CAPN_SITE=any $(JEST) --selectProjects=host --runInBand

test-long: $(MODULES) ## Soaks, drills with two labs and other versions, in a lab of their own
	$(call in_own_lab,$(JEST) --selectProjects=long --runInBand,--nodes 3 $(LAB))

conformance: $(MODULES) ## Kubernetes' own suite, in a lab of its own; FOCUS=... picks specs
	$(call in_own_lab,hack/conformance,--nodes 3 $(LAB))

demo: ## Start the lab and make a tenant with two workers, an add-on and a web page
	@hack/demo

bench: $(MODULES) ## Measure, in a lab of its own; ONLY=start picks rows, ROUNDS=5 repeats them
	$(call in_own_lab,npm run --silent bench -- $(if $(ONLY),--only=$(ONLY)) $(if $(ROUNDS),--rounds=$(ROUNDS)))

generate: $(MODULES) ## Write config/crd, the generated parts of config/rbac and templates, and docs/reference/api.md
	npm run --silent generate

release: $(MODULES) ## Write a clusterctl repository and an SBOM for IMAGE=... to out/
	npm run --silent release -- --image=$(need_image)

image: ## Build IMAGE=... with docker, or with CONTAINER_TOOL=podman
	$(CONTAINER_TOOL) build --tag $(need_image) .

$(MODULES): package-lock.json
	npm ci
	@touch $@
