# Tests against the real DeepSeek Harness. They fetch their own Node.js, so `make test` stays free of it.

HARNESS := supervisor/harness
HARNESS_NODE := tools/pins/node/node_modules
WITH_HARNESS_NODE := PATH="$(CURDIR)/$(HARNESS_NODE)/.bin:$$PATH"

.PHONY: test-harness smoke-harness

$(HARNESS_NODE): tools/pins/node/package-lock.json
	cd $(@D) && npm ci --no-audit --no-fund --loglevel=error && touch node_modules

$(HARNESS)/node_modules: $(HARNESS)/package-lock.json
	cd $(@D) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error && touch node_modules

test-harness: build $(HARNESS_NODE) $(HARNESS)/node_modules
	cd $(HARNESS) && $(WITH_HARNESS_NODE) node --test --test-timeout=300000 'test/*.test.js'

smoke-harness: build $(HARNESS_NODE)
	cd $(HARNESS)/smoke && $(WITH_HARNESS_NODE) pnpm install --frozen-lockfile --ignore-scripts --reporter=silent
	cd $(HARNESS)/smoke && $(WITH_HARNESS_NODE) node --test smoke.test.js
