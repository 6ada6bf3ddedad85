package gateway_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	"github.com/medrel/medrel/gateway"
	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/knowledge"
)

type databaseDown struct{ knowledge.Source }

func (databaseDown) Resolve(context.Context, string) (string, error) {
	return "", errors.New("the database is down")
}

// noPairs stands for services that find no candidates.
type noPairs struct{ grpc.ClientConnInterface }

func (noPairs) Invoke(_ context.Context, _ string, req, reply any, _ ...grpc.CallOption) error {
	if generate, ok := req.(*medrelv1.GenerateRequest); ok {
		reply.(*medrelv1.GenerateResponse).KnowledgeVersion = generate.GetKnowledge().GetSnapshot()
	}
	return nil
}

// A job waits out the database between its turns, so no document of one may fail for it.
func TestAPinnedDocumentNeedsNoDatabase(t *testing.T) {
	extract := gateway.New(nil, databaseDown{}, gateway.Services{Tokenizer: noPairs{}, Candidates: noPairs{}}).With(&medrelv1.Model{})
	for _, snapshot := range []string{"", "digest"} {
		response, err := extract(t.Context(), &medrelv1.ExtractRequest{
			Document:  &medrelv1.Document{Text: "rash", Mentions: []*medrelv1.Mention{{End: 4, Type: "Disease"}}},
			Knowledge: &medrelv1.KnowledgeChoice{Snapshot: snapshot},
		})
		require.NoError(t, err)
		assert.Equal(t, snapshot, response.GetKnowledgeVersion())
	}
}
