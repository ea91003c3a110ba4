//go:build linux && cgo

// Command bench measures RepoAtlas against a bare parse of the same files, and against a peer if
// one is installed. Every figure that it judges is a ratio taken within one run.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

type options struct {
	repoatlas, peer           string
	runs, queries, scaleFiles int
	scale                     bool
}

// A bench keeps everything that it writes in scratch.
type bench struct {
	options
	scratch string
	log     io.Writer
}

// A result has the samples of one folder. What was not measured is empty.
type result struct {
	dir               string
	files, parsed     int
	ours, floor, peer samples
	live              liveResult
	scale             scaleResult
}

func main() {
	var o options
	flag.StringVar(&o.repoatlas, "repoatlas", "bin/repoatlas", "the supervisor to measure")
	flag.StringVar(&o.peer, "peer", "", "the peer's `codegraph` command, or none (default: from PATH, if it is there)")
	flag.IntVar(&o.runs, "runs", 5, "how often to repeat each measurement")
	flag.IntVar(&o.queries, "queries", 400, "how many queries to time")
	flag.BoolVar(&o.scale, "scale", false, "also measure a repository ten times the size")
	flag.IntVar(&o.scaleFiles, "scale-files", 50_000, "the least number of files in that repository")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, flag.Args(), os.Stdout, os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
}

func run(ctx context.Context, o options, dirs []string, out, log io.Writer) (err error) {
	if len(dirs) == 0 || min(o.runs, o.queries, o.scaleFiles) < 1 {
		return errors.New("name at least one folder, and give every count as 1 or more; see -help")
	}
	for i, dir := range dirs {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return fmt.Errorf("%s is not a folder", dir)
		}
		if dirs[i], err = filepath.Abs(dir); err != nil {
			return err
		}
	}
	// Orphans then come to us, so that no process escapes the count.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return err
	}
	b := &bench{options: o, log: log}
	if b.repoatlas, err = filepath.Abs(o.repoatlas); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "repoatlas-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if err := os.WriteFile(b.configFile(), []byte(roomyBudgets), 0o600); err != nil {
		return err
	}
	peer, err := b.findPeer(ctx)
	if err != nil {
		return err
	}

	printSetting(out, o, peer)
	var results []result
	for _, dir := range dirs {
		r, err := b.measureFolder(ctx, dir)
		if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		printFigures(out, r)
		results = append(results, r)
	}
	printRatios(out, results)
	return nil
}

func (b *bench) measureFolder(ctx context.Context, dir string) (r result, err error) {
	b.progress(dir, "listing") // this also warms the page cache
	listed, err := b.list(ctx, dir)
	if err != nil {
		return r, err
	}
	sources, err := readSources(dir, listed.parsed)
	if err != nil {
		return r, err
	}
	r = result{dir: dir, files: len(listed.files), parsed: len(sources)}
	copied, err := b.copyOf(ctx, dir, "edited")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(copied)
	time.Sleep(settleTime)

	// Taking turns spreads a busy moment over all of them.
	for round := range b.runs {
		b.progress(dir, fmt.Sprintf("round %d of %d", round+1, b.runs))
		err := errors.Join(
			b.inLiveServer(ctx, copied, func(c client) error { return r.live.timeEdits(ctx, c, copied, sources) }),
			r.ours.add(b.analyze(ctx, dir)), r.floor.add(parseAll(ctx, sources)))
		if err == nil && b.peer != "" {
			err = r.peer.add(b.runPeer(ctx, dir))
		}
		if err != nil {
			return r, err
		}
	}
	b.progress(dir, "queries")
	err = b.inLiveServer(ctx, copied, func(c client) (err error) {
		r.live.queries, err = c.mixedQueries(ctx, listed, b.queries)
		return err
	})
	if err == nil && b.scale {
		b.progress(dir, "ten times the size")
		r.scale, err = b.measureScale(ctx, dir, listed)
	}
	return r, err
}

func (b *bench) progress(dir, step string) { fmt.Fprintf(b.log, "%s: %s\n", filepath.Base(dir), step) }
