package formats_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/formats"
)

// write does not close the writer, as Write promises to hold nothing back.
func write(t require.TestingT, format string, doc *medrelv1.Document, result *medrelv1.ExtractResponse) (file string, omitted int) {
	var out strings.Builder
	w, err := formats.NewWriter(&out, format)
	require.NoError(t, err)
	require.NoError(t, w.Write(doc, result))
	return out.String(), w.Omitted()
}

func TestTable(t *testing.T) {
	table, _ := write(t, "table", &medrelv1.Document{}, &medrelv1.ExtractResponse{
		Entities: []*medrelv1.Entity{
			{Type: "Disease", Name: "肝炎", Mentions: []int32{0}},
			{Type: "Chemical", Name: "lithium", ConceptId: "D008094", Mentions: []int32{1, 2}},
		},
		Relations: []*medrelv1.Relation{{Type: "CID", Head: 1, Probability: 0.876, Evidence: []*medrelv1.Evidence{
			{Text: strings.Repeat("lithium\n", 9)}, {Text: strings.Repeat("肝", 36)},
		}}},
	})
	assert.Equal(t, "── document-1 "+strings.Repeat("─", 66)+`

Chemical
  lithium  D008094  2 mentions

Disease
  肝炎     no id    1 mention

Relations
  0.88  lithium ─induces→ 肝炎
        │ lithium lithium lithium lithium lithium lithium lithium lithium
        │ lithium
        │
        │ `+strings.Repeat("肝", 35)+`
        │ 肝
`, table)

	table, _ = write(t, "table", &medrelv1.Document{}, &medrelv1.ExtractResponse{})
	assert.Contains(t, table, "No entities found.\n\nNo relations found.\n")
}

func TestControlCharactersStayText(t *testing.T) {
	const controls = "\x00\x1b\r\x7f\u0085\u009b\u2028\u202e"
	const text = "a" + controls + "\n\tb"
	doc := &medrelv1.Document{Id: text, Text: text}
	result := &medrelv1.ExtractResponse{
		DocumentId: text,
		Mentions:   []*medrelv1.Mention{{End: 12, Text: text, Type: text, ConceptIds: []string{text}}},
		Entities:   []*medrelv1.Entity{{Type: text, Name: text, ConceptId: text}},
		Relations:  []*medrelv1.Relation{{Type: text, Evidence: []*medrelv1.Evidence{{Text: text}}}},
	}
	lines := map[string]int{"table": 8, "jsonl": 1, "pubtator": 5}
	for _, format := range formats.OutputFormats() {
		file, _ := write(t, format, doc, result)
		assert.False(t, strings.ContainsAny(file, controls), "%q", file)
		assert.Equal(t, lines[format], strings.Count(file, "\n"), file)
	}

	line, _ := write(t, "jsonl", doc, result)
	parsed := &medrelv1.ExtractResponse{}
	require.NoError(t, protojson.Unmarshal([]byte(line), parsed))
	requireSame(t, result, parsed)
}

func TestWriteErrors(t *testing.T) {
	_, err := formats.NewWriter(io.Discard, "csv")
	require.ErrorIs(t, err, fault.InvalidRequest)

	reader, closed := io.Pipe()
	require.NoError(t, reader.Close())
	for _, format := range formats.OutputFormats() {
		w, err := formats.NewWriter(closed, format)
		require.NoError(t, err)
		require.ErrorIs(t, w.Write(&medrelv1.Document{}, &medrelv1.ExtractResponse{}), io.ErrClosedPipe, format)
	}

	w, err := formats.NewWriter(io.Discard, "pubtator")
	require.NoError(t, err)
	err = w.Write(&medrelv1.Document{Text: "é"}, &medrelv1.ExtractResponse{Mentions: []*medrelv1.Mention{{End: 2}}})
	require.ErrorContains(t, err, "outside the text")
}

func TestWritePieces(t *testing.T) {
	var out strings.Builder
	require.NoError(t, formats.WritePieces(&out, &medrelv1.Pieces{Ids: []int32{7, 9}, Starts: []int32{0, 4}, Ends: []int32{3, 6}}, nil))
	require.NoError(t, formats.WritePieces(&out, nil, nil))
	require.NoError(t, formats.WritePieces(&out, nil, errors.New("bad")))
	assert.Equal(t, []string{`{"ids":[7,9],"offsets":[[0,3],[4,6]]}`, `{"ids":[],"offsets":[]}`, `{"error":"bad"}`, ""}, strings.Split(out.String(), "\n"))
}
