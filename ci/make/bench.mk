# make bench DIRS="a b" BENCH_FLAGS="-runs 3 -scale". tools/README.md has the flags and the method.

DIRS ?= .

.PHONY: bench

bench: build
	@CGO_ENABLED=1 $(GO) build -o "$(TOOLS)/bench" ./tools/bench
	@"$(TOOLS)/bench" -repoatlas $(BIN)/repoatlas $(BENCH_FLAGS) $(DIRS)
