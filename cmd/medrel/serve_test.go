package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/rpc"
	"github.com/medrel/medrel/trainer/trainertest"
)

func grpcurl(t *testing.T, args ...string) []byte {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "grpcurl", append([]string{"-plaintext"}, args...)...).CombinedOutput()
	require.NoError(t, err, "`make test` installs grpcurl\n%s", out)
	return out
}

func TestServe(t *testing.T) {
	u := trainedUser(t)
	address := u.serve()
	conn, err := rpc.Dial(address, rpc.Credentials{})
	require.NoError(t, err)
	defer conn.Close()
	extract := func(doc *medrelv1.Document) (*medrelv1.ExtractResponse, error) {
		return medrelv1.NewExtractionServiceClient(conn).Extract(t.Context(), &medrelv1.ExtractRequest{Model: "tiny", Document: doc, Threshold: new(float32)})
	}

	t.Run("grpcurl gets what the command line prints", func(t *testing.T) {
		assert.Contains(t, string(grpcurl(t, address, "grpc.health.v1.Health/Check")), `"SERVING"`)
		assert.NotContains(t, string(grpcurl(t, address, "list")), "InferenceService")
		request := `{"model": "tiny", "document": {"id": "stdin", "text": "` + note + `"}}`
		got := &medrelv1.ExtractResponse{}
		require.NoError(t, protojson.Unmarshal(grpcurl(t, "-d", request, address, "medrel.v1.ExtractionService/Extract"), got))
		assert.NotEmpty(t, got.GetRelations())
		assert.True(t, proto.Equal(u.extract(note)[0], got), got)
	})

	t.Run("a document's answer depends on no other", func(t *testing.T) {
		corpus := trainertest.Corpus(30, 4)
		together := u.extract(corpus, "--server", address, "--entities", "find", "--threshold", "0")
		alone := u.extract(strings.Split(corpus, "\n\n")[17], "--entities", "find", "--threshold", "0")
		assert.True(t, proto.Equal(alone[0], together[17]))
	})

	t.Run("nor on the order of its mentions", func(t *testing.T) {
		doc := &medrelv1.Document{Text: "Aspirin caused rash. Lithium relieved fever.", Mentions: []*medrelv1.Mention{
			{Start: 0, End: 7, Type: "Chemical"},
			{Start: 15, End: 19, Type: "Disease"},
			{Start: 21, End: 28, Type: "Chemical"},
			{Start: 38, End: 43, Type: "Disease"},
		}}
		want, err := extract(doc)
		require.NoError(t, err)
		require.Len(t, want.GetRelations(), 4)
		slices.Reverse(doc.GetMentions())
		got, err := extract(doc)
		require.NoError(t, err)
		assert.True(t, proto.Equal(want, got))
	})

	t.Run("bad requests name their cause", func(t *testing.T) {
		for cause, doc := range map[string]*medrelv1.Document{
			"the request: one of document": nil,
			"lies outside the text":        {Text: note, Mentions: []*medrelv1.Mention{{Start: 0, End: 999, Type: "Chemical"}}},
			"document.mentions[0].start":   {Text: note, Mentions: []*medrelv1.Mention{{Start: -1, End: 3, Type: "Chemical"}}},
			"title_end is 999":             {Text: note, TitleEnd: 999},
			"the limit is 1000000":         {Text: strings.Repeat("a", 1_000_001)},
		} {
			_, err := extract(doc)
			assert.Equal(t, codes.InvalidArgument, status.Code(err), cause)
			assert.ErrorContains(t, err, cause)
		}
	})
}
