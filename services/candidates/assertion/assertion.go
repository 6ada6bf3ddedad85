// Package assertion reads, by rules for English, what a text says of its drugs and
// diseases: whether each is present, negated, hypothetical or someone else's, and
// whether a drug is stated, suspected or denied to have caused a disease. No rule
// looks further than a sentence or a few words, so time grows in step with the text.
package assertion

import (
	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/task"
)

// Assess gives an assertion to each of a document's drugs and diseases that has none,
// and to each candidate that pairs the two. A task with no adverse effect is left alone.
// Mentions must be in text order, and candidates in that of their entities.
func Assess(t *medrelv1.Task, text []rune, sentences []*medrelv1.Span, doc *medrelv1.GenerateResponse) {
	kinds := map[string]role{}
	for _, r := range t.GetRelations() {
		if task.Adverse(r) && !t.GetRelatesMentions() {
			kinds[r.GetHeadType()], kinds[r.GetTailType()] = drug, disease
		}
	}
	if len(kinds) == 0 {
		return
	}
	r := reading{mentions: doc.GetMentions(), given: make([]bool, len(doc.GetMentions()))}
	r.text, r.tokenOf = tokenize(text, sentences, r.mentions, kinds)
	r.paper = isPaper(r.text)
	for i := range r.text {
		r.text[i].roles &^= genre // the rules take a word with no role for a plain one
	}
	split := r.text.sentences()
	r.assertMentions(split)
	r.links = findLinks(r.text)
	if !r.paper {
		r.markDoubted(split)
	}

	for rest := doc.GetCandidates(); len(rest) > 0; {
		// In a long text, two entities have a candidate for each passage.
		head, tail, n := rest[0].GetHead(), rest[0].GetTail(), 1
		for n < len(rest) && rest[n].GetHead() == head && rest[n].GetTail() == tail {
			n++
		}
		if kinds[doc.GetEntities()[head].GetType()] == drug && kinds[doc.GetEntities()[tail].GetType()] == disease {
			says := r.weigh(rest[:n])
			for _, c := range rest[:n] {
				c.Assertion = says
			}
		}
		rest = rest[n:]
	}
}

// reading is what the rules have found in a document.
type reading struct {
	text     tokens
	mentions []*medrelv1.Mention
	tokenOf  []int
	// given says of each mention whether the caller asserted that it is not present.
	given []bool
	links map[[2]int]link
	paper bool
}

func (r *reading) assertMentions(sentences []tokens) {
	markSections(sentences)
	markListed(sentences)
	other := ""
	var previous tokens
	for _, s := range sentences {
		// A later rule overrules an earlier one: "if no fever", "mother had no fever".
		markNegated(s, isWithdrawn(previous, s))
		// In a paper, a risk and what a drug can cause are findings.
		if !r.paper {
			markHypothetical(s)
		}
		other, previous = markSomeoneElse(s, other, r.paper), s
	}
	for i, m := range r.mentions {
		r.given[i] = m.GetAssertion() > present
		if at := r.tokenOf[i]; at >= 0 && m.GetAssertion() == medrelv1.Assertion_ASSERTION_UNSPECIFIED {
			m.Assertion = max(present, r.text[at].assertion)
		}
	}
}
