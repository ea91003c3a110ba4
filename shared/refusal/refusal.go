// Package refusal is the one error type that users see: a stable code, a cause and a remedy.
package refusal

import (
	"context"
	"errors"
	"fmt"
)

// Exit is the status with which a command ends on a refusal.
type Exit int

// The exit statuses, besides 0.
const (
	ExitNegative    Exit = 1
	ExitBadInput    Exit = 2
	ExitUnavailable Exit = 3
)

// An Error says why something was not done, and what to do about it.
type Error struct {
	Code   string `json:"code"`
	Reason string `json:"reason"`
	Remedy string `json:"remedy"`
	Exit   Exit   `json:"exit"`
}

func (e *Error) Error() string {
	if e.Remedy == "" {
		return e.Reason
	}
	return e.Reason + "; " + e.Remedy
}

// Blocked is a negative answer to a well-formed request.
func Blocked(code, reason, remedy string) *Error {
	return &Error{Code: code, Reason: reason, Remedy: remedy, Exit: ExitNegative}
}

// BadInput is a mistake in arguments or configuration.
func BadInput(code, reason, remedy string) *Error {
	return &Error{Code: code, Reason: reason, Remedy: remedy, Exit: ExitBadInput}
}

// Unavailable is a plugin that is missing, broken or not fully confined.
func Unavailable(code, reason, remedy string) *Error {
	return &Error{Code: code, Reason: reason, Remedy: remedy, Exit: ExitUnavailable}
}

// From returns the refusal inside err, or makes one of an error that nobody foresaw.
func From(err error) *Error {
	if refused, ok := errors.AsType[*Error](err); ok {
		return refused
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return Blocked("interrupted", "the call was cancelled", "call again when ready")
	}
	return Blocked("internal-error", fmt.Sprint(err), "try again; if it persists, report it with the output of `repoatlas doctor`")
}
