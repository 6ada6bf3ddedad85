package offsets

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/limits"
)

type unit struct {
	name    string
	measure func(string) Ruler
}

// units leaves out code points, which need no converting.
var units = map[medrelv1.OffsetUnit]unit{
	medrelv1.OffsetUnit_OFFSET_UNIT_UTF8:  {"UTF-8 bytes", UTF8},
	medrelv1.OffsetUnit_OFFSET_UNIT_UTF16: {"UTF-16 units", UTF16},
}

// ToCodePoints returns doc, or a copy, with its offsets in code points. It refuses
// a bad span here, where the error can still give it in the caller's unit.
func ToCodePoints(doc *medrelv1.Document, from medrelv1.OffsetUnit) (*medrelv1.Document, error) {
	u, ok := units[from]
	if !ok || len(doc.GetMentions()) == 0 && doc.GetTitleEnd() == 0 {
		return doc, nil
	}
	if err := limits.CheckText(doc.GetText()); err != nil {
		return nil, err
	}
	doc = proto.CloneOf(doc)
	ruler, bytes := u.measure(doc.GetText()), UTF8(doc.GetText())
	titleEnd, ok := ruler.Point(doc.GetTitleEnd())
	if !ok {
		return nil, fault.InvalidRequest.Errorf("the title ends at %d, which is inside a character or past the text's %d %s", doc.GetTitleEnd(), ruler.Length(), u.name)
	}
	doc.TitleEnd = titleEnd
	for i, m := range doc.GetMentions() {
		start, end, ok := ruler.Span(m.GetStart(), m.GetEnd())
		for _, f := range m.GetFragments() {
			if ok {
				f.Start, f.End, ok = ruler.Span(f.GetStart(), f.GetEnd())
			}
		}
		var problem string
		switch {
		case !ok:
			problem = "lies outside the text, or cuts a character in two"
		case start >= end:
			problem = "does not end after it starts"
		default:
			problem = problemWith(m, doc.GetText()[bytes.Units(start):bytes.Units(end)])
		}
		if problem != "" {
			return nil, fault.InvalidMention.Errorf("mention %d (offsets %d to %d, in a text of %d %s) %s: count offsets from 0 in the request's unit, with the end exclusive",
				i, m.GetStart(), m.GetEnd(), ruler.Length(), u.name, problem)
		}
		m.Start, m.End = start, end
	}
	return doc, nil
}

func problemWith(m *medrelv1.Mention, covered string) string {
	switch {
	case m.GetText() != "" && m.GetText() != covered:
		return "has a text that differs from the document's there"
	case strings.TrimSpace(covered) == "":
		return "covers only white space"
	case strings.TrimSpace(m.GetType()) == "":
		return "has no type"
	}
	return ""
}

// FromCodePoints returns result, or a copy, with its offsets into text in a unit.
func FromCodePoints(result *medrelv1.ExtractResponse, text string, to medrelv1.OffsetUnit) *medrelv1.ExtractResponse {
	u, ok := units[to]
	if !ok || result == nil {
		return result
	}
	// Relations may share their evidence, which a copy does not.
	result = proto.CloneOf(result)
	ruler := u.measure(text)
	for _, m := range result.GetMentions() {
		m.Start, m.End = ruler.Units(m.GetStart()), ruler.Units(m.GetEnd())
		for _, f := range m.GetFragments() {
			f.Start, f.End = ruler.Units(f.GetStart()), ruler.Units(f.GetEnd())
		}
	}
	for _, r := range slices.Concat(result.GetRelations(), result.GetHeldBack()) {
		for _, e := range r.GetEvidence() {
			e.Start, e.End = ruler.Units(e.GetStart()), ruler.Units(e.GetEnd())
		}
	}
	return result
}
