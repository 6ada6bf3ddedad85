package formats

import (
	"cmp"
	"slices"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

func writePubTator(out *output, doc *medrelv1.Document) error {
	id := strings.ReplaceAll(word(out.documentID(doc)), "|", "_")
	text := indexText(printable(doc.GetText()))
	title, abstract := splitTitle(text, int(doc.GetTitleEnd()))
	out.row("|", id, "t", title)
	out.row("|", id, "a", abstract)
	columns := make([]string, 0, 8)
	for _, m := range doc.GetMentions() {
		columns = append(columns[:0], id, number(m.GetStart()), number(m.GetEnd()), text.of(m), m.GetType(), cmp.Or(strings.Join(m.GetConceptIds(), "|"), "-1"))
		if len(m.GetParts()) > 1 {
			columns = append(columns, strings.Join(m.GetParts(), "|"))
		}
		if m.Probability != nil {
			columns = append(columns, formatProbability(m.GetProbability()))
		}
		out.row("\t", columns...)
		out.omit(lostAttributes, len(m.GetAttributes()))
	}
	relations, unlinked := linksByConcepts(doc)
	out.omit(lostUnlinked, unlinked)
	for _, r := range append(slices.Clip(doc.GetRelations()), relations...) {
		columns = append(columns[:0], id, r.GetType(), r.GetHeadId(), r.GetTailId())
		if novel := r.GetAttributes()[novelKey]; novel != "" {
			columns = append(columns, novel)
		}
		out.omitAttributes(r.GetAttributes(), len(columns[4:]))
		if r.Probability != nil {
			columns = append(columns, formatProbability(r.GetProbability()))
		}
		out.row("\t", columns...)
	}
	out.row("")
	return nil
}

// splitTitle cuts a text where a reader will put a space back. With no such place
// it is all title, so that offsets stay as they are.
func splitTitle(text indexedText, titleEnd int) (title, abstract string) {
	if titleEnd <= 0 || titleEnd+1 >= text.length || strings.TrimSpace(text.cut(titleEnd, titleEnd+1)) != "" {
		return text.text, ""
	}
	return text.cut(0, titleEnd), text.cut(titleEnd+1, text.length)
}
