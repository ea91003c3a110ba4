# Installing and packing. No target here tags, pushes or publishes.

PREFIX ?= $(HOME)/.local
DIST_BIN := dist/.bin

.PHONY: install uninstall dist verify-dist preflight lint-workflows

install: build
	@ci/package/install.sh install "$(BIN)" "$(PREFIX)" "$(DESTDIR)"

uninstall:
	@ci/package/install.sh uninstall "$(BIN)" "$(PREFIX)" "$(DESTDIR)"

# These flags leave no trace of this folder or of Git's state in the binaries. The build id would differ
# from run to run, since it covers the object files of link-time optimisation.
dist:
	@GOFLAGS="-trimpath -buildvcs=false '-ldflags=-s -buildid='" $(MAKE) --no-print-directory build BIN=$(DIST_BIN)
	@GO="$(GO)" ci/package/dist.sh $(DIST_BIN) dist

dist/SHA256SUMS:
	@$(MAKE) --no-print-directory dist

verify-dist: dist/SHA256SUMS
	@$(WITH_PINNED_NODE) ci/package/verify-dist.sh dist

preflight: build-release-preflight
	@$(BIN)/repoatlas-release-preflight --format $(or $(FORMAT),text)

lint-workflows: $(TOOLS)/actionlint
	$(TOOLS)/actionlint .github/workflows/*.yml ci/examples/*.yml
