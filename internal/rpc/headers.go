package rpc

import (
	"context"

	"go.opentelemetry.io/otel/propagation"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"github.com/medrel/medrel/internal/caller"
)

// traceHeader is all of a caller's trace context that is kept: tracestate and
// baggage are free text.
const traceHeader = "traceparent"

// ContinueTrace returns a context in the trace that a traceparent header names, if it is valid.
func ContinueTrace(ctx context.Context, traceparent string) context.Context {
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{traceHeader: traceparent})
}

func continueTrace(ctx context.Context) context.Context {
	return ContinueTrace(ctx, header(ctx, traceHeader))
}

// forwarding passes a context's caller and trace on with each call. gRPC passes on its deadline.
func forwarding() []grpc.DialOption {
	forward := func(ctx context.Context) context.Context {
		headers := propagation.MapCarrier{}
		propagation.TraceContext{}.Inject(ctx, headers)
		return metadata.AppendToOutgoingContext(caller.Forward(ctx), traceHeader, headers[traceHeader])
	}
	return []grpc.DialOption{
		grpc.WithUnaryInterceptor(func(
			ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption,
		) error {
			return invoke(forward(ctx), method, req, reply, conn, options...)
		}),
		grpc.WithStreamInterceptor(func(
			ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption,
		) (grpc.ClientStream, error) {
			return open(forward(ctx), desc, conn, method, options...)
		}),
	}
}
