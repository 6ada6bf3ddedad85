package rpc_test

import (
	"context"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/auth"
	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/rpc"
)

// handler is a service whose one method is a function.
type handler struct {
	medrelv1.UnimplementedTokenizerServiceServer
	work func(context.Context) error
}

func (h handler) Tokenize(ctx context.Context, _ *medrelv1.TokenizeRequest) (*medrelv1.TokenizeResponse, error) {
	return &medrelv1.TokenizeResponse{}, h.work(ctx)
}

func serve(t *testing.T, server *rpc.Server, work func(context.Context) error) *grpc.ClientConn {
	medrelv1.RegisterTokenizerServiceServer(server, handler{work: work})
	conn, err := server.InMemory()
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(); server.Stop() })
	return conn
}

func call(ctx context.Context, conn grpc.ClientConnInterface) error {
	_, err := medrelv1.NewTokenizerServiceClient(conn).Tokenize(ctx, &medrelv1.TokenizeRequest{ModelVersion: "x"})
	return err
}

func public(log *strings.Builder, rate float64) *rpc.Server {
	logger := slog.New(slog.NewTextHandler(log, nil))
	return rpc.NewPublicServer(rpc.Options{Log: logger}, rpc.Policy{
		Callers: &auth.Authenticator{}, Roles: func(string) []caller.Role { return []caller.Role{caller.Extract} }, Rate: rate, Audit: logger,
	})
}

func as(t *testing.T, name string) context.Context {
	return caller.With(t.Context(), caller.Caller{Name: name, Roles: []caller.Role{caller.Extract}})
}

func TestEachCallerHasARateOfItsOwn(t *testing.T) {
	conn := serve(t, public(&strings.Builder{}, 0.001), func(context.Context) error { return nil })
	require.NoError(t, call(as(t, "a"), conn))
	err := call(as(t, "a"), conn)
	assert.Equal(t, codes.ResourceExhausted, status.Code(err))
	assert.InDelta(t, 1000, fault.RetryAfter(err).Seconds(), 100)
	require.NoError(t, call(as(t, "b"), conn))
}

func TestAStreamedDocumentWaitsFailsAloneAndIsAudited(t *testing.T) {
	var log strings.Builder
	server, tries := public(&log, 0), 0
	conn := serve(t, server, func(ctx context.Context) error {
		err := rpc.Document(ctx, func(context.Context) error { panic("secret") })
		assert.Equal(t, fault.Internal, fault.ReasonOf(err))
		return rpc.Document(ctx, func(ctx context.Context) error {
			if tries++; tries < 3 {
				return fault.Busy.Retry(time.Millisecond, "busy")
			}
			rpc.Note(ctx, "model_version", "v2")
			return nil
		})
	})
	require.NoError(t, call(as(t, "ward"), conn))
	server.Stop()
	assert.Regexp(t, `caller=ward .*Tokenize:document code=INTERNAL .*\n.*caller=ward .*Tokenize:document code=OK .*model_version=v2\n.*Tokenize code=OK`, log.String())
	assert.NotContains(t, log.String(), "secret")
}

func TestALinkPassesOnTheCallerAndKeepsTheOperatorsBusiness(t *testing.T) {
	var log strings.Builder
	quiet, failures := slog.New(slog.DiscardHandler), make(chan error, 2)
	service := serve(t, rpc.NewInternalServer(rpc.Options{Log: quiet}, ""), func(ctx context.Context) error {
		assert.Equal(t, caller.From(as(t, "Zoë")), caller.From(ctx))
		_, hasDeadline := ctx.Deadline()
		assert.True(t, hasDeadline)
		return <-failures
	})
	server := public(&log, 0)
	conn := serve(t, server, func(ctx context.Context) error { return call(ctx, rpc.Link{Conn: service, Log: quiet}) })
	meet := func(causes ...error) error {
		for _, cause := range causes {
			failures <- cause
		}
		ctx, cancel := context.WithTimeout(as(t, "Zoë"), time.Minute)
		defer cancel()
		return call(ctx, conn)
	}

	require.NoError(t, meet(status.Error(codes.Unavailable, "gone"), nil))
	assert.Equal(t, fault.Internal, fault.ReasonOf(meet(status.Error(codes.Unauthenticated, "wrong certificate"))))
	assert.Contains(t, meet(fault.BadBundle.Errorf("run setup")).Error(), "tell its operator")
	assert.Contains(t, meet(fault.InvalidMention.Errorf("mention 3")).Error(), "mention 3")
	server.Stop()
	assert.Regexp(t, `(?s)wrong certificate.*run setup`, log.String())
}

type echo struct {
	medrelv1.UnimplementedExtractionServiceServer
}

func (echo) ExtractStream(stream medrelv1.ExtractionService_ExtractStreamServer) error {
	for {
		if _, err := stream.Recv(); err != nil {
			return err
		}
		if err := stream.Send(&medrelv1.ExtractResponse{}); err != nil {
			return err
		}
	}
}

func TestAnOpenStreamEndsWhenItsCallerLosesTheRight(t *testing.T) {
	var needed atomic.Value
	needed.Store(caller.Extract)
	server := rpc.NewPublicServer(rpc.Options{Log: slog.New(slog.DiscardHandler)}, rpc.Policy{
		Callers: &auth.Authenticator{}, Roles: func(string) []caller.Role { return []caller.Role{needed.Load().(caller.Role)} },
	})
	medrelv1.RegisterExtractionServiceServer(server, echo{})
	stream, err := medrelv1.NewExtractionServiceClient(serve(t, server, nil)).ExtractStream(as(t, "ward"))
	require.NoError(t, err)
	ask := func() error {
		require.NoError(t, stream.Send(&medrelv1.ExtractRequest{Document: &medrelv1.Document{}}))
		_, err := stream.Recv()
		return err
	}
	require.NoError(t, ask())
	needed.Store(caller.Admin)
	assert.Equal(t, codes.PermissionDenied, status.Code(ask()))
}
