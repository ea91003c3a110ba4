//go:build linux && cgo

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// findPeer settles b.peer, and describes it.
func (b *bench) findPeer(ctx context.Context) (string, error) {
	asked := b.peer
	if b.peer = ""; asked == "none" {
		return "left out", nil
	}
	name := asked
	if name == "" {
		name = "codegraph"
	}
	found, err := exec.LookPath(name)
	if err != nil && asked == "" {
		return "not installed", nil
	}
	if err == nil {
		b.peer, err = filepath.Abs(found)
	}
	if err != nil {
		return "", err
	}

	node, err := b.isolated(ctx, b.scratch, b.scratch, "/usr/bin/env", "node", "--version").Output()
	if err != nil {
		return "", fmt.Errorf("node cannot be run in a network namespace, as the peer must be (%w); allow user namespaces, or pass -peer none", err)
	}
	if !strings.HasPrefix(string(node), "v24.") {
		return "", fmt.Errorf("the peer needs Node.js 24 beside it or on PATH, not %s", strings.TrimSpace(string(node)))
	}
	version, err := b.isolated(ctx, b.scratch, b.scratch, b.peer, "--version").Output()
	if err != nil {
		return "", fmt.Errorf("%s --version: %w", b.peer, err)
	}
	return fmt.Sprintf("codegraph %s on Node.js %s", strings.TrimSpace(string(version)), strings.TrimSpace(string(node))), reapOrphans()
}

// isolated gives a command no network, a home of its own and nothing else of our environment.
func (b *bench) isolated(ctx context.Context, dir, home, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = dir
	command.Env = []string{
		"HOME=" + home, "TMPDIR=" + home, "PATH=" + filepath.Dir(b.peer) + ":" + os.Getenv("PATH"),
		"CODEGRAPH_TELEMETRY=0", "CODEGRAPH_NO_UPDATE_CHECK=1", "CODEGRAPH_NO_DOWNLOAD=1", "CODEGRAPH_NO_DAEMON=1",
	}
	command.SysProcAttr = &syscall.SysProcAttr{
		Setpgid:     true,
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}},
	}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	return command
}

// runPeer indexes a fresh copy. The peer takes seconds, so an occasional look at its memory does not slow it.
func (b *bench) runPeer(ctx context.Context, dir string) (sample, error) {
	home, err := os.MkdirTemp(b.scratch, "home")
	if err != nil {
		return sample{}, err
	}
	defer os.RemoveAll(home)
	copied, err := b.copyOf(ctx, dir, "indexed")
	if err != nil {
		return sample{}, err
	}
	defer os.RemoveAll(copied)
	index := filepath.Join(copied, ".codegraph")
	if err := os.RemoveAll(index); err != nil {
		return sample{}, err
	}

	s, err := measure(b.isolated(ctx, copied, home, b.peer, "init"), 50*time.Millisecond)
	if err == nil {
		_, err = os.Stat(filepath.Join(index, "codegraph.db"))
	}
	return s, err
}

// copyOf waits until the copy is on disk, so that writing it back does not slow what follows.
func (b *bench) copyOf(ctx context.Context, dir, name string) (string, error) {
	copied := filepath.Join(b.scratch, name)
	if output, err := exec.CommandContext(ctx, "cp", "-a", "--no-preserve=ownership", dir+"/.", copied).CombinedOutput(); err != nil {
		return "", fmt.Errorf("copying: %w\n%s", err, output)
	}
	syscall.Sync()
	return copied, nil
}
