# make bench-references DIR=../hono REFERENCES_FLAGS="-name compose". tools/README.md has the method.

.PHONY: bench-references typecheck-references

bench-references: build-supervisor build-confine build-reader build-ast tools/references/node_modules
	@$(GO) run ./tools/references -repoatlas $(BIN)/repoatlas $(REFERENCES_FLAGS) "$(DIR)"

typecheck: typecheck-references

typecheck-references: tools/references/node_modules
	tools/references/node_modules/.bin/tsc -p tools/references
