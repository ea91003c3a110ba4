//go:build linux && cgo

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A sample covers a process and all that it started.
type sample struct {
	cpu, wall time.Duration
	memory    int64 // bytes
}

type samples []sample

func (s *samples) add(one sample, err error) error {
	*s = append(*s, one)
	return err
}

// median takes each figure's own. With no samples it is zero.
func (s samples) median() sample {
	var cpu, wall []time.Duration
	var memory []int64
	for _, one := range s {
		cpu, wall, memory = append(cpu, one.cpu), append(wall, one.wall), append(memory, one.memory)
	}
	return sample{percentile(cpu, 50), percentile(wall, 50), percentile(memory, 50)}
}

// percentile uses the nearest rank.
func percentile[T cmp.Ordered](values []T, percent int) (value T) {
	if len(values) == 0 {
		return value
	}
	return slices.Sorted(slices.Values(values))[(len(values)*percent+99)/100-1]
}

func cpuOf(who int) time.Duration {
	var usage unix.Rusage
	_ = unix.Getrusage(who, &usage) // it fails only on a wrong argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// measure runs command, which must be this process's only child. Memory is measured only if
// watchEvery is set, since watching takes time from the command.
func measure(command *exec.Cmd, watchEvery time.Duration) (sample, error) {
	var complaints bytes.Buffer
	command.Stderr, command.WaitDelay = &complaints, time.Second
	done, peak := make(chan struct{}), make(chan int64)
	go func() { peak <- watchMemory(watchEvery, done) }()

	cpu, start := cpuOf(unix.RUSAGE_CHILDREN), time.Now()
	err := command.Run()
	s := sample{wall: time.Since(start)}
	err = cmp.Or(err, reapOrphans())
	s.cpu = cpuOf(unix.RUSAGE_CHILDREN) - cpu
	close(done)
	s.memory = <-peak
	if err != nil {
		return s, fmt.Errorf("%s: %w\n%s", strings.Join(command.Args, " "), err, bytes.TrimSpace(complaints.Bytes()))
	}
	return s, nil
}

// reapOrphans adds the time of processes that their parents did not wait for.
func reapOrphans() error {
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); {
		switch pid, err := unix.Wait4(-1, nil, unix.WNOHANG, nil); {
		case errors.Is(err, unix.ECHILD):
			return nil
		case pid <= 0:
			time.Sleep(time.Millisecond)
		}
	}
	return errors.New("it left a process running")
}

// watchMemory returns the highest sum, over the descendants alive at one moment, of each one's own
// peak resident size. Using the kernel's peaks keeps a spike between two looks from being missed.
func watchMemory(every time.Duration, done <-chan struct{}) (peak int64) {
	if every == 0 {
		return 0
	}
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	self := strconv.Itoa(os.Getpid())
	ours := map[string]bool{self: true}
	for {
		select {
		case <-done:
			return peak
		case <-ticker.C:
		}
		var sum int64
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			pid := entry.Name()
			if isOurs, known := ours[pid]; pid == self || known && !isOurs || pid[0] > '9' {
				continue
			}
			parent, executed := lineage(pid)
			isOurs, known := ours[parent]
			if _, settled := ours[pid]; !settled && (known || parent == "0") {
				ours[pid] = isOurs
			}
			// Until it executes, a child shows its parent's memory.
			if ours[pid] && executed {
				sum += peakResident(pid)
			}
		}
		peak = max(peak, sum)
	}
}

func lineage(pid string) (parent string, executed bool) {
	const forkedButNotExecuted = 0x40 // PF_FORKNOEXEC
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < 7 {
		return "", false
	}
	flags, _ := strconv.ParseUint(fields[6], 10, 64)
	return fields[1], flags&forkedButNotExecuted == 0
}

func peakResident(pid string) int64 {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	_, _ = fmt.Sscan(line, &kibibytes) // an ended process has none
	return kibibytes << 10
}
