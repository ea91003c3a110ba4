//go:build linux && cgo

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const scaleFactor = 10

// A scaleResult compares two repositories that are made of copies of one folder.
type scaleResult struct {
	smallFiles   int
	small, large samples
}

// measureScale grows the smaller repository too, if ten copies would not reach the least number of files.
func (b *bench) measureScale(ctx context.Context, dir string, listed listing) (r scaleResult, err error) {
	perStep := scaleFactor * len(listed.files)
	copies := (b.scaleFiles + perStep - 1) / perStep
	small, large := filepath.Join(b.scratch, "small"), filepath.Join(b.scratch, "large")
	defer os.RemoveAll(small)
	defer os.RemoveAll(large)
	if err := errors.Join(multiply(dir, listed.files, small, copies), multiply(dir, listed.files, large, scaleFactor*copies)); err != nil {
		return r, err
	}
	syscall.Sync()

	few, errSmall := b.list(ctx, small)
	many, errLarge := b.list(ctx, large)
	if err := errors.Join(errSmall, errLarge); err != nil {
		return r, err
	}
	if len(many.parsed) != scaleFactor*len(few.parsed) {
		return r, fmt.Errorf("%d files were parsed in the smaller repository, but %d in the larger", len(few.parsed), len(many.parsed))
	}
	r.smallFiles = len(few.files)
	for range b.runs {
		if err := errors.Join(r.small.add(b.analyze(ctx, small)), r.large.add(b.analyze(ctx, large))); err != nil {
			return r, err
		}
	}
	return r, nil
}

// multiply ends each copy of a file with another number of spaces. That changes its hash in any
// format, and its meaning in none.
func multiply(dir string, files []string, into string, copies int) error {
	for _, file := range files {
		text, err := os.ReadFile(filepath.Join(dir, file))
		if err != nil {
			continue // the analysis could not read it either
		}
		for i := range copies {
			target := filepath.Join(into, fmt.Sprintf("part%03d", i), file)
			if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
				return err
			}
			if err := os.WriteFile(target, slices.Concat(text, []byte("\n"+strings.Repeat(" ", i)+"\n")), 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}
