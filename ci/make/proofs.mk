.PHONY: typecheck-driver

typecheck: typecheck-driver

typecheck-driver: supervisor/harness/node_modules
	supervisor/harness/node_modules/.bin/tsc -p plugins/verifier/internal/model/javascript
