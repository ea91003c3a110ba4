//go:build linux && (amd64 || arm64)

package confine

import (
	"fmt"
	"unsafe"

	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// A verdict is the kernel's answer to a system call.
type verdict uint32

const (
	allowed verdict = unix.SECCOMP_RET_ALLOW
	denied  verdict = unix.SECCOMP_RET_ERRNO | verdict(unix.EPERM)
	// absent makes a C library fall back to an older call whose arguments can be inspected.
	absent verdict = unix.SECCOMP_RET_ERRNO | verdict(unix.ENOSYS)
)

// A condition holds when the masked low half of an argument has a value. Every argument that we
// inspect is one whose high half the kernel ignores.
type condition struct {
	argument    uint32
	mask, value uint32
}

func equals(argument uint32, value int) condition {
	return condition{argument, ^uint32(0), uint32(value)}
}

// A clause gives its verdict to a call for which all of its conditions hold.
type clause struct {
	call    string
	when    []condition
	verdict verdict
}

// A filter answers with its first clause that matches.
type filter struct {
	clauses   []clause
	otherwise verdict
}

func (f *filter) add(v verdict, calls ...string) {
	for _, call := range calls {
		f.clauses = append(f.clauses, clause{call: call, verdict: v})
	}
}

func (f *filter) addIf(v verdict, call string, when ...condition) {
	f.clauses = append(f.clauses, clause{call, when, v})
}

// Offsets into struct seccomp_data on a little-endian machine.
const (
	numberOffset    = 0
	archOffset      = 4
	argumentsOffset = 16
)

// assemble does not use the library's assembler, which goes on comparing system call numbers with
// the argument that a failed condition left in the accumulator.
func (f *filter) assemble() ([]bpf.Instruction, error) {
	machine, err := arch.GetInfo("")
	if err != nil {
		return nil, err
	}
	loadNumber := bpf.LoadAbsolute{Off: numberOffset, Size: 4}
	program := []bpf.Instruction{
		bpf.LoadAbsolute{Off: archOffset, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: uint32(machine.ID), SkipTrue: 1},
		bpf.RetConstant{Val: uint32(absent)},
		loadNumber,
		bpf.JumpIf{Cond: bpf.JumpGreaterOrEqual, Val: uint32(arch.X32.SeccompMask), SkipFalse: 1},
		bpf.RetConstant{Val: uint32(absent)},
	}
	for _, c := range f.clauses {
		number, exists := machine.SyscallNames[c.call]
		if !exists {
			continue // arm64 has only the *at forms of the oldest calls
		}
		var body []bpf.Instruction
		for i, when := range c.when {
			toReload := 3*(len(c.when)-1-i) + 1
			body = append(body,
				bpf.LoadAbsolute{Off: argumentsOffset + 8*when.argument, Size: 4},
				bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: when.mask},
				bpf.JumpIf{Cond: bpf.JumpEqual, Val: when.value, SkipFalse: uint8(toReload)})
		}
		body = append(body, bpf.RetConstant{Val: uint32(c.verdict)})
		if len(c.when) > 0 {
			body = append(body, loadNumber)
		}
		program = append(program, bpf.JumpIf{Cond: bpf.JumpEqual, Val: uint32(number), SkipFalse: uint8(len(body))})
		program = append(program, body...)
	}
	return append(program, bpf.RetConstant{Val: uint32(f.otherwise)}), nil
}

// loadFilter binds the calling thread and all that it starts.
func loadFilter(f *filter) error {
	program, err := f.assemble()
	if err != nil {
		return err
	}
	raw, err := bpf.Assemble(program)
	if err != nil {
		return fmt.Errorf("assembling: %w", err)
	}
	loaded := unix.SockFprog{Len: uint16(len(raw)), Filter: (*unix.SockFilter)(unsafe.Pointer(&raw[0]))}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&loaded))); errno != 0 {
		return errno
	}
	return nil
}
