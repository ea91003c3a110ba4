package main

import (
	"fmt"
	"strings"
	"testing"

	"repoatlas/contracts/capability"
	"repoatlas/shared/plugintest"
)

// BenchmarkScan sets a scan of an unchanged tree beside a first scan of it.
func BenchmarkScan(b *testing.B) {
	files := map[string]string{".gitignore": "*.log\n/tmp/\n"}
	for i := range 5000 {
		files[fmt.Sprintf("p%d/src/d%d/f%d.ts", i/100, i/10, i)] = strings.Repeat("export const token = next(key)\n", 200)
	}
	client, again := start(b, capability.Read, plugintest.Folder(b, files)), standard()
	again.Known = settled(b, client).known()
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			scanWith(b, client, standard())
		}
	})
	b.Run("unchanged", func(b *testing.B) {
		for b.Loop() {
			scanWith(b, client, again)
		}
	})
}
