//go:build linux && cgo

package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// A target is met where part divided by whole is at most limit. A zero whole was not measured.
type target struct {
	name  string
	limit float64
	of    func(result) (part, whole float64)
}

func pair[T time.Duration | int64](part, whole T) (float64, float64) {
	return float64(part), float64(whole)
}

var targets = []target{
	{"Cold CPU / floor", 2, func(r result) (float64, float64) { return pair(r.ours.median().cpu, r.floor.median().cpu) }},
	{"Cold wall / floor", 1.3, func(r result) (float64, float64) { return pair(r.ours.median().wall, r.floor.median().wall) }},
	{"Cold wall / peer", 1.0 / 5, func(r result) (float64, float64) { return pair(r.ours.median().wall, r.peer.median().wall) }},
	{"Peak memory / peer", 1.0 / 3, func(r result) (float64, float64) { return pair(r.ours.median().memory, r.peer.median().memory) }},
	{"After an edit / cold wall", 1.0 / 10, func(r result) (float64, float64) { return pair(percentile(r.live.again, 50), r.ours.median().wall) }},
	{"Query p95 / max(cold wall ÷ 50, 10 ms)", 1, func(r result) (float64, float64) {
		return pair(percentile(r.live.allQueries(), 95), max(r.ours.median().wall/50, 10*time.Millisecond))
	}},
	{"Ten times the size, wall", 12, func(r result) (float64, float64) {
		return pair(r.scale.large.median().wall, r.scale.small.median().wall)
	}},
	{"Ten times the size, memory", 12, func(r result) (float64, float64) {
		return pair(r.scale.large.median().memory, r.scale.small.median().memory)
	}},
}

func printSetting(out io.Writer, o options, peer string) {
	load, _ := os.ReadFile("/proc/loadavg")
	minute, _, _ := strings.Cut(string(load), " ")
	fmt.Fprintf(out, "Medians of %d runs on %d cores, with a load of %s at the start. Peer: %s.\n", o.runs, runtime.NumCPU(), minute, peer)
	fmt.Fprintln(out, "The floor parses on one core, and leaves reading out.")
}

func printFigures(out io.Writer, r result) {
	fmt.Fprintf(out, "\n%s: %d files, %d parsed\n", r.dir, r.files, r.parsed)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\tCPU s\twall s\tpeak MiB")
	for _, row := range []struct {
		name    string
		samples samples
	}{
		{"ours", r.ours}, {"floor", r.floor}, {"peer", r.peer},
		{fmt.Sprintf("ours, %d files", r.scale.smallFiles), r.scale.small},
		{fmt.Sprintf("ours, %d files", scaleFactor*r.scale.smallFiles), r.scale.large},
	} {
		if m, memory := row.samples.median(), "-"; len(row.samples) > 0 {
			if m.memory > 0 {
				memory = fmt.Sprint(m.memory >> 20)
			}
			fmt.Fprintf(table, "%s\t%.3f\t%.3f\t%s\n", row.name, m.cpu.Seconds(), m.wall.Seconds(), memory)
		}
	}
	_ = table.Flush()

	milliseconds := func(times []time.Duration, percent int) float64 { return percentile(times, percent).Seconds() * 1000 }
	fmt.Fprintf(out, "after an edit %.1f ms; query p95 %.1f ms", milliseconds(r.live.again, 50), milliseconds(r.live.allQueries(), 95))
	for _, tool := range slices.Sorted(maps.Keys(r.live.queries)) {
		fmt.Fprintf(out, ", %s %.1f", tool, milliseconds(r.live.queries[tool], 95))
	}
	fmt.Fprintln(out)
}

func printRatios(out io.Writer, results []result) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "\nRatio\tAt most")
	for _, r := range results {
		fmt.Fprint(table, "\t", filepath.Base(r.dir))
	}
	for _, t := range targets {
		fmt.Fprintf(table, "\n%s\t%.3g", t.name, t.limit)
		for _, r := range results {
			fmt.Fprint(table, "\t", t.judge(r))
		}
	}
	fmt.Fprintln(table)
	_ = table.Flush()
}

func (t target) judge(r result) string {
	switch part, whole := t.of(r); {
	case whole == 0:
		return "not measured"
	case part/whole > t.limit:
		return fmt.Sprintf("%.3f MISSED", part/whole)
	default:
		return fmt.Sprintf("%.3f met", part/whole)
	}
}
