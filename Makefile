# Builds, runs and tests every module. .github/CONTRIBUTING.md lists the targets.

GO ?= go
DIR ?= .
BIN := bin
PLUGINS := reader ast git-lifecycle verifier release-preflight
MODULES := contracts shared $(addprefix plugins/,$(PLUGINS)) supervisor tools
PACKAGES := $(addsuffix /...,$(addprefix ./,$(MODULES)))
TOOLS := $(CURDIR)/.tools
GO_TEST := REPOATLAS_TEST_BIN="$(CURDIR)/bin" $(GO) test -count=1 -timeout 30m
# Harness and ESLint need a newer Node.js than a machine may have.
PINNED_NODE := tools/pins/node/node_modules
WITH_PINNED_NODE := PATH="$(CURDIR)/$(PINNED_NODE)/.bin:$$PATH"

.PHONY: build run test generate clean $(addprefix build-,supervisor confine $(PLUGINS))

build: $(addprefix build-,supervisor confine $(PLUGINS))

# Only the AST plugin needs cgo. The rest are static, so their grants hold no system library.
build-supervisor:
	@CGO_ENABLED=0 $(GO) build -o $(BIN)/repoatlas ./supervisor/cmd/repoatlas

build-confine:
	@CGO_ENABLED=0 $(GO) build -o $(BIN)/repoatlas-confine ./shared/cmd/repoatlas-confine

$(addprefix build-,$(filter-out ast,$(PLUGINS))): build-%:
	@CGO_ENABLED=0 $(GO) build -o $(BIN)/repoatlas-$* ./plugins/$*

build-ast:
	@flags="$$(GO="$(GO)" ci/parser-flags.sh)" && CGO_ENABLED=1 CGO_CFLAGS="$${CGO_CFLAGS-$$flags}" CGO_LDFLAGS="$${CGO_LDFLAGS-$$flags}" \
		$(GO) build -o $(BIN)/repoatlas-ast ./plugins/ast

run: build
	@bin/repoatlas analyze "$(patsubst ~/%,$(HOME)/%,$(DIR))"

test: build
	$(GO_TEST) $(PACKAGES)

$(TOOLS)/%: tools/pins/%/go.mod
	cd tools/pins/$* && GOWORK=off $(GO) build -o "$(TOOLS)/" tool && touch "$@"

# Only the node package may run an install script: that is how it fetches its binary.
%/node_modules: %/package-lock.json
	cd $* && npm ci $(if $(filter $(PINNED_NODE),$@),,--ignore-scripts) --no-audit --no-fund --loglevel=error && touch node_modules

generate: $(TOOLS)/buf $(TOOLS)/protoc-gen-go
	cd contracts && export PATH="$(TOOLS):$$PATH" && buf format -w && buf lint && buf generate

clean:
	rm -rf bin dist .tools

-include ci/make/*.mk
