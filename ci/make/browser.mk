# Tests in headless Chromium, which must be on PATH. A build tag keeps them out of `make test`.

.PHONY: test-browser

test-browser: build-supervisor build-confine build-reader build-ast tools/browser/node_modules
	$(GO_TEST) -tags browser ./tools/browser
