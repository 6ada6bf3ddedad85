package formats_test

import (
	"encoding/xml"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/formats"
)

// through writes a document, of which nothing may be left out, and reads it again.
func through(t require.TestingT, format string, doc *medrelv1.Document) *medrelv1.Document {
	written, omitted := write(t, format, doc, nil)
	require.Empty(t, omitted)
	file := &medrelv1.InputFile{Name: doc.GetId() + ".x", Content: []byte(written)}
	if format == "brat" {
		file.Content, file.Annotations = []byte(doc.GetText()), append([]byte{}, written...)
	}
	docs, errs := collect(formats.ReadUpload(file))
	require.Empty(t, errs, written)
	require.Len(t, docs, 1)
	docs[0].TextDerived = false
	return docs[0]
}

func check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	require.NoError(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, property)
}

var (
	inline = []string{"a", "é", "🩺", "肝", " ", "&", "&amp;", "<", `"`, "'", "]]>", "|", ";", `\`, `<EVENT id="E9" />`, "</TEXT>", "T1"}
	broken = append([]string{"\n", "\r\n", "\r", "\t", "\u0085", "\u202e"}, inline...)
)

func pick[T any](t *rapid.T, from ...T) T { return rapid.SampledFrom(from).Draw(t, "") }

func upTo(t *rapid.T, most int) int { return rapid.IntRange(0, most).Draw(t, "") }

func drawText(t *rapid.T, parts []string) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 20).Draw(t, "text"), "")
}

// drawDocument has mentions T1, T2... in text order, each of up to a number of fragments.
func drawDocument(t *rapid.T, parts []string, fragments int) *medrelv1.Document {
	doc := &medrelv1.Document{Id: "d", Text: drawText(t, parts) + "..."}
	text := []rune(doc.GetText())
	for range 1 + upTo(t, 5) {
		ends := rapid.SliceOfNDistinct(rapid.Int32Range(0, int32(len(text))), 2, 2*fragments, rapid.ID).Draw(t, "ends")
		ends = ends[:len(ends)&^1]
		slices.Sort(ends)
		m := &medrelv1.Mention{Start: ends[0], End: ends[len(ends)-1], Type: pick(t, "Chemical", "Disease")}
		for i := 0; i < len(ends) && len(ends) > 2; i += 2 {
			m.Fragments = append(m.Fragments, &medrelv1.Span{Start: ends[i], End: ends[i+1]})
		}
		m.Text, doc.Mentions = string(text[m.GetStart():m.GetEnd()]), append(doc.Mentions, m)
	}
	slices.SortFunc(doc.GetMentions(), func(a, b *medrelv1.Mention) int {
		return int(1000*(a.GetStart()-b.GetStart()) + a.GetEnd() - b.GetEnd())
	})
	for i, m := range doc.GetMentions() {
		m.Id = fmt.Sprint("T", i+1)
	}
	return doc
}

func drawConcepts(t *rapid.T) []string {
	return pick(t, nil, []string{"D000638"}, []string{"OMIM:1", "673"}, []string{"p|SUB|V|600|E"})
}

func drawProbability(t *rapid.T) *float32 { return pick(t, nil, new(float32(0.25)), new(float32(1))) }

// addBratsAnnotations gives doc events, links, a set, attributes and notes.
func addBratsAnnotations(t *rapid.T, doc *medrelv1.Document) {
	anyMention := func() string { return pick(t, doc.GetMentions()...).GetId() }
	for _, m := range doc.GetMentions() {
		m.ConceptIds, m.Assertion = drawConcepts(t), medrelv1.Assertion(upTo(t, 4))
		m.Attributes = pick(t, map[string]string{}, map[string]string{"Negated": "true", "type": "X"}, map[string]string{"#AnnotatorNotes": "one & <two>\nthree"})
		if upTo(t, 1) == 1 {
			event := &medrelv1.Event{
				Id: fmt.Sprint("E", len(doc.GetEvents())+1), Type: "Sign", TriggerId: m.GetId(),
				Arguments: pick(t, nil, []string{"Theme:" + anyMention(), "Cause:E1"}), Attributes: pick(t, nil, map[string]string{"POLARITY": "NEG"}),
			}
			m.Attributes["event"], doc.Events = event.GetId(), append(doc.Events, event)
		}
	}
	for i := range upTo(t, 3) {
		link := &medrelv1.Link{Id: fmt.Sprint("R", i+7), Type: "BEFORE", FromId: anyMention(), ToId: anyMention()}
		link.Attributes = pick(t, nil, map[string]string{"brat:from": "Drug:" + link.GetFromId()})
		doc.Links = append(doc.Links, link)
	}
	for i := range upTo(t, len(doc.GetMentions())-1) {
		doc.Links = append(doc.Links, &medrelv1.Link{Type: "OVERLAP", Set: 1, FromId: doc.GetMentions()[i].GetId(), ToId: doc.GetMentions()[i+1].GetId()})
	}
}

func addRelations(t *rapid.T, doc *medrelv1.Document) {
	for _, m := range doc.GetMentions() {
		if m.Probability = drawProbability(t); len(m.GetConceptIds()) == 2 {
			m.Parts = pick(t, nil, []string{"renal failure", "liver failure"})
		}
	}
	for range upTo(t, 2) {
		doc.Relations = append(doc.Relations, &medrelv1.ConceptRelation{
			Type: pick(t, "CID", "Association"), HeadId: "D1", TailId: pick(t, "OMIM:1", "p|SUB|V|600|E"),
			Probability: drawProbability(t), Attributes: pick(t, nil, map[string]string{"novel": "No"}),
		})
	}
}

func TestBratKeepsEveryAnnotation(t *testing.T) {
	check(t, func(t *rapid.T) {
		doc := drawDocument(t, inline, 2)
		doc.Text += drawText(t, broken)
		addBratsAnnotations(t, doc)
		requireSame(t, doc, through(t, "brat", doc))
	})
}

func TestPubTatorKeepsEveryAnnotation(t *testing.T) {
	check(t, func(t *rapid.T) {
		doc := drawDocument(t, inline, 1)
		for _, m := range doc.GetMentions() {
			m.Id, m.ConceptIds = "", drawConcepts(t)
		}
		addRelations(t, doc)
		requireSame(t, doc, through(t, "pubtator", doc))
	})
}

func TestBioCAndJSONLinesKeepEveryAnnotation(t *testing.T) {
	check(t, func(t *rapid.T) {
		doc := drawDocument(t, broken, 2)
		if upTo(t, 1) == 1 {
			doc.TitleEnd = int32(len([]rune(doc.GetText())))
			doc.Text += " " + drawText(t, broken)
		}
		addBratsAnnotations(t, doc)
		addRelations(t, doc)
		requireSame(t, doc, through(t, "bioc", doc))
		doc.Source = &medrelv1.Source{Patient: "Patient/1", Replaces: []string{"c"}}
		requireSame(t, doc, through(t, "jsonl", doc))
	})
}

// officialTag is the form that the challenge's scripts look for on each line.
var officialTag = regexp.MustCompile(`<(EVENT|TIMEX3|TLINK|SECTIME) id="[^"]*"( \w+="[^"\n]*")+ />`)

func TestI2B2KeepsEveryAnnotation(t *testing.T) {
	check(t, func(t *rapid.T) {
		doc := drawDocument(t, broken, 1)
		events, times := upTo(t, 3), upTo(t, 2)
		for i, m := range doc.GetMentions() {
			switch value := drawText(t, broken); {
			case i < events:
				m.Type, m.Attributes = "EVENT", map[string]string{"type": value, "polarity": "NEG"}
			case i < events+times:
				m.Type, m.Attributes = "TIMEX3", map[string]string{"val": value}
			default:
				m.Type, m.Attributes = "SECTIME", map[string]string{"dvalue": value}
			}
		}
		for i := range upTo(t, 4) {
			doc.Links = append(doc.Links, &medrelv1.Link{
				Id: fmt.Sprint(pick(t, "TL", "SECTIME"), i/2), Type: pick(t, "BEFORE", "overlap", ""), FromId: pick(t, "T1", "", "E99"), ToId: pick(t, "T2", "Admission"),
			})
		}
		requireSame(t, doc, through(t, "i2b2", doc))

		file, _ := write(t, "i2b2", doc, nil)
		var parsed struct {
			Text string `xml:"TEXT"`
		}
		require.NoError(t, xml.Unmarshal([]byte(file), &parsed))
		require.Equal(t, doc.GetText(), parsed.Text)
		require.Len(t, officialTag.FindAllString(file, -1), len(doc.GetMentions())+len(doc.GetLinks()))
		require.NotContains(t, file, `<EVENT id="E9"`)
	})
}

func TestConversionsRestateRelationsAndTellTheRest(t *testing.T) {
	brat, omitted := write(t, "brat", recordDocument(), nil)
	require.Contains(t, brat, "R1\tCID Arg1:T1 Arg2:T2\n")
	require.Equal(t, "left out, as brat cannot hold them: the part names of composite mentions (1); jsonl holds everything", omitted)

	docs, errs := collect(formats.ReadUpload(&medrelv1.InputFile{
		Content: []byte("Lithium caused rash\nand hand tremor."),
		Annotations: []byte("T1\tChemical 0 7\tLithium\nT2\tDisease 15 19\trash\nT3\tDisease 15 35\trash and hand tremor\nE1\tDisease:T2\n" +
			"N1\tReference T1 MESH:D1\tx\nN2\tReference E1 MESH:D2\tx\nR1\tCID Arg1:T1 Arg2:E1\nR2\tCID Arg2:T3 Arg1:T1\n"),
	}))
	require.Empty(t, errs)
	pubtator, omitted := write(t, "pubtator", docs[0], nil)
	require.True(t, strings.HasSuffix(pubtator, "file\tCID\tD1\tD2\n\n"), pubtator)
	require.Contains(t, omitted, "events (1), relations with an end that has no single concept id (1)")
	brat, _ = write(t, "brat", docs[0], nil)
	require.Contains(t, brat, "T3\tDisease 15 19;20 35\trash and hand tremor\n")
	require.Contains(t, brat, "R2\tCID Arg1:T1 Arg2:T3\n")
}
