// Package parallel spreads a loop over the cores.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Workers is how many goroutines Each uses at most. More would only contend for the disk.
var Workers = min(runtime.GOMAXPROCS(0), 8)

// Each calls do for every index below n, unless ctx ends first. A worker takes run neighbours at a
// time. No two calls with the same worker number overlap.
func Each(ctx context.Context, n, run int, do func(worker, index int)) error {
	var next atomic.Int64
	work := func(worker int) {
		for {
			end := int(next.Add(int64(run)))
			for index := end - run; index < end; index++ {
				if index >= n || ctx.Err() != nil {
					return
				}
				do(worker, index)
			}
		}
	}
	var others sync.WaitGroup
	for worker := 1; worker < Workers && worker*run < n; worker++ {
		others.Go(func() { work(worker) })
	}
	work(0)
	others.Wait()
	return ctx.Err()
}
