package launch

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"

	"repoatlas/contracts/capability"
	"repoatlas/shared/confine"
	"repoatlas/shared/refusal"
	"repoatlas/shared/sandbox"
)

// A child is go-plugin's runner for a process started through repoatlas-confine. Unlike the stock
// runner it passes on neither standard input nor the environment, and ends a whole process group.
type child struct {
	confiner string
	request  confine.Request

	stdout, stderr *os.File
	exited         chan struct{}

	mu      sync.Mutex
	command *exec.Cmd
	killed  bool // no signal may follow: the pid can be another process's once it is reaped
}

func newChild(confiner string, request confine.Request) *child {
	return &child{confiner: confiner, request: request, exited: make(chan struct{})}
}

// Start returns once the plugin is executing, or with the reason why it could not be confined.
func (c *child) Start(context.Context) error {
	status, err := c.spawn()
	if err != nil {
		return err
	}
	defer status.Close()

	refused := confine.ReadStatus(status)
	if refused == nil {
		return nil
	}
	if refused.Exit == refusal.ExitUnavailable || !c.sandboxed() {
		refused.Reason = fmt.Sprintf("%s was not started: %s", filepath.Base(c.request.Program), refused.Reason)
	}
	return refused
}

// sandboxed reports whether the plugin has namespaces and a root of its own. It is then their first
// process, and the kernel ends every other when it ends.
func (c *child) sandboxed() bool { return c.request.Capability.Grant == capability.Recipe }

// socketDir is the socket folder as the plugin sees it.
func (c *child) socketDir() string {
	if c.sandboxed() {
		return sandbox.SocketDir
	}
	return c.request.SocketDir
}

func (c *child) spawn() (status *os.File, err error) {
	encoded, err := json.Marshal(c.request)
	if err != nil {
		return nil, err
	}
	var writeEnds [3]*os.File
	for i, readEnd := range []**os.File{&c.stdout, &c.stderr, &status} {
		if *readEnd, writeEnds[i], err = os.Pipe(); err != nil {
			return nil, err
		}
		defer writeEnds[i].Close()
	}
	command := exec.Command(c.confiner)
	command.Dir = "/"
	command.Env = []string{confine.RequestVariable + "=" + string(encoded)}
	command.Stdout, command.Stderr, command.ExtraFiles = writeEnds[0], writeEnds[1], writeEnds[2:]

	c.mu.Lock()
	defer c.mu.Unlock()
	err = context.Canceled
	if !c.killed {
		err = startTiedToUs(command, c.sandboxed())
	}
	if err != nil {
		_ = status.Close()
		return nil, err
	}
	c.command = command
	go func() {
		awaitExit(command.Process.Pid)
		c.signalGroup()
		_ = command.Wait()
		close(c.exited)
	}()
	return status, nil
}

func (c *child) signalGroup() (started bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.command != nil && !c.killed {
		killGroup(c.command.Process.Pid)
	}
	c.killed = true
	return c.command != nil
}

func (c *child) kill() {
	if c.signalGroup() {
		<-c.exited
	}
}

func (c *child) closePipes() {
	_ = c.stdout.Close()
	_ = c.stderr.Close()
}

func (c *child) pid() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.command == nil {
		return 0
	}
	return c.command.Process.Pid
}

func (c *child) Kill(context.Context) error { c.kill(); return nil }
func (c *child) Wait(context.Context) error { <-c.exited; return nil }
func (c *child) Stdout() io.ReadCloser      { return c.stdout }
func (c *child) Stderr() io.ReadCloser      { return c.stderr }
func (c *child) Name() string               { return c.request.Program }
func (c *child) ID() string                 { return strconv.Itoa(c.pid()) }

func (c *child) Diagnose(context.Context) string {
	return "Its own output is shown with REPOATLAS_LOG=debug"
}

// PluginToHost keeps a plugin from making us dial anything but its own socket.
func (c *child) PluginToHost(network, address string) (string, string, error) {
	if network != "unix" || address != filepath.Join(c.socketDir(), filepath.Base(address)) {
		return "", "", fmt.Errorf("it asked to be reached at %s %q, outside its socket folder", network, address)
	}
	return network, filepath.Join(c.request.SocketDir, filepath.Base(address)), nil
}

func (c *child) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
