package recipe

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"repoatlas/contracts/gen/verifierv1"
	"repoatlas/shared/confine"
)

// A process is a running recipe, with all that it starts.
type process struct {
	pid     int
	started time.Time
	streams [2]*tail
	reading sync.WaitGroup
}

func startProcess(command confine.Command, maxOutputBytes int) (*process, error) {
	if os.Getpid() != 1 {
		return nil, errors.New("the verifier is not the first process of a sandbox")
	}
	// Older kernels let the recipe signal our threads.
	signal.Notify(make(chan os.Signal, 1))
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return nil, err
	}

	p := &process{started: time.Now()}
	var writeEnds [2]*os.File
	for i := range p.streams {
		readEnd, writeEnd, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		defer writeEnd.Close()
		p.streams[i], writeEnds[i] = newTail(maxOutputBytes, command.Granted.Recipe.Env), writeEnd
		p.reading.Go(func() {
			defer readEnd.Close()
			_, _ = io.Copy(p.streams[i], readEnd)
		})
	}
	var err error
	p.pid, err = command.Start(writeEnds[0], writeEnds[1])
	return p, err
}

// wait returns when no process is left but the verifier.
func (p *process) wait(cancelled context.Context, timeout time.Duration, response *verifierv1.RunResponse) {
	allowed, stop := context.WithTimeout(cancelled, timeout)
	defer stop()
	disarm := context.AfterFunc(allowed, killAll)
	status := p.reap()
	response.TimedOut = !disarm() && cancelled.Err() == nil && status.Signaled()
	response.DurationMs = time.Since(p.started).Milliseconds()
	p.reading.Wait()

	response.End = &verifierv1.RunResponse_ExitCode{ExitCode: int32(status.ExitStatus())}
	if status.Signaled() {
		response.End = &verifierv1.RunResponse_Signal{Signal: signalName(status.Signal())}
	}
	for i, text := range []*string{&response.Stdout, &response.Stderr} {
		kept := p.streams[i].finish()
		*text = kept.text
		response.OutputTruncated = response.OutputTruncated || kept.truncated
		response.RedactedMatchCount += int64(kept.secrets)
	}
}

// reap collects orphans too, and ends whatever outlives the recipe's own process.
func (p *process) reap() unix.WaitStatus {
	own, ended := unix.WaitStatus(unix.SIGKILL), false
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, unix.WALL, nil)
		if err != nil && err != unix.EINTR {
			return own
		}
		if pid == p.pid && !ended && !status.Stopped() {
			own, ended = status, true
			killAll()
		}
	}
}

// killAll reaches every process of this namespace but its first, and no fork can slip past it.
func killAll() { _ = unix.Kill(-1, unix.SIGKILL) }

func signalName(number unix.Signal) string {
	if name := unix.SignalName(number); name != "" {
		return name
	}
	return number.String()
}
