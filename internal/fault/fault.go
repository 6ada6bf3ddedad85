// Package fault holds the errors that callers are meant to read. Each has a gRPC
// code, a stable reason for programs, and one line for people that says what is
// wrong and what to do. That line never quotes a document's text.
package fault

import (
	"fmt"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Domain is the ErrorInfo domain of every Reason.
const Domain = "medrel"

// Reason is a kind of fault. It is an error, so that errors.Is can test for it.
type Reason string

// The reasons are part of the API: docs/api.md lists them.
const (
	InvalidRequest    Reason = "INVALID_REQUEST"
	InvalidMention    Reason = "INVALID_MENTION"
	LimitExceeded     Reason = "LIMIT_EXCEEDED"
	UnsupportedScript Reason = "UNSUPPORTED_SCRIPT"
	UnknownModel      Reason = "UNKNOWN_MODEL"
	BadBundle         Reason = "BAD_BUNDLE"
	RuntimeMissing    Reason = "RUNTIME_MISSING"
)

func (r Reason) Error() string { return string(r) }

// Errorf returns a fault of this kind.
func (r Reason) Errorf(format string, args ...any) error {
	return &Error{Reason: r, Message: fmt.Sprintf(format, args...)}
}

func (r Reason) code() codes.Code {
	switch r {
	case UnknownModel:
		return codes.NotFound
	case BadBundle, RuntimeMissing:
		return codes.FailedPrecondition
	default:
		return codes.InvalidArgument
	}
}

// Error is a fault whose message is safe to show and to log.
type Error struct {
	Reason  Reason
	Message string
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.Reason }

// GRPCStatus is how the fault crosses the network.
func (e *Error) GRPCStatus() *status.Status {
	plain := status.New(e.Reason.code(), e.Message)
	detailed, err := plain.WithDetails(&errdetails.ErrorInfo{Reason: string(e.Reason), Domain: Domain})
	if err != nil {
		return plain
	}
	return detailed
}
