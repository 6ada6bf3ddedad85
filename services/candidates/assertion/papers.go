package assertion

import "slices"

// chartHeadings leaves out those that abstracts have too, such as "Objective" and "Results".
var chartHeadings = []string{"assessment", "plan", "impression", "exam", "labs", "ros", "subjective", "cc"}

const (
	fewestTelling    = 2
	tokensForTelling = 150
	// tellingForChart outweighs one word of notes, such as the "PT" of a clotting test.
	tellingForChart = 8
	// Prose has at least this many tokens, in all and in its mean sentence.
	shortestProse, proseSentence = 30, 12
)

// isPaper tells research from a record of one patient. Words such as "studies" and
// "significantly" are in both, so they suffice only in prose with no sign of a record.
func isPaper(text tokens) bool {
	var authors, telling, charted, sentences int
	for i := range text {
		switch t := &text[i]; {
		case t.is(research), t.is(population) && isAmount(text.at(i-1).word), t.opens && t.is(scholarly) && t.word == "a": // "A case of"
			authors++
			telling++
		case t.is(scholarly | population):
			telling++
		case t.is(chart), t.is(counsels) && t.opens, t.is(heading) && slices.Contains(chartHeadings, t.word) && text.at(i+1).word == ":":
			charted++
		}
		if text[i].opens {
			sentences++
		}
	}
	if telling < max(fewestTelling, len(text)/tokensForTelling) {
		return false
	}
	prose, impersonal := len(text) >= max(shortestProse, proseSentence*sentences), !text.has(personal)
	if authors > charted {
		return prose || impersonal
	}
	return prose && impersonal && telling > tellingForChart*charted
}
