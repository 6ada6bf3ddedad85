package formats_test

import (
	"flag"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/internal/limits"
)

const record = "7|t|Lithium é|x\n7|a|Renal and liver failure\n" +
	"7\t0\t7\tLithium\tChemical\tD008094\n" +
	"7\t12\t35\tRenal and liver failure\tDisease\tD051437|D017093\tRenal failure|liver failure\n" +
	"7\t22\t27\tliver\tDisease\t-1\n" +
	"7\tCID\tD008094\tD051437\n\n"

func recordDocument() *medrelv1.Document {
	return &medrelv1.Document{
		Id: "7", Text: "Lithium é|x Renal and liver failure", TitleEnd: 11,
		Mentions: []*medrelv1.Mention{
			{Start: 0, End: 7, Text: "Lithium", Type: "Chemical", ConceptIds: []string{"D008094"}},
			{
				Start: 12, End: 35, Text: "Renal and liver failure", Type: "Disease",
				ConceptIds: []string{"D051437", "D017093"}, Parts: []string{"Renal failure", "liver failure"},
			},
			{Start: 22, End: 27, Text: "liver", Type: "Disease"},
		},
		Relations: []*medrelv1.ConceptRelation{{Type: "CID", HeadId: "D008094", TailId: "D051437"}},
	}
}

func requireSame(t require.TestingT, want, got proto.Message) {
	require.True(t, proto.Equal(want, got), "want %v\ngot  %v", want, got)
}

