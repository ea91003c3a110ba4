package analysis

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/astv1"
	"repoatlas/supervisor/internal/progress"
	"repoatlas/supervisor/internal/snapshot"
)

const (
	requestBytes = 256 << 10
	// maxParserLosses bounds the restarts that a repository can cause in one analysis. A stall costs
	// far more time than a crash, so it counts for more.
	maxParserLosses = 128
	lossesPerStall  = 24
)

// A purpose says what the parser is to do with a file.
type purpose bool

const (
	asSource   purpose = false
	asManifest purpose = true
)

// A loss is the end of the parser during an exchange.
type loss struct {
	// suspects had been sent and were not answered.
	suspects []*snapshot.File
	stalled  bool
}

// parse settles every file that batches yields. If the parser is lost, the files that it held are
// sent again one at a time, so that only the one at fault is given up.
func (r *run) parse(ctx context.Context, batches <-chan []*snapshot.File, as purpose) error {
	for r.patience > 0 {
		lost, err := r.exchange(ctx, batches, as)
		if lost == nil {
			return err
		}
		for _, suspect := range lost.suspects {
			if err := r.parseAlone(ctx, suspect, as); err != nil {
				return err
			}
		}
	}
	for batch := range batches {
		for _, file := range batch {
			r.giveUp(file, as, parserGivenUp)
		}
	}
	return nil
}

func (r *run) parseAlone(ctx context.Context, file *snapshot.File, as purpose) error {
	if r.patience <= 0 {
		r.giveUp(file, as, parserGivenUp)
		return nil
	}
	lost, err := r.exchange(ctx, only(file), as)
	switch {
	case lost == nil:
	case lost.stalled:
		r.giveUp(file, as, stalledParser)
	default:
		r.giveUp(file, as, crashedParser)
	}
	return err
}

func only(files ...*snapshot.File) <-chan []*snapshot.File {
	batches := make(chan []*snapshot.File, 1)
	batches <- files
	close(batches)
	return batches
}

func (r *run) giveUp(file *snapshot.File, as purpose, verdict *snapshot.Syntax) {
	if as == asSource {
		file.Syntax = verdict
		return
	}
	r.withheld[file] = true
	r.omit(verdict.ParseCause, verdict.ParseStatus, file.Path)
}

// exchange runs one Parse stream until batches ends or the parser does.
func (r *run) exchange(ctx context.Context, batches <-chan []*snapshot.File, as purpose) (*loss, error) {
	client, err := r.parser.connect(ctx)
	if err != nil {
		return nil, err
	}
	process := r.parser.process
	owed := newDebts(r.parser.silence, process.Stop)
	streamCtx, cancel := context.WithCancel(ctx)
	var sending sync.WaitGroup
	stream, err := client.Parse(streamCtx)
	if err == nil {
		sending.Go(func() { r.send(streamCtx, stream, batches, as, owed) })
		err = r.settle(ctx, stream, as, owed)
	}
	cancel()
	sending.Wait()
	suspects, finished := owed.close()

	switch {
	case err == nil && finished:
		return nil, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	process.Stop()
	if errors.Is(err, errUnasked) {
		return nil, misbehaved(capability.AST, "answered for a file that it was not asked about")
	}
	lost := &loss{suspects: suspects, stalled: owed.overdue.Load()}
	if r.patience--; lost.stalled {
		r.patience -= lossesPerStall - 1
	}
	return lost, nil
}

// send leaves errors to the receiving side, which is told the reason.
func (r *run) send(ctx context.Context, stream astv1.AstService_ParseClient, batches <-chan []*snapshot.File, as purpose, owed *debts) {
	for {
		select {
		case <-ctx.Done():
			return
		case batch, more := <-batches:
			if !more {
				owed.last()
				_ = stream.CloseSend()
				return
			}
			owed.add(batch)
			for len(batch) > 0 {
				request := &astv1.ParseRequest{Limits: r.parser.limits}
				for size := 0; len(batch) > 0 && size < requestBytes; batch = batch[1:] {
					file := batch[0]
					size += len(file.Path) + len(file.Text)
					text := unsafe.Slice(unsafe.StringData(file.Text), len(file.Text)) // only read
					request.Sources = append(request.Sources, &astv1.Source{Path: file.Path, Sha256: file.SHA256[:], Text: text, Manifest: bool(as)})
				}
				if stream.Send(request) != nil {
					return
				}
			}
		}
	}
}

var errUnasked = errors.New("an answer without a question")

func (r *run) settle(ctx context.Context, stream astv1.AstService_ParseClient, as purpose, owed *debts) error {
	for {
		response, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		for _, parsed := range response.GetFiles() {
			switch file := owed.pay(parsed.GetPath()); {
			case file == nil:
				return errUnasked
			case as == asManifest:
				r.parser.manifests[file.Content] = true
			default:
				file.Syntax = r.checkSyntax(file, parsed)
				r.answered.Add(1)
			}
		}
		progress.Report(ctx, "Parsing files", int(r.answered.Load()), int(r.queued.Load()))
	}
}

// debts are the answers that the parser owes. Its watchdog runs only while something is owed: an
// answer or, after the last file, the end of the stream.
type debts struct {
	silence  time.Duration
	watchdog *time.Timer
	overdue  atomic.Bool

	mu      sync.Mutex
	files   map[string]*snapshot.File
	allSent bool
}

func newDebts(silence time.Duration, foreclose func()) *debts {
	d := &debts{silence: silence, files: map[string]*snapshot.File{}}
	d.watchdog = time.AfterFunc(silence, func() {
		d.overdue.Store(true)
		foreclose()
	})
	d.watchdog.Stop()
	return d
}

func (d *debts) add(files []*snapshot.File) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.files) == 0 {
		d.watchdog.Reset(d.silence)
	}
	for _, file := range files {
		d.files[file.Path] = file
	}
}

func (d *debts) last() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.allSent = true
	d.watchdog.Reset(d.silence)
}

// pay returns nil if nothing was owed for the path.
func (d *debts) pay(path string) *snapshot.File {
	d.mu.Lock()
	defer d.mu.Unlock()
	file := d.files[path]
	delete(d.files, path)
	if len(d.files) > 0 || d.allSent {
		d.watchdog.Reset(d.silence)
	} else {
		d.watchdog.Stop()
	}
	return file
}

// close is for when both sides of the stream have returned.
func (d *debts) close() (unanswered []*snapshot.File, finished bool) {
	d.watchdog.Stop()
	for _, path := range slices.Sorted(maps.Keys(d.files)) {
		unanswered = append(unanswered, d.files[path])
	}
	return unanswered, d.allSent && len(unanswered) == 0
}
