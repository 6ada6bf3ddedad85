package intake_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/intake"
)

// extract gives back a document's mentions, and two relations that share the whole text as their evidence.
var extract = intake.Wrap(func(_ context.Context, req *medrelv1.ExtractRequest) (*medrelv1.ExtractResponse, error) {
	doc := req.GetDocument()
	if req.GetModel() == "missing" {
		return nil, fault.UnknownModel.Errorf("no such model")
	}
	evidence := []*medrelv1.Evidence{{End: int32(len([]rune(doc.GetText())))}}
	return &medrelv1.ExtractResponse{
		DocumentId: doc.GetId(), Mentions: doc.GetMentions(), Entities: []*medrelv1.Entity{{Name: "rash"}},
		Relations: []*medrelv1.Relation{{Type: "CID", Evidence: evidence}, {Type: "CID", Evidence: evidence}},
	}, nil
})

func TestOffsetsFollowTheUnit(t *testing.T) {
	const before = "é🩺\r\n"
	for unit, start := range map[medrelv1.OffsetUnit]int{
		medrelv1.OffsetUnit_OFFSET_UNIT_CODE_POINT: len([]rune(before)),
		medrelv1.OffsetUnit_OFFSET_UNIT_UTF8:       len(before),
		medrelv1.OffsetUnit_OFFSET_UNIT_UTF16:      len(utf16.Encode([]rune(before))),
	} {
		mention := &medrelv1.Mention{Start: int32(start), End: int32(start + 4), Type: "Disease", Text: "rash"}
		req := &medrelv1.ExtractRequest{OffsetUnit: unit, OutputFormat: "pubtator", Document: &medrelv1.Document{Text: before + "rash", Mentions: []*medrelv1.Mention{mention}}}
		sent := proto.Clone(req)
		result, err := extract(t.Context(), req)
		require.NoError(t, err)
		assert.True(t, proto.Equal(sent, req))
		assert.True(t, proto.Equal(mention, result.GetMentions()[0]))
		assert.Equal(t, mention.GetEnd(), result.GetRelations()[1].GetEvidence()[0].GetEnd())
		assert.Contains(t, result.GetOutput(), "\t4\t8\trash\t")
		assert.Contains(t, result.GetNotices()[0], "left out")
		assert.Empty(t, result.GetText())
	}
	for want, m := range map[string]*medrelv1.Mention{
		"offsets 2 to 9, in a text of 9 UTF-16 units) lies outside the text, or cuts a character": {Start: 2, End: 9},
		"offsets 4 to 8, in a text of 9 UTF-16 units) has a text that differs":                    {Start: 4, End: 8, Text: "rash"},
	} {
		_, err := extract(t.Context(), &medrelv1.ExtractRequest{
			OffsetUnit: medrelv1.OffsetUnit_OFFSET_UNIT_UTF16, Document: &medrelv1.Document{Text: before + "rash", Mentions: []*medrelv1.Mention{m}},
		})
		require.ErrorContains(t, err, want)
	}
}

func TestAFileStandsForItsDocument(t *testing.T) {
	result, err := extract(t.Context(), &medrelv1.ExtractRequest{
		OutputFormat: "FHIR", File: &medrelv1.InputFile{Content: []byte("<p>a &amp; b</p>"), Source: &medrelv1.Source{Patient: "Patient/1", Id: "n1"}},
	})
	require.NoError(t, err)
	assert.Equal(t, "a & b", result.GetText())
	assert.Equal(t, "n1", result.GetSource().GetId())
	assert.Contains(t, result.GetOutput(), `"subject":{"reference":"Patient/1"}`)
}

func TestAWithdrawnNoteIsNotRead(t *testing.T) {
	result, err := extract(t.Context(), &medrelv1.ExtractRequest{OutputFormat: "fhir", Document: &medrelv1.Document{
		Id: "n", Text: "rash", Source: &medrelv1.Source{Patient: "7", Status: medrelv1.NoteStatus_NOTE_STATUS_CANCELLED},
	}})
	require.NoError(t, err)
	assert.True(t, result.GetSkipped())
	assert.Empty(t, result.GetRelations())
	assert.Equal(t, []string{"skipped: the note is marked cancelled"}, result.GetNotices())
	assert.Contains(t, result.GetOutput(), "DELETE")
}

func TestSeveralDocumentsMustBeAskedFor(t *testing.T) {
	req := &medrelv1.ExtractRequest{File: &medrelv1.InputFile{Content: []byte("id,text\n1,a\n2,b,c\n3,d\n")}}
	_, err := extract(t.Context(), req)
	require.ErrorContains(t, err, "file.multiple")

	req.File.Multiple = true
	all, err := extract(t.Context(), req)
	require.NoError(t, err)
	require.Len(t, all.GetResults(), 3)
	assert.Equal(t, string(fault.InvalidRequest), all.GetResults()[1].GetFailure().GetReason())
	assert.Equal(t, "3", all.GetResults()[2].GetDocumentId())

	req.Model = "missing"
	_, err = extract(t.Context(), req)
	require.ErrorIs(t, err, fault.UnknownModel)

	req.File.Content = []byte("id,text\n" + strings.Repeat("1,a\n", 1001))
	_, err = extract(t.Context(), req)
	require.ErrorIs(t, err, fault.LimitExceeded)
}

func TestABrokenUploadIsTheCallersFault(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte("rash"))
	require.NoError(t, err)
	require.NoError(t, w.Flush())
	for _, req := range []*medrelv1.ExtractRequest{
		{File: &medrelv1.InputFile{Content: packed.Bytes()}}, {File: &medrelv1.InputFile{Format: "docx"}}, {File: &medrelv1.InputFile{}, OutputFormat: "docx"},
	} {
		_, err := extract(t.Context(), req)
		require.ErrorIs(t, err, fault.InvalidRequest)
	}
}

func TestAReplyOverTheLimitIsRefusedBeforeItIsEncoded(t *testing.T) {
	sentence := []*medrelv1.Evidence{{Text: strings.Repeat("x", 1<<20)}}
	quoting := func(mebibytes int) intake.Extract {
		return intake.Wrap(func(context.Context, *medrelv1.ExtractRequest) (*medrelv1.ExtractResponse, error) {
			return &medrelv1.ExtractResponse{HeldBack: slices.Repeat([]*medrelv1.Relation{{Evidence: sentence}}, mebibytes)}, nil
		})
	}
	one := &medrelv1.ExtractRequest{Document: &medrelv1.Document{}}
	two := &medrelv1.ExtractRequest{File: &medrelv1.InputFile{Content: []byte("1|t|Rash.\n\n2|t|Fever.\n"), Multiple: true}}
	_, err := quoting(300)(t.Context(), one)
	require.NoError(t, err)
	_, err = quoting(600)(t.Context(), one)
	require.ErrorIs(t, err, fault.LimitExceeded)
	_, err = quoting(300)(t.Context(), two)
	require.ErrorIs(t, err, fault.LimitExceeded)
}
