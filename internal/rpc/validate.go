package rpc

import (
	"cmp"
	"context"
	"errors"

	"buf.build/go/protovalidate"
	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"

	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/fault"
)

// checkedStream gives a handler only messages that keep to their contract.
type checkedStream struct {
	grpc.ServerStream
	ctx context.Context
	// admit, if set, must pass for each message.
	admit func() (caller.Caller, error)
}

func (s checkedStream) Context() context.Context { return s.ctx }

func (s checkedStream) RecvMsg(message any) error {
	r := &received{message: message}
	if err := s.ServerStream.RecvMsg(r); err != nil {
		return err
	}
	if s.admit != nil {
		if _, err := s.admit(); err != nil {
			return err
		}
	}
	if r.malformed {
		return fault.InvalidRequest.Errorf("the request is not a protobuf message of this method's type, or a string in it is not UTF-8")
	}
	return Validate(message)
}

// received is a message, or the news that it could not be decoded. gRPC itself
// would report that as the server's own failure.
type received struct {
	message   any
	malformed bool
}

type codec struct{ encoding.CodecV2 }

func (c codec) Unmarshal(data mem.BufferSlice, into any) error {
	r, ok := into.(*received)
	if !ok {
		return c.CodecV2.Unmarshal(data, into)
	}
	r.malformed = c.CodecV2.Unmarshal(data, r.message) != nil
	return nil
}

// Validate names the first field that breaks a rule, but not its value.
func Validate(message any) error {
	m, ok := message.(proto.Message)
	if !ok {
		return nil
	}
	err := protovalidate.Validate(m, protovalidate.WithFailFast())
	if invalid, ok := errors.AsType[*protovalidate.ValidationError](err); ok {
		first := invalid.Violations[0].Proto
		field := cmp.Or(protovalidate.FieldPathString(first.GetField()), "the request")
		return fault.InvalidRequest.Errorf("%s: %s", field, first.GetMessage())
	}
	return err
}
