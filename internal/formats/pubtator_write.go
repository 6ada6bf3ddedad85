package formats

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

func writePubTator(out *output, doc *medrelv1.Document, result *medrelv1.ExtractResponse) error {
	id := strings.Map(func(r rune) rune {
		if r == '|' || unicode.IsSpace(r) {
			return '_'
		}
		return r
	}, printable(out.documentID(doc)))
	text := indexText(printable(doc.GetText()))
	for _, m := range result.GetMentions() {
		if m.Start < 0 || m.Start >= m.End || int(m.End) > text.length {
			return fmt.Errorf("document %s: the result has a mention at %d-%d, outside the text", id, m.Start, m.End)
		}
	}

	title, abstract := splitTitle(text, int(doc.GetTitleEnd()))
	out.row("|", id, "t", title)
	out.row("|", id, "a", abstract)
	for _, m := range result.GetMentions() {
		columns := append(make([]string, 0, 8), id, strconv.Itoa(int(m.Start)), strconv.Itoa(int(m.End)),
			text.cut(int(m.Start), int(m.End)), m.Type, cmp.Or(strings.Join(m.ConceptIds, "|"), "-1"))
		if len(m.Parts) > 1 {
			columns = append(columns, strings.Join(m.Parts, "|"))
		}
		if m.Probability != nil {
			columns = append(columns, score(*m.Probability))
		}
		out.row("\t", columns...)
	}
	for _, relation := range result.GetRelations() {
		if stated, ok := byConcepts(result, relation); ok {
			out.row("\t", id, stated.Type, stated.HeadId, stated.TailId, score(relation.Probability))
		} else {
			out.omitted++
		}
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

func score(probability float32) string { return strconv.FormatFloat(float64(probability), 'f', 4, 32) }
