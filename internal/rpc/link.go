package rpc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/medrel/medrel/internal/fault"
)

// Link is the gateway's way to one service. A call whose contract declares it
// idempotent fails over to another replica. What goes wrong between the two is
// logged, and the caller learns only whether to try again.
type Link struct {
	Service string
	Conn    grpc.ClientConnInterface
	Log     *slog.Logger
}

// Invoke implements grpc.ClientConnInterface.
func (l Link) Invoke(ctx context.Context, method string, req, reply any, options ...grpc.CallOption) error {
	invoke := func(ctx context.Context) error {
		return l.translate(ctx, l.Conn.Invoke(ctx, method, req, reply, options...))
	}
	if idempotent(method) {
		return Failover(ctx, invoke)
	}
	return invoke(ctx)
}

// NewStream implements grpc.ClientConnInterface. Only a stream's user can start it again.
func (l Link) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	stream, err := l.Conn.NewStream(ctx, desc, method, options...)
	if err != nil {
		return nil, l.translate(ctx, err)
	}
	return linkStream{stream, func(err error) error { return l.translate(ctx, err) }}, nil
}

type linkStream struct {
	grpc.ClientStream
	translate func(error) error
}

func (s linkStream) RecvMsg(message any) error { return s.translate(s.ClientStream.RecvMsg(message)) }

func (l Link) translate(ctx context.Context, err error) error {
	if err == nil || errors.Is(err, io.EOF) || fault.ReasonOf(err) != "" {
		return err
	}
	switch cause := status.Convert(err); cause.Code() {
	case codes.Unavailable:
		l.Log.WarnContext(ctx, "a service did not answer", "service", l.Service, "cause", cause.Message())
		return fault.Unavailable.Retry(time.Second, "a part of medrel is not available now: try again shortly")
	case codes.ResourceExhausted:
		return fault.LimitExceeded.Errorf("the request gives rise to more data than medrel's services pass to each other: split it")
	case codes.Unauthenticated, codes.Unimplemented, codes.Internal, codes.Unknown:
		return fmt.Errorf("calling the %s service: %s: %s", l.Service, cause.Code(), cause.Message())
	default:
		return err
	}
}

func idempotent(method string) bool {
	name := strings.ReplaceAll(strings.TrimPrefix(method, "/"), "/", ".")
	descriptor, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(name))
	if err != nil {
		return false
	}
	options, _ := descriptor.Options().(*descriptorpb.MethodOptions)
	return options.GetIdempotencyLevel() != descriptorpb.MethodOptions_IDEMPOTENCY_UNKNOWN
}
