# Tests against the real DeepSeek Harness. They fetch what they need, so `make test` stays free of it.

.PHONY: test-harness smoke-harness

test-harness: build $(PINNED_NODE) supervisor/harness/node_modules
	cd supervisor/harness && $(WITH_PINNED_NODE) node --test --test-timeout=600000 'test/*.test.js'

smoke-harness: build $(PINNED_NODE)
	cd supervisor/harness/smoke && $(WITH_PINNED_NODE) pnpm install --frozen-lockfile --ignore-scripts --reporter=silent
	cd supervisor/harness/smoke && $(WITH_PINNED_NODE) node --test smoke.test.js
