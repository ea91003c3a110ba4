// Package progress carries a long call's progress to whoever is waiting: a terminal or an MCP host.
package progress

import (
	"context"
	"fmt"
	"sync"
	"time"
)

const interval = 100 * time.Millisecond

type sinkKey struct{}

type sink struct {
	mu   sync.Mutex
	last time.Time
	show func(message string, done, total int)
}

// With returns a context whose reports reach show: one at a time, and at most ten a second.
func With(ctx context.Context, show func(message string, done, total int)) context.Context {
	return context.WithValue(ctx, sinkKey{}, &sink{show: show})
}

// Report says how far a call has come. total is 0 while it is not known.
func Report(ctx context.Context, message string, done, total int) {
	s, ok := ctx.Value(sinkKey{}).(*sink)
	if !ok {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.last) >= interval {
		s.last = time.Now()
		s.show(message, done, total)
	}
}

// Describe puts a report in words.
func Describe(message string, done, total int) string {
	switch {
	case total > 0:
		return fmt.Sprintf("%s %d/%d", message, done, total)
	case done > 0:
		return fmt.Sprintf("%s %d", message, done)
	default:
		return message
	}
}
