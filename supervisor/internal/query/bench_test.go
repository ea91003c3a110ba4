package query

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"repoatlas/supervisor/internal/snapshot"
)

const sampleSize = 200

// BenchmarkRepositories asks about sampled declarations of the folders in $REPOATLAS_BENCH_DIRS. It
// reports how often search has a defining file among its first three hits, and the 95th percentile
// of each query's processor time beside the wall time of the cold analysis.
func BenchmarkRepositories(b *testing.B) {
	roots := filepath.SplitList(os.Getenv("REPOATLAS_BENCH_DIRS"))
	if len(roots) == 0 {
		b.Skip("REPOATLAS_BENCH_DIRS names no folder")
	}
	analysed(b, nil) // builds the plugins
	for _, root := range roots {
		b.Run(filepath.Base(root), func(b *testing.B) {
			began := time.Now()
			s := analysedFolder(b, must(filepath.Abs(root)))
			b.ReportMetric(time.Since(began).Seconds()*1000, "cold-ms")
			sample := sampleDeclarations(s)
			b.ReportMetric(shareFound(b, s, sample), "top3-share")
			for name, ask := range map[string]func(*symbol) Answer{
				"search": func(y *symbol) Answer { return must(Search(s, SearchRequest{Query: y.declaration().Name})) },
				"prose": func(y *symbol) Answer {
					return must(Search(s, SearchRequest{Query: "test error in " + y.declaration().Name}))
				},
				"lookup": func(y *symbol) Answer { return must(Lookup(s, LookupRequest{Name: y.declaration().Name})) },
				"impact": func(y *symbol) Answer { return must(Impact(s, ImpactRequest{Targets: []string{y.file.Path}})) },
				"map":    func(y *symbol) Answer { return must(Map(s, MapRequest{Focus: []string{y.file.Path}})) },
			} {
				b.ReportMetric(percentile95(sample, ask).Seconds()*1000, name+"-p95-ms")
			}
		})
	}
}

func sampleDeclarations(s *snapshot.Snapshot) (sample []*symbol) {
	for _, file := range s.Files {
		for i := range file.Declarations {
			sample = append(sample, &symbol{file: file, index: i})
		}
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(sample), func(i, j int) { sample[i], sample[j] = sample[j], sample[i] })
	seen := map[string]bool{}
	return first(slices.DeleteFunc(sample, func(y *symbol) bool {
		repeated := seen[y.declaration().Name]
		seen[y.declaration().Name] = true
		return repeated
	}), sampleSize)
}

func shareFound(b *testing.B, s *snapshot.Snapshot, sample []*symbol) float64 {
	found := 0
	for _, y := range sample {
		name := y.declaration().Name
		if slices.ContainsFunc(must(Search(s, SearchRequest{Query: name, Limit: 3})).Hits, func(hit Hit) bool {
			return slices.ContainsFunc(s.File(hit.SourcePath).Declarations, func(d snapshot.Declaration) bool { return d.Name == name })
		}) {
			found++
		} else {
			b.Logf("missed %s of %s", name, y.file.Path)
		}
	}
	return float64(found) / float64(len(sample))
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func percentile95(sample []*symbol, ask func(*symbol) Answer) time.Duration {
	var times []time.Duration
	for _, y := range sample {
		began := processorTime()
		Fit(ask(y), 0)
		times = append(times, processorTime()-began)
	}
	slices.Sort(times)
	return times[len(times)*95/100]
}
