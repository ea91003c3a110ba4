# Tests in headless Chromium, which must be on PATH. A build tag keeps them out of `make test`.

.PHONY: test-browser

tools/browser/node_modules: tools/browser/package-lock.json
	cd $(@D) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error && touch node_modules

test-browser: build-supervisor build-confine build-reader build-ast tools/browser/node_modules
	REPOATLAS_TEST_BIN="$(CURDIR)/bin" $(GO) test -count=1 -tags browser ./tools/browser
