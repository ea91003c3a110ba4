package confine

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"

	"repoatlas/shared/refusal"
	"repoatlas/shared/sandbox"
)

// A Command is a recipe, as the verifier asks for it to be started.
type Command struct {
	Granted Granted  `json:"granted"`
	Dir     string   `json:"dir"`
	Args    []string `json:"args"` // with the program's own name first
}

// Start runs the recipe one layer below the calling verifier, which must reap it. It returns once
// the recipe is executing, or with the refusal that says why it is not.
func (c Command) Start(stdout, stderr *os.File) (pid int, err error) {
	encoded, err := json.Marshal(Request{Command: &c})
	if err != nil {
		return 0, err
	}
	status, statusEnd, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer status.Close()

	command := exec.Command(sandbox.ConfineFile)
	command.Env = []string{RequestVariable + "=" + string(encoded)}
	command.Stdout, command.Stderr, command.ExtraFiles = stdout, stderr, []*os.File{statusEnd}
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := errors.Join(command.Start(), statusEnd.Close()); err != nil {
		return 0, err
	}
	if refused := ReadStatus(status); refused != nil {
		return 0, refused
	}
	return command.Process.Pid, nil
}

// ReadStatus reads the other end of StatusFD. It returns nil if the program is executing.
func ReadStatus(status io.Reader) *refusal.Error {
	var refused refusal.Error
	if json.NewDecoder(io.LimitReader(status, 1<<16)).Decode(&refused) != nil {
		return nil
	}
	return &refused
}
