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

func write(t require.TestingT, format string, doc *medrelv1.Document, result *medrelv1.ExtractResponse) (file string, omitted string) {
	var out strings.Builder
	w, err := formats.NewWriter(&out, format)
	require.NoError(t, err)
	require.NoError(t, w.Write(doc, result))
	before := out.Len()
	require.NoError(t, w.Close())
	require.LessOrEqual(t, out.Len()-before, len("</collection>\n"), "Write held something back")
	return out.String(), w.Omitted()
}

func TestTable(t *testing.T) {
	table, _ := write(t, "table", &medrelv1.Document{}, &medrelv1.ExtractResponse{
		Mentions: make([]*medrelv1.Mention, 3),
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

func TestTimelineShowsWhereOrderIsUnknown(t *testing.T) {
	table, _ := write(t, "table", &medrelv1.Document{Id: "a"}, &medrelv1.ExtractResponse{
		Mentions: []*medrelv1.Mention{{Assertion: medrelv1.Assertion_ASSERTION_NEGATED}},
		Entities: []*medrelv1.Entity{{Name: "admitted"}, {Name: "2 May"}, {Name: "fever"}, {Name: "rash", Mentions: []int32{0}}, {Name: "went home"}},
		Timeline: []*medrelv1.TimelineStep{
			{Entities: []int32{0, 1}, Time: "2030-05-02"},
			{Entities: []int32{2}, After: []int32{0}},
			{Entities: []int32{3}, After: []int32{0}},
			{Entities: []int32{4}, After: []int32{2, 1}},
		},
		Notices: []string{"a context was cut"},
	})
	assert.Equal(t, "── a "+strings.Repeat("─", 75)+`

Timeline
  1  2030-05-02  admitted · 2 May
  ↓
  2              fever
  ┊ order unknown (3 is after 1)
  3              rash (negated)
  ↓ (4 is also after 2)
  4              went home

Note: a context was cut
`, table)
}

func TestResultsBecomeLinksInTheirOrder(t *testing.T) {
	doc := &medrelv1.Document{Id: "a", Text: "Fever on 2 May, then rash."}
	result := &medrelv1.ExtractResponse{
		RelatesMentions: true,
		Mentions: []*medrelv1.Mention{
			{Start: 0, End: 5, Type: "EVENT"},
			{Start: 9, End: 14, Type: "TIMEX3"},
			{Start: 21, End: 25, Type: "EVENT", Id: "E0", Assertion: medrelv1.Assertion_ASSERTION_NEGATED},
		},
		Entities:  []*medrelv1.Entity{{Mentions: []int32{0}}, {Mentions: []int32{1}, Time: "2030-05-02"}, {Mentions: []int32{2}}},
		Relations: []*medrelv1.Relation{{Type: "AFTER", Head: 2, Tail: 1, Probability: 0.5}, {Type: "OVERLAP", Tail: 1, Probability: 0.9}},
	}
	file, _ := write(t, "i2b2", doc, result)
	assert.Equal(t, `<?xml version="1.0" encoding="UTF-8" ?>
<ClinicalNarrativeTemporalAnnotation>
<TEXT><![CDATA[Fever on 2 May, then rash.]]></TEXT>
<TAGS>
<EVENT id="E1" start="0" end="5" text="Fever" modality="" polarity="" type="" />
<EVENT id="E0" start="21" end="25" text="rash" modality="FACTUAL" polarity="NEG" type="" />
<TIMEX3 id="T0" start="9" end="14" text="2 May" type="" val="2030-05-02" mod="" />
<TLINK id="TL0" fromID="E0" fromText="rash" toID="T0" toText="2 May" type="AFTER" />
<TLINK id="TL1" fromID="E1" fromText="Fever" toID="T0" toText="2 May" type="OVERLAP" />
</TAGS>
</ClinicalNarrativeTemporalAnnotation>
`, file)
	file, _ = write(t, "brat", doc, result)
	assert.True(t, strings.HasSuffix(file, "R1\tAFTER Arg1:T3 Arg2:T2\nR2\tOVERLAP Arg1:T1 Arg2:T2\n"), file)
	assert.Empty(t, result.GetMentions()[0].GetId(), "the result was changed")

	line, _ := write(t, "jsonl", doc, result)
	scored, errs := read(line, formats.ReadOptions{TextOptional: true})
	require.Empty(t, errs)
	assert.Equal(t, "E0", scored[0].GetLinks()[0].GetFromId())
}

func TestFolderKeepsFilesInsideAndReplacesNone(t *testing.T) {
	dir := t.TempDir()
	w, err := formats.NewFolderWriter(dir, "brat")
	require.NoError(t, err)
	for _, id := range []string{"../up", "notes/a.txt", "a", "1.5"} {
		require.NoError(t, w.Write(&medrelv1.Document{Id: id, Text: "rash"}, nil))
	}
	require.ErrorIs(t, w.Write(&medrelv1.Document{Id: "a", Text: "fever"}, nil), fault.InvalidRequest)
	docs, err := formats.ReadFile(dir, formats.ReadOptions{})
	require.NoError(t, err)
	assert.Equal(t, []string{"1.5", "_._up", "a"}, ids(docs))
	assert.Equal(t, "rash", docs[2].GetText())

	w, err = formats.NewWriter(io.Discard, "i2b2")
	require.NoError(t, err)
	require.NoError(t, w.Write(docs[0], nil))
	require.ErrorContains(t, w.Write(docs[1], nil), "--out")
}

func TestControlCharactersStayText(t *testing.T) {
	const controls = "\x00\x1b\r\x7f\u0085\u009b\u2028\u202e"
	const text = "a" + controls + "\n\tb"
	doc := &medrelv1.Document{Id: text, Text: text, Source: &medrelv1.Source{Patient: text}}
	result := &medrelv1.ExtractResponse{
		DocumentId: text,
		Mentions:   []*medrelv1.Mention{{End: 12, Text: text, Type: text, ConceptIds: []string{text}}},
		Entities:   []*medrelv1.Entity{{Type: text, Name: text, ConceptId: text, Mentions: []int32{0}}},
		Relations:  []*medrelv1.Relation{{Type: text, Evidence: []*medrelv1.Evidence{{Text: text}}}, {Type: "CID", Evidence: []*medrelv1.Evidence{{Text: text}}}},
		Notices:    []string{text},
	}
	lines := map[string]int{"table": 13, "jsonl": 1, "pubtator": 6, "fhir": 1, "brat": 4}
	for _, format := range formats.OutputFormats() {
		file, _ := write(t, format, doc, result)
		assert.False(t, strings.ContainsAny(file, controls), "%q", file)
		if lines[format] > 0 { // XML keeps a text's own line breaks
			assert.Equal(t, lines[format], strings.Count(file, "\n"), file)
		}
	}

	line, _ := write(t, "jsonl", doc, result)
	parsed := &medrelv1.ExtractResponse{}
	require.NoError(t, protojson.Unmarshal([]byte(line), parsed))
	requireSame(t, result, parsed)
}

func TestWriteErrors(t *testing.T) {
	_, err := formats.NewWriter(io.Discard, "csv")
	require.ErrorIs(t, err, fault.InvalidRequest)

	doc := &medrelv1.Document{Text: "a", Source: &medrelv1.Source{Patient: "1"}}
	reader, closed := io.Pipe()
	require.NoError(t, reader.Close())
	for _, format := range formats.OutputFormats() {
		w, err := formats.NewWriter(closed, format)
		require.NoError(t, err)
		require.ErrorIs(t, w.Write(doc, &medrelv1.ExtractResponse{Mentions: []*medrelv1.Mention{{End: 1}}}), io.ErrClosedPipe, format)
	}

	w, err := formats.NewWriter(io.Discard, "pubtator")
	require.NoError(t, err)
	err = w.Write(&medrelv1.Document{Text: "é"}, &medrelv1.ExtractResponse{Mentions: []*medrelv1.Mention{{End: 2}}})
	require.ErrorContains(t, err, "past the end")
}

func TestWritePieces(t *testing.T) {
	var out strings.Builder
	require.NoError(t, formats.WritePieces(&out, &medrelv1.Pieces{Ids: []int32{7, 9}, Starts: []int32{0, 4}, Ends: []int32{3, 6}}, nil))
	require.NoError(t, formats.WritePieces(&out, nil, nil))
	require.NoError(t, formats.WritePieces(&out, nil, errors.New("bad")))
	assert.Equal(t, []string{`{"ids":[7,9],"offsets":[[0,3],[4,6]]}`, `{"ids":[],"offsets":[]}`, `{"error":"bad"}`, ""}, strings.Split(out.String(), "\n"))
}
