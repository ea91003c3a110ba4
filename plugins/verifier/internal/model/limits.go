package model

import (
	"context"
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"syscall"
	"time"

	"repoatlas/plugins/verifier/internal/model/language"
	"repoatlas/shared/domain"
)

const (
	maxHeapBytes = 512 << 20
	// maxDataBytes is the kernel's limit, for one allocation that is too sudden for the watch.
	maxDataBytes = 4 << 30
	// maxInputTime is processor time, so that a busy machine does not change the answer.
	maxInputTime  = 5 * time.Second
	watchInterval = 5 * time.Millisecond
)

func limitMemory() {
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: maxDataBytes, Max: maxDataBytes}) // a lower limit stays
	// Realms are garbage at once, so the live heap is tiny and would be collected all the time.
	debug.SetGCPercent(800)
	debug.SetMemoryLimit(maxHeapBytes * 3 / 4)
}

// A watch ends a run from outside, since goja cannot be interrupted inside a built-in.
type watch struct {
	domain  domain.Domain
	running [2]atomic.Int64 // one more than the index of each side's input; 0 between inputs
	checked atomic.Uint32
}

func (w *watch) enter(side, index int) { w.running[side].Store(int64(index) + 1) }
func (w *watch) leave(side int)        { w.running[side].Store(0) }

// over returns what work does, or a *language.Stop, leaving work to run.
func (w *watch) over(ctx context.Context, timeout time.Duration, work func() (*verdict, error)) (*verdict, error) {
	var answer *verdict
	finished := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("the verifier panicked: %v", cause)
			}
			finished <- err
		}()
		answer, err = work()
	}()

	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	deadline := time.Now().Add(timeout)
	var inputs [2]int64
	var since [2]time.Duration
	for {
		select {
		case err := <-finished:
			return answer, err
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-ticker.C:
		}
		now, longest := processorTime(), base
		for side := range inputs {
			if input := w.running[side].Load(); input != inputs[side] || input == 0 {
				inputs[side], since[side] = input, now
			}
			if since[side] < since[longest] || inputs[longest] == 0 {
				longest = side
			}
		}
		switch stuck := now - since[longest]; {
		case memoryInUse() > maxHeapBytes:
			return nil, w.blame(longest, inputs[longest], language.Doubt("memory-exhausted", "uses more than %d MiB of memory", maxHeapBytes>>20))
		case stuck > maxInputTime:
			return nil, w.blame(longest, inputs[longest], language.Doubt("timed-out", "does not end within %v", maxInputTime))
		case time.Now().After(deadline):
			return nil, w.blame(longest, inputs[longest], language.Doubt("timed-out", "is still running when the time limit of %v ends", timeout))
		}
	}
}

func (w *watch) blame(side int, input int64, stop *language.Stop) error {
	if input == 0 {
		stop.Detail = "the verifier " + stop.Detail
		return stop
	}
	return about(side, stop, w.domain.Describe(int(input-1)))
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func memoryInUse() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() + samples[1].Value.Uint64()
}
