package rpc_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/rpc"
)

// failing fails in the way that its model version names.
type failing struct {
	medrelv1.UnimplementedTokenizerServiceServer
}

func (failing) Tokenize(_ context.Context, req *medrelv1.TokenizeRequest) (*medrelv1.TokenizeResponse, error) {
	switch req.GetModelVersion() {
	case "panic":
		panic(req.GetText())
	case "private":
		return nil, errors.New("disk on fire")
	}
	return nil, fault.UnknownModel.Errorf("no such model")
}

func TestWhatACallerSeesOfAFailure(t *testing.T) {
	var log strings.Builder
	server := rpc.NewInternalServer(rpc.Options{Log: slog.New(slog.NewTextHandler(&log, nil))}, "")
	medrelv1.RegisterTokenizerServiceServer(server, failing{})
	conn, err := server.InMemory()
	require.NoError(t, err)
	defer conn.Close()
	call := func(version, text string) *status.Status {
		_, err := medrelv1.NewTokenizerServiceClient(conn).Tokenize(t.Context(), &medrelv1.TokenizeRequest{ModelVersion: version, Text: text})
		return status.Convert(err)
	}

	assert.Equal(t, codes.Internal, call("panic", "secret").Code())
	assert.NotContains(t, call("private", "").Message(), "fire")
	assert.Equal(t, "model_version: value is required", call("", "").Message())
	unknown := call("x", "")
	assert.Equal(t, codes.NotFound, unknown.Code())
	assert.Equal(t, "UNKNOWN_MODEL", unknown.Details()[0].(*errdetails.ErrorInfo).GetReason())

	server.Stop()
	assert.Contains(t, log.String(), "disk on fire")
	assert.Contains(t, log.String(), "panic of type string")
	assert.NotContains(t, log.String(), "secret")
}
