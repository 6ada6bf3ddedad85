package evaluation

import (
	"cmp"
	"slices"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// shown is how many mistakes of each kind a page has.
const shown = 10

// Mistakes is the wrong answers of one kind.
type Mistakes struct {
	Title, Meaning string
	Count          int
	// Worst are the first few.
	Worst []Mistake
}

// Mistake is one wrong answer, in its context.
type Mistake struct {
	Document, Label string
	Head, Tail      End
	Within          bool
	// Answer is nil for a pair that the model never scored.
	Answer *medrelv1.Relation
	// Cause is why a pair was held back or never scored.
	Cause   string
	Excerpt [][]Stretch
}

// End is the head or the tail of a Mistake.
type End struct{ Name, ID string }

type wrong struct {
	pair
	claim
}

// Mistakes returns each kind that there is, with the model's surest mistakes first.
func (a *Analysis) Mistakes() (all []Mistakes) {
	for _, kind := range []struct {
		title, meaning string
		is             func(claim) bool
		// order is -1 to put the highest probability first.
		order float32
	}{
		{"Reported wrongly", "The corpus does not state these. The most probable come first.", func(c claim) bool { return c.reported && !c.stated }, -1},
		{"Missed", "The corpus states these, and they fell below the threshold. The least probable come first.", func(c claim) bool { return c.stated && c.answer.GetBelowThreshold() }, 1},
		{"Held back wrongly", "The corpus states these and they reached the threshold, but the wording ruled them out.", func(c claim) bool { return c.stated && c.heldBack() }, -1},
		{"Never scored", "The corpus states these, but they were not candidates. No threshold finds them.", func(c claim) bool { return c.answer == nil }, 1},
	} {
		var found []wrong
		for _, p := range a.pairs {
			for _, c := range p.claims {
				if kind.is(c) {
					found = append(found, wrong{p, c})
				}
			}
		}
		if len(found) == 0 {
			continue
		}
		slices.SortStableFunc(found, func(a, b wrong) int {
			return cmp.Compare(kind.order*a.answer.GetProbability(), kind.order*b.answer.GetProbability())
		})
		mistakes := Mistakes{Title: kind.title, Meaning: kind.meaning, Count: len(found)}
		for _, w := range found[:min(shown, len(found))] {
			mistakes.Worst = append(mistakes.Worst, w.mistake())
		}
		all = append(all, mistakes)
	}
	return all
}

// mistake shows the mentions and sentences that the model went by or, for a pair
// that it never scored, the corpus's nearest mentions.
func (w wrong) mistake() Mistake {
	head, tail := w.head, w.tail
	if w.answer != nil {
		head, tail = w.found[head.id], w.found[tail.id]
	}
	var spans []*medrelv1.Span
	for _, e := range w.answer.GetEvidence() {
		spans = append(spans, &medrelv1.Span{Start: e.GetStart(), End: e.GetEnd()})
	}
	if spans == nil {
		spans = w.nearestSentences(head, tail)
	}
	slices.SortFunc(spans, func(a, b *medrelv1.Span) int { return cmp.Compare(a.GetStart(), b.GetStart()) })

	text := []rune(w.GetText())
	end := func(c concept) End {
		if len(c.mentions) == 0 {
			return End{ID: c.id}
		}
		return End{string(text[c.mentions[0].GetStart():c.mentions[0].GetEnd()]), c.id}
	}
	m := Mistake{Document: w.GetId(), Label: w.label, Head: end(head), Tail: end(tail), Within: w.within, Answer: w.answer, Cause: w.cause()}
	for _, span := range spans {
		m.Excerpt = append(m.Excerpt, excerpt(text, span, head.mentions, tail.mentions))
	}
	return m
}

func (w wrong) cause() string {
	_, head := w.found[w.head.id]
	_, tail := w.found[w.tail.id]
	switch {
	case w.heldBack():
		return strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(w.answer.GetAssertion().String(), "RELATION_ASSERTION_"), "_", " "))
	case w.answer != nil:
		return ""
	case head && tail:
		return "too far apart, or of other types"
	case head:
		return "the tail was not found or not linked"
	case tail:
		return "the head was not found or not linked"
	}
	return "neither was found and linked"
}
