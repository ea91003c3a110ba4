# The checks that CI adds to `make test`.

# The revision whose protocols must keep working.
RELEASED ?= origin/main

.PHONY: lint typecheck check-generated check-contracts check-modules check-platforms test-race test-mcp-client

lint: $(TOOLS)/golangci-lint tools/lint/node_modules $(PINNED_NODE)
	for module in $(MODULES); do (cd $$module && "$(TOOLS)/golangci-lint" run ./...) || exit; done
	$(WITH_PINNED_NODE) tools/lint/node_modules/.bin/eslint --config tools/lint/eslint.config.js .

typecheck: supervisor/harness/node_modules
	supervisor/harness/node_modules/.bin/tsc --checkJs -p supervisor/harness
	supervisor/harness/node_modules/.bin/tsc --checkJs -p ci/package
	supervisor/harness/node_modules/.bin/tsc --checkJs -p supervisor/internal/render/page

check-generated: generate
	@test -z "$$(git status --porcelain -- contracts/gen contracts/proto)" || { echo "generated code has drifted: run make generate and commit"; exit 1; }

check-contracts: $(TOOLS)/buf
	@ci/check-contracts.sh "$(TOOLS)/buf" "$(RELEASED)"

check-modules: build
	for module in $(MODULES); do (cd $$module && export GOWORK=off && $(GO) mod tidy -diff && $(GO_TEST) ./...) || exit; done

check-platforms:
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 $(GO) build -o /dev/null ./supervisor/cmd/repoatlas
	CGO_ENABLED=0 GOOS=linux GOARCH=arm64 $(GO) build -o /dev/null ./shared/cmd/repoatlas-confine

# The binaries that the tests start are race builds too, and end at the first race.
test-race:
	$(GO) build -race -o "$(TOOLS)/race/" ./supervisor/cmd/repoatlas ./shared/cmd/repoatlas-confine
	for plugin in $(PLUGINS); do $(GO) build -race -o "$(TOOLS)/race/repoatlas-$$plugin" ./plugins/$$plugin || exit; done
	GORACE=halt_on_error=1 REPOATLAS_TEST_BIN="$(TOOLS)/race" $(GO) test -count=1 -timeout 30m -race $(PACKAGES)

test-mcp-client: build tools/mcpclient/node_modules
	cd tools/mcpclient && node --test client.test.js
