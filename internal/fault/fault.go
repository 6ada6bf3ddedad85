// Package fault holds the errors that callers are meant to read. Each has a gRPC
// code, a stable reason for programs, and one line for people that says what is
// wrong and what to do. That line never quotes a document's text.
//
//nolint:errname // a reason is named as the API names it
package fault

import (
	"fmt"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"
	"google.golang.org/protobuf/types/known/durationpb"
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
	UnknownAsset      Reason = "UNKNOWN_ASSET"
	UnknownKnowledge  Reason = "UNKNOWN_KNOWLEDGE"
	BadKnowledge      Reason = "BAD_KNOWLEDGE"
	UnknownJob        Reason = "UNKNOWN_JOB"
	JobCancelled      Reason = "JOB_CANCELLED"
	Conflict          Reason = "CONFLICT"
	Unauthenticated   Reason = "UNAUTHENTICATED"
	RoleMissing       Reason = "ROLE_MISSING"
	ForeignOrigin     Reason = "FOREIGN_ORIGIN"
	UnknownRoute      Reason = "UNKNOWN_ROUTE"
	RateLimited       Reason = "RATE_LIMITED"
	Busy              Reason = "BUSY"
	Unavailable       Reason = "UNAVAILABLE"
	Internal          Reason = "INTERNAL"
)

func (r Reason) Error() string { return string(r) }

// Errorf returns a fault of this kind.
func (r Reason) Errorf(format string, args ...any) error {
	return &Error{Reason: r, Message: fmt.Sprintf(format, args...)}
}

// Retry returns a fault of this kind that may be gone after a pause.
func (r Reason) Retry(after time.Duration, message string) error {
	return &Error{Reason: r, Message: message, RetryAfter: after}
}

func (r Reason) code() codes.Code {
	switch r {
	case UnknownRoute, UnknownModel, UnknownAsset, UnknownKnowledge, UnknownJob:
		return codes.NotFound
	case BadBundle, BadKnowledge, RuntimeMissing, Conflict:
		return codes.FailedPrecondition
	case JobCancelled:
		return codes.Canceled
	case Unauthenticated:
		return codes.Unauthenticated
	case RoleMissing, ForeignOrigin:
		return codes.PermissionDenied
	case RateLimited, Busy:
		return codes.ResourceExhausted
	case Unavailable:
		return codes.Unavailable
	case Internal:
		return codes.Internal
	default:
		return codes.InvalidArgument
	}
}

// Error is a fault whose message is safe to show and to log.
type Error struct {
	Reason  Reason
	Message string
	// RetryAfter, unless it is 0, is how long to wait before the same call is made again.
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.Reason }

// GRPCStatus is how the fault crosses the network.
func (e *Error) GRPCStatus() *status.Status {
	plain := status.New(e.Reason.code(), e.Message)
	details := []protoadapt.MessageV1{&errdetails.ErrorInfo{Reason: string(e.Reason), Domain: Domain}}
	if e.RetryAfter > 0 {
		details = append(details, &errdetails.RetryInfo{RetryDelay: durationpb.New(e.RetryAfter)})
	}
	detailed, err := plain.WithDetails(details...)
	if err != nil {
		return plain
	}
	return detailed
}

// ReasonOf returns the reason of a fault, on either side of the network, and ""
// for any other error.
func ReasonOf(err error) Reason { return Reason(detail[*errdetails.ErrorInfo](err).GetReason()) }

// RetryAfter returns the pause that a fault asks for, or 0.
func RetryAfter(err error) time.Duration {
	return detail[*errdetails.RetryInfo](err).GetRetryDelay().AsDuration()
}

func detail[T any](err error) (none T) {
	for _, d := range status.Convert(err).Details() {
		if found, ok := d.(T); ok {
			return found
		}
	}
	return none
}
