package assertion

import (
	"slices"
	"strings"
)

// otherSex gives the pronoun that can only mean the relative, by the relative and its owner.
var otherSex = map[[2]string]string{
	{"her", "father"}: "he", {"her", "brother"}: "he", {"her", "son"}: "he", {"her", "husband"}: "he", {"her", "uncle"}: "he",
	{"his", "mother"}: "she", {"his", "sister"}: "she", {"his", "daughter"}: "she", {"his", "wife"}: "she", {"his", "aunt"}: "she",
}

var (
	// ageWords make a relative the patient: "a 34 yo mother".
	ageWords = []string{"old", "yo", "y"}
	// afterObject tells "took her to" from "took her pills".
	afterObject = []string{"to", "in", "a", "an", "the", "for", "up", "here"}
)

// markSomeoneElse takes the pronoun that stood for another person in the sentence
// before, and returns that for the next.
func markSomeoneElse(s tokens, other string, paper bool) string {
	active := other != "" && s[0].word == other
	if !active {
		other = ""
	}
	kinds := mention
	if s.has(exposes) {
		kinds = disease
	}
	clause := 0
	for i := range s {
		switch t := &s[i]; {
		case t.is(kinds) && (active || t.section&family != 0):
			t.assertion = someoneElse
		case t.is(family):
			active = true
		case t.is(relative):
			lead := i - 1
			for s.at(lead).is(owner) {
				lead--
			}
			own := otherSex[[2]string{s.at(i - 1).word, t.word}]
			// In a paper, "the mother" and "two siblings" are patients.
			ofPatient := s[lead+1:i].has(self) || s[lead+1].word == "his" || s[lead+1].word == "her"
			if paper && !ofPatient || s.isBystander(i, s.at(lead), own) {
				continue
			}
			if word := s.at(lead).word; word == "in" || word == "(" && !s.at(i+1).is(verb) {
				for j := clause; j < i; j++ {
					s[j].assertion = someoneElse
				}
			}
			active, other, clause = true, own, i
		case t.is(turn | self), t.is(pronoun) && t.word != other && !s.at(i-1).is(timing):
			active, clause = false, i
		case t.is(verb) && !active:
			clause = i
		}
	}
	return other
}

// isBystander is true if what follows a relative is still the patient's. It takes
// the token before "her mother", and the pronoun that can only mean the relative.
func (ts tokens) isBystander(at int, lead *token, own string) bool {
	t, words := &ts[at], ts.after(at+1)
	// The words end in "has" or "has severe", and a disease follows.
	cue := words.last(suffers)
	ill := cue >= 0 && len(words)-cue <= 3 && !words[cue+1:].has(^(affirms | owner)) && ts.at(at+1+len(words)).is(disease)
	switch {
	case t.end-t.start == len(t.word)+len("'s") && ts.at(at+1).is(drug): // "took his mother's warfarin"
		return true
	case ill && own != "" && words.at(cue-1).word == own: // "his wife says she has"
		return false
	case lead.is(beside):
		return !ill || slices.Contains(ageWords, lead.word) || lead.word != "whose" && words.at(cue-1).word != "who"
	default:
		return words.attends()
	}
}

// attends is true if the words from a relative to a mention have the relative tell
// of the patient or do something for them, as in "drove her in after a".
func (ts tokens) attends() bool {
	acts, suffered := false, false
	for i := range ts {
		switch t := &ts[i]; {
		case t.is(informs) && (i == 0 || !t.is(stops)), t.word == "him", t.word == "her" && slices.Contains(afterObject, ts.at(i+1).word):
			return true
		case suffered:
		case t.is(suffers) && ts.at(i+1).word != "been":
			suffered = true
		case acts && (t.word == "her" || t.is(purpose) || t.is(timing|caused) && !t.is(beside) && t.word != "on"):
			return true
		case t.roles == 0 && !strings.HasSuffix(t.word, "ly"):
			acts = true
		}
	}
	return acts && !suffered && (ts.at(len(ts)-1).is(definite) || slices.ContainsFunc(ts, func(t token) bool { return t.word == "," }))
}
