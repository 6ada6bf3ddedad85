package client_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/client"
)

// extractor stands for a gateway, and returns the snapshot that it read.
type extractor struct {
	grpc.ClientConnInterface
	read func(*medrelv1.ExtractRequest) (snapshot string)
}

func (e extractor) Invoke(_ context.Context, _ string, req, reply any, _ ...grpc.CallOption) error {
	if asked, ok := req.(*medrelv1.ExtractRequest); ok {
		reply.(*medrelv1.ExtractResponse).KnowledgeVersion = e.read(asked)
	}
	return nil
}

func evaluate(t *testing.T, feature string, read func(*medrelv1.ExtractRequest) string) error {
	t.Helper()
	mentions := []*medrelv1.Mention{{End: 1}}
	corpus := []*medrelv1.Document{{Id: "1", Mentions: mentions}, {Id: "2", Mentions: mentions}}
	model := &medrelv1.Model{Manifest: &medrelv1.Manifest{Features: []string{feature}}}
	_, err := client.New(extractor{read: read}).Evaluate(t.Context(), model, corpus, medrelv1.EntitySource_ENTITY_SOURCE_GIVEN, nil)
	return err
}

func TestAnEvaluationReadsOneSnapshot(t *testing.T) {
	for _, byDocument := range []map[string]string{{"1": "old", "2": "new"}, {"2": "first import"}, {"1": "given up"}} {
		err := evaluate(t, "knowledge/medi/pair", func(req *medrelv1.ExtractRequest) string { return byDocument[req.GetDocument().GetId()] })
		assert.ErrorContains(t, err, "knowledge changed", byDocument)
	}
}

func TestTheCorpusIsLeftOutOnlyForAModelThatReadsKnowledge(t *testing.T) {
	for feature, want := range map[string][]uint32{"knowledge/medi/pair": {1, 2}, "in_title": nil} {
		require.NoError(t, evaluate(t, feature, func(req *medrelv1.ExtractRequest) string {
			assert.Equal(t, want, req.GetKnowledge().GetLeftOutArticles())
			return ""
		}))
	}
}
