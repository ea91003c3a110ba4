package service

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"math"
	"runtime"
	"sync"
	"time"

	"google.golang.org/grpc"

	"repoatlas/contracts/gen/astv1"
)

const (
	// queuedSources lets the workers go on while the next message is received.
	queuedSources = 64
	// answersPerMessage spreads the cost of a message over many files.
	answersPerMessage = 64
	// longestHold keeps a run of large files from looking like a stall to the caller.
	longestHold = 100 * time.Millisecond
)

type parseStream = grpc.BidiStreamingServer[astv1.ParseRequest, astv1.ParseResponse]

type limits struct{ tokens, observations int }

func limitsOf(given *astv1.Limits) limits {
	bound := func(limit int64) int {
		if limit <= 0 {
			return math.MaxInt32
		}
		return int(min(limit, math.MaxInt32))
	}
	return limits{bound(given.GetMaxTokensPerFile()), bound(given.GetMaxObservationsPerFile())}
}

type job struct {
	source *astv1.Source
	limits limits
}

// Parse implements the protocol, on every core.
func (s *Service) Parse(stream parseStream) error {
	jobs := make(chan job, queuedSources)
	out := &outbox{stream: stream}
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() { s.work(stream.Context(), jobs, out) })
	}
	err := receive(stream, jobs, out)
	close(jobs)
	workers.Wait()
	return errors.Join(err, out.err)
}

func receive(stream parseStream, jobs chan<- job, out *outbox) error {
	var limits limits
	for first := true; ; first = false {
		request, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if first {
			limits = limitsOf(request.Limits)
		}
		out.expect(len(request.Sources))
		for _, source := range request.Sources {
			jobs <- job{source, limits}
		}
	}
}

func (s *Service) work(ctx context.Context, jobs <-chan job, out *outbox) {
	w := worker{Service: s}
	defer w.parser.Close()
	for job := range jobs {
		if ctx.Err() != nil {
			continue
		}
		if len(job.source.Sha256) == 0 {
			sum := sha256.Sum256(job.source.Text)
			job.source.Sha256 = sum[:]
		}
		out.add(w.answer(job))
	}
}

// An outbox gathers answers, and sends them when there are many, they have waited, or no more are due.
type outbox struct {
	mutex   sync.Mutex
	stream  parseStream
	answers []*astv1.ParsedFile
	due     int
	sent    time.Time
	err     error
}

func (o *outbox) expect(count int) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.due += count
}

func (o *outbox) add(answer *astv1.ParsedFile) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.answers = append(o.answers, answer)
	o.due--
	if len(o.answers) < answersPerMessage && o.due > 0 && time.Since(o.sent) < longestHold {
		return
	}
	if o.err == nil {
		o.err = o.stream.Send(&astv1.ParseResponse{Files: o.answers})
	}
	o.answers, o.sent = nil, time.Now()
}
