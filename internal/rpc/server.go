// Package rpc is the gRPC plumbing that every service and client shares: limits,
// validation, how errors cross the network, and where a server may listen.
package rpc

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"

	"buf.build/go/protovalidate"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/medrel/medrel/internal/fault"
)

// NewServer returns a server that takes messages of up to messageBytes, checks
// each against its contract, and outlives a handler's panic.
func NewServer(log *slog.Logger, messageBytes int) *grpc.Server {
	return grpc.NewServer(
		grpc.MaxRecvMsgSize(messageBytes),
		// Stop must not return while a handler still uses a model.
		grpc.WaitForHandlers(true),
		grpc.UnaryInterceptor(func(ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (reply any, err error) {
			defer finish(log, info.FullMethod, &err)
			if err := validate(req); err != nil {
				return nil, err
			}
			return handler(ctx, req)
		}),
		grpc.StreamInterceptor(func(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) (err error) {
			defer finish(log, info.FullMethod, &err)
			return handler(server, validatingStream{stream})
		}),
	)
}

type validatingStream struct{ grpc.ServerStream }

func (s validatingStream) RecvMsg(message any) error {
	if err := s.ServerStream.RecvMsg(message); err != nil {
		return err
	}
	return validate(message)
}

// validate names the first field that breaks a rule, but not its value.
func validate(message any) error {
	m, ok := message.(proto.Message)
	if !ok {
		return nil
	}
	err := protovalidate.Validate(m, protovalidate.WithFailFast())
	if invalid, ok := errors.AsType[*protovalidate.ValidationError](err); ok {
		first := invalid.Violations[0].Proto
		return fault.InvalidRequest.Errorf("%s: %s", protovalidate.FieldPathString(first.GetField()), first.GetMessage())
	}
	return err
}

// finish turns a handler's outcome into what its caller may see. A cause that
// was not written for callers goes to the log alone.
func finish(log *slog.Logger, method string, err *error) {
	if cause := recover(); cause != nil {
		// The value could hold a document's text. Its type and the stack cannot.
		*err = fmt.Errorf("panic of type %T\n%s", cause, debug.Stack())
	}
	if *err == nil {
		return
	}
	if _, ok := status.FromError(*err); ok {
		return
	}
	if errors.Is(*err, context.Canceled) || errors.Is(*err, context.DeadlineExceeded) {
		*err = status.FromContextError(*err).Err()
		return
	}
	log.Error("a call failed", "method", method, "cause", *err)
	*err = status.Error(codes.Internal, "medrel failed on its own side; its log has the cause")
}
