package query

import (
	"runtime"
	"sync"
	"sync/atomic"
)

const filesPerTurn = 32

var workers = min(runtime.GOMAXPROCS(0), 8)

// inParallel covers the numbers below count in short ranges, on every core. No two calls with the same
// worker number overlap. A panic reaches the caller, who would otherwise have no way to survive it.
func inParallel(count int, do func(worker, from, to int)) {
	var next atomic.Int64
	causes := make([]any, workers)
	work := func(worker int) {
		defer func() { causes[worker] = recover() }()
		for to := 0; to < count; {
			to = int(next.Add(filesPerTurn))
			if from := to - filesPerTurn; from < count {
				do(worker, from, min(to, count))
			}
		}
	}
	var others sync.WaitGroup
	for worker := 1; worker < workers && worker*filesPerTurn < count; worker++ {
		others.Go(func() { work(worker) })
	}
	work(0)
	others.Wait()
	for _, cause := range causes {
		if cause != nil {
			panic(cause)
		}
	}
}
