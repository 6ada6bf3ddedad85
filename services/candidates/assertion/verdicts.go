package assertion

import (
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

func (l *linker) diseaseThenDrug(diseases, drugs list) medrelv1.RelationAssertion {
	words, tail := l.text.before(drugs.start), l.text.after(drugs.end)
	offset, together := drugs.start-len(words), diseases.sentence == drugs.sentence
	from := offset
	if together {
		from = diseases.start
	}
	cue, named := words.governing(caused)
	_, guessed := words.governing(hedges)
	lead := words.at(len(words) - 1)
	gone, stopped := l.text[diseases.start].assertion == negated, words.has(stops) || tail[:min(len(tail), nearby)].has(stops)
	first := together && (lead.is(predates) || lead.is(definite) && words.at(len(words)-2).is(predates))
	switch {
	case gone && !named && (stopped || first): // to be well without a drug does not clear it
	case first && !stopped:
		return denied
	case named && (words.at(cue-1).is(outcome) || l.text.at(diseases.start-1).word == "relief"):
		return indication
	case named:
		return l.verdict(offset+cue, from, drugs.end)
	case together && (lead.is(contrast) || lead.word == "not") && (l.diseases[1].id != 0 || l.text.after(diseases.end).has(caused)):
		return denied
	case together && l.text.before(diseases.start).has(between):
		return l.verdict(offset, from, drugs.end)
	case together && cue >= 0 && !words[cue:].hasComma() && !words[cue:].has(treats|orders|gives), stopped:
		return joined
	case words.followed() && together, guessed, l.text.at(drugs.start-1).word == "?":
		if l.hedged(from, drugs.end) {
			return suspected
		}
		return joined
	case words.followed(), tail.has(earlier), tail.has(purpose) && l.text.at(drugs.end+len(tail)).is(disease):
	case words.has(treats|orders) && !words.has(earlier), together && offset == diseases.end && isRemedy(words, tail),
		l.blamed[1].id == diseases.id && (!together || words.hasComma()) && words.has(gives) && !words.has(earlier):
		return indication
	}
	return unlinked
}

// isRemedy reads the words between a disease and a drug, and those after the drug.
func isRemedy(words, tail tokens) bool {
	return words.has(outcome) || words.has(gives) && !words.has(earlier) || tail.has(gives) && words.hasComma() ||
		len(words) == 1 && words[0].is(mark|causes) && tail.at(0).is(dose) // "nausea: ondansetron 4 mg"
}

// isRelieved reads the words between a drug and a disease, and those after the
// disease: "with resolution of", "and the seizure stopped".
func isRelieved(words, tail tokens) bool {
	if last := words.at(len(words) - 1); last.is(outcome) && last.word == "with" {
		return true
	}
	return (tail.at(0).is(outcome) || tail.at(0).word == "stopped") && !tail[1:].has(^mark) && !words.has(timing)
}

// followed is true if the words from a disease to a drug put the drug first: "began
// after" and "after he was given" do, "improved after" and "was started on" do not.
func (ts tokens) followed() bool {
	at := slices.IndexFunc(ts, func(t token) bool { return t.is(timing) && !t.is(verb) && t.word != "then" && t.word != "subsequently" })
	return at >= 0 && !ts[:at].has(outcome|treats|orders) && (ts[at].word != "with" || !ts[:at].has(gives))
}

func (l *linker) drugThenDisease(drugs, diseases list) medrelv1.RelationAssertion {
	words := l.text.before(diseases.start)
	offset := diseases.start - len(words)
	lead := l.text.before(drugs.start)
	stopped := words.has(stops) || lead[max(0, len(lead)-2):].has(stops)
	adjacent := offset == drugs.end
	if cue, ok := words.governing(causes); ok {
		return l.verdict(offset+cue, drugs.start, diseases.end)
	}
	if cue, ok := words.governing(caused | purpose); ok && adjacent {
		switch reason := &words[cue]; {
		case stopped && reason.word == "for", stopped && reason.is(caused):
			return joined
		case reason.is(purpose) && !words.at(cue+1).is(dose) && !words[cue+1:].hasAlone(timing|separator|mark), reason.is(caused) && (words.has(gives) || lead.has(gives|orders|takes)):
			return indication
		}
	}
	switch section := l.text[drugs.start].section; {
	case lead.has(between):
		return l.verdict(offset, drugs.start, diseases.end)
	case !adjacent || words.has(turn), stopped && l.text[diseases.start].assertion == negated:
	case !stopped && (words.has(gives) || lead.has(gives)) && isRelieved(words, l.text.after(diseases.end)):
		return indication
	case section&allergies != 0 && !words.hasComma():
		return stated
	case section&medications != 0 && words.isBare() && !words.hasComma():
		return indication
	case len(words) == 0 && l.hedged(drugs.start, diseases.end):
		return suspected
	case len(words) == 0, words.has(timing | negates):
		return joined
	}
	return unlinked
}

// verdict says whether the cause that a cue names, between two places, is stated, suspected or denied.
func (l *linker) verdict(cue, from, to int) medrelv1.RelationAssertion {
	lead := l.text.before(cue)
	if at := lead.last(denies); l.text[cue].is(denies) || at >= 0 && len(lead)-at <= nearby+1 && !lead[at:].hasComma() && !lead[at+1:].has(separator) || l.clause(from, cue).has(doubts) {
		return denied
	}
	if l.hedged(from, to) {
		return suspected
	}
	return stated
}

// clause returns the tokens between two places, with those of their clause that lead up to them.
func (l *linker) clause(from, to int) tokens {
	from = max(from, to-2*window)
	lead := l.text.before(from)
	return l.text[from-len(lead)+lead.last(turn|separator)+1 : to]
}

func (l *linker) hedged(from, to int) bool {
	tail := l.text.after(to)
	if comma := slices.IndexFunc(tail, func(t token) bool { return t.is(separator) }); comma >= 0 {
		tail = tail[:comma]
	}
	// The splitter ends a sentence at the "?" of "rash, ? from amoxicillin".
	queried := l.text.at(from-1).word == "?" && l.text.at(from).is(caused|drug)
	return queried || l.clause(from, to).has(hedges) || tail[:min(len(tail), nearby)].has(hedges)
}