func TestPubTatorAsPeopleSaveIt(t *testing.T) {
	two := record + record
	for name, file := range map[string]string{
		"clean":           two,
		"CRLF":            strings.ReplaceAll(two, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(two, "\n", "\r"),
		"no blank lines":  strings.TrimSpace(strings.ReplaceAll(two, "\n\n", "\n")),
		"double spaced":   "\n" + strings.ReplaceAll(two, "\n", "\n \n"),
		"joined files":    "\ufeff" + record + "\ufeff" + record + "\x1a",
		"padded by tabs":  strings.ReplaceAll(two, "\n", "\t\t\n"),
		"trailing spaces": strings.ReplaceAll(strings.ReplaceAll(two, "\n", "  \n"), "failure  \n7\t0", "failure\n7\t0"), // the abstract would keep its own
		"MESH prefix":     strings.ReplaceAll(two, "D0", "MESH:D0"),
		"UTF-16":          utf16(t, two, unicode.LittleEndian, unicode.UseBOM),
		"gzip":            gzipped(t, two),
	} {
		t.Run(name, func(t *testing.T) {
			docs, errs := collect(formats.Read(iotest.OneByteReader(strings.NewReader(file)), "in", formats.ReadOptions{}))
			require.Empty(t, errs)
			require.Len(t, docs, 2)
			requireSame(t, recordDocument(), docs[0])
			requireSame(t, recordDocument(), docs[1])
		})
	}
}

func TestOddIDsAreNotProse(t *testing.T) {
	for _, id := range []string{"note 1", "{4f2a}", "a<b>", strings.Repeat("肝", 200)} {
		docs, errs := read(id+"|t|Tremor\n"+id+"|a|It passed.\n", formats.ReadOptions{})
		require.Empty(t, errs)
		assert.Equal(t, []string{id}, ids(docs))
	}
}

func TestABadDocumentFailsAlone(t *testing.T) {
	const text = "8|t|secret\n8|a|words\n"
	for _, c := range []struct {
		lines  string
		reason fault.Reason
		want   string
	}{
		{text + "8\t7\t13\twords\tDisease\n", fault.InvalidMention, "line 10, document 8: the mention at 7-13 ends past the end"},
		{text + "8\t0\t5\twords\tDisease\n", fault.InvalidMention, "differs from the text"},
		{text + "8\t3\t3\t\tDisease\n", fault.InvalidMention, "does not end after it starts"},
		{"8|t|secret \n8|a|ab cd\n8\t8\t10\tab\tX\n8\t10\t12\tcd\tX\n", fault.InvalidMention, "10-12 differs"},
		{text + "8\t-1\t3\tsec\tDisease\n", fault.InvalidRequest, "whole numbers"},
		{text + "8\t0\t3\tsec\n", fault.InvalidRequest, "five columns"},
		{text + "8\tCID\tD1\n", fault.InvalidRequest, "four columns"},
		{text + "9\tCID\tD1\tD2\n", fault.InvalidRequest, "id of another document"},
		{text + "a wrapped secret\n", fault.InvalidRequest, "not a PubTator line"},
		{text + "8|a|again\n", fault.InvalidRequest, "must come once"},
		{"8\tCID\tD1\tD2\n", fault.InvalidRequest, "no title line"},
		{"8|t|secret\xe9\n", fault.InvalidRequest, "--encoding"},
		{"8|t|" + strings.Repeat("a", limits.Characters+1) + "\n", fault.LimitExceeded, "characters"},
		{"8|t|" + strings.Repeat("a", 5*limits.Characters) + "\n8|a|b\n", fault.LimitExceeded, "characters"},
		{text + strings.Repeat("8\t0\t1\ts\tX\n", limits.Mentions+1), fault.LimitExceeded, "mentions"},
	} {
		docs, errs := read(record+c.lines+"\n"+record, formats.ReadOptions{})
		assert.Equal(t, []string{"7", "7"}, ids(docs), c.want)
		require.Len(t, errs, 1, c.want)
		require.ErrorIs(t, errs[0], c.reason)
		require.ErrorContains(t, errs[0], c.want)
		assert.NotContains(t, errs[0].Error(), "secret")
	}
}

func TestPubTator3(t *testing.T) {
	doc := readOne(t, "1|t|BRAF V600E\n1\t0\t4\tBRAF\tGene\t673;109880\n1\t5\t10\tV600E\tMutation\ttmVar:p|SUB|V|600|E;RS#:113488022\n"+
		"1\ttreat\tChemical|MESH:D1\tDisease|MESH:D2\n1\tAssociation\t673\tp|SUB|V|600|E\tNovel\n")
	assert.Equal(t, []string{"673", "109880"}, doc.GetMentions()[0].GetConceptIds())
	assert.Equal(t, []string{"tmVar:p|SUB|V|600|E;RS#:113488022"}, doc.GetMentions()[1].GetConceptIds())
	requireSame(t, &medrelv1.ConceptRelation{Type: "treat", HeadId: "D1", TailId: "D2"}, doc.GetRelations()[0])
	requireSame(t, &medrelv1.ConceptRelation{Type: "Association", HeadId: "673", TailId: "p|SUB|V|600|E", Attributes: map[string]string{"novel": "Novel"}}, doc.GetRelations()[1])
}

func TestScoringNeedsNoText(t *testing.T) {
	docs, errs := read("1\tCID\tD1\tD2\t0.9\n2\t0\t4\trash\tDisease\tD3\n", formats.ReadOptions{TextOptional: true})
	require.Empty(t, errs)
	require.Equal(t, []string{"1", "2"}, ids(docs))
	assert.Equal(t, "D2", docs[0].GetRelations()[0].GetTailId())
	assert.Equal(t, []string{"D3"}, docs[1].GetMentions()[0].GetConceptIds())
}

func TestPubTatorRoundTrip(t *testing.T) {
	doc := recordDocument()
	result := &medrelv1.ExtractResponse{
		Mentions:  doc.GetMentions(),
		Entities:  []*medrelv1.Entity{{ConceptId: "D008094"}, {ConceptId: "D051437"}, {}},
		Relations: []*medrelv1.Relation{{Type: "CID", Tail: 1, Probability: 0.75}, {Type: "CID", Tail: 2}},
	}
	file, omitted := write(t, "pubtator", doc, result)
	assert.Equal(t, strings.Replace(record, "D051437\n", "D051437\t0.7500\n", 1), file)
	assert.Contains(t, omitted, "no single concept id (1)")
	doc.Relations[0].Probability = new(float32(0.75))
	requireSame(t, doc, formats.Annotate(doc, result))
}

func TestAnyTextKeepsItsOffsetsThroughPubTator(t *testing.T) {
	parts := rapid.SampledFrom([]string{"a", "é", "🩺", " ", "\t", "\n", "\r", "\x00", "\x1a", "\u2028", "|", "|t|", "\n9|a|", "{", "<"})
	spaced := strings.NewReplacer("\t", " ", "\n", " ", "\r", " ", "\x00", " ", "\x1a", " ", "\u2028", " ")
	require.NoError(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(parts, 1, 12).Draw(t, "text"), "")
		want := []rune(spaced.Replace(text))
		length := int32(len(want))
		start := rapid.Int32Range(0, length-1).Draw(t, "start")
		end := rapid.Int32Range(start+1, length).Draw(t, "end")
		doc := &medrelv1.Document{
			Id: strings.Join(rapid.SliceOfN(parts, 0, 3).Draw(t, "id"), ""), Text: text, TitleEnd: rapid.Int32Range(0, length).Draw(t, "title"),
		}
		mention := &medrelv1.Mention{Start: start, End: end, Type: "Disease", ConceptIds: []string{"A", "B"}, Probability: new(float32(0.5))}
		file, _ := write(t, "pubtator", doc, &medrelv1.ExtractResponse{Mentions: []*medrelv1.Mention{mention}})

		docs, errs := read(file, formats.ReadOptions{})
		require.Empty(t, errs)
		require.Len(t, docs, 1)
		require.Equal(t, string(want), docs[0].GetText())
		require.Len(t, docs[0].GetMentions(), 1)
		mention.Text = string(want[start:end])
		requireSame(t, mention, docs[0].GetMentions()[0])
	})
}
