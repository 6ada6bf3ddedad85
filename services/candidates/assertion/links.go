package assertion

import (
	"slices"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// link is what the words around a list of drugs and a list of diseases say of them.
type link struct {
	says medrelv1.RelationAssertion
	// at is its place in the text, in tokens.
	at int
}

const (
	// joined is a link such as "after", which names no cause and rules none out.
	joined     = medrelv1.RelationAssertion_RELATION_ASSERTION_UNSPECIFIED
	stated     = medrelv1.RelationAssertion_RELATION_ASSERTION_STATED
	suspected  = medrelv1.RelationAssertion_RELATION_ASSERTION_SUSPECTED
	denied     = medrelv1.RelationAssertion_RELATION_ASSERTION_DENIED
	indication = medrelv1.RelationAssertion_RELATION_ASSERTION_INDICATION
	listed     = medrelv1.RelationAssertion_RELATION_ASSERTION_LISTED
	// unlinked is the answer where the words say nothing.
	unlinked medrelv1.RelationAssertion = -1
)

// list is a run of mentions of one kind, as in "A 5 mg, B and C". The end is exclusive.
type list struct{ id, start, end, sentence int }

// linker reads a text from left to right, and relates each list to the last of the other kind.
type linker struct {
	text  tokens
	links map[[2]int]link // by the ids of the drugs and the diseases
	drugs list
	// diseases has the last list and, in "A due to B", the one before it.
	diseases [2]list
	// blamed is the last drugs that were given as a cause, and their diseases.
	blamed [2]list
}

func findLinks(text tokens) map[[2]int]link {
	l := &linker{text: text, links: map[[2]int]link{}}
	sentence := 0
	for i := 0; i < len(text); {
		if text[i].opens {
			sentence++
		}
		here := list{id: i + 1, start: i, end: i + 1, sentence: sentence}
		switch t := &text[i]; {
		case t.is(drug):
			here.end = text.markList(here)
			l.readDrugs(here)
		case t.is(disease):
			here.end = text.markList(here)
			l.readDiseases(here)
		case l.drugs.near(here) && text.namesTheDrug(i):
			here.id = l.drugs.id
			l.readDrugs(here)
		case l.blamed[0].near(here) && l.blamed[1].id == l.diseases[0].id && text.retracts(i):
			l.add(list{id: l.blamed[0].id, start: i}, l.blamed[1], denied)
		}
		i = here.end
	}
	return l.links
}

// namesTheDrug is true of the words for it in "the drug", "caused by it" and "not drug related".
func (ts tokens) namesTheDrug(i int) bool {
	switch t, before := &ts[i], ts.at(i-1); t.word {
	case "it":
		return before.is(caused)
	case "drug", "medication", "med":
		return before.is(denies) && ts.qualifies(i)
	default:
		return t.is(theDrug)
	}
}

// retracts is true of the last words of "but this is unlikely" and "but I doubt it".
func (ts tokens) retracts(i int) bool {
	if ts[i].is(doubts) && slices.Contains([]string{"it", "this", "so"}, ts.at(i+1).word) {
		i++
	} else if ts[i].word != "unlikely" {
		return false
	}
	return i+1 == len(ts) || ts[i+1].opens || ts[i+1].is(mark|separator)
}

// near is true if a list lies in the sentence of a later one, or in the one before.
func (a list) near(later list) bool { return a.id != 0 && later.sentence-a.sentence <= 1 }

// markList gives its id to the mentions of the list that starts at a token, and returns its end.
func (ts tokens) markList(l list) (end int) {
	first := &ts[l.start]
	joinedBy, others := "", 0
	for i := l.start; i < len(ts) && (i == l.start || !ts[i].opens) && others <= 2; i++ {
		switch t := &ts[i]; {
		case t.is(first.roles):
			// In "from A, B given", B has a clause of its own.
			if t.assertion != first.assertion || joinedBy == "" && others > 0 ||
				joinedBy == "," && ts.at(i+1).is(gives|stops|verb|outcome|purpose) || joinedBy == "and" && ts.at(i+1).word == "was" {
				return end
			}
			t.list, end, joinedBy, others = l.id, i+1, "", 0
		case t.is(separator):
			joinedBy, others = t.word, 0
		case t.is(dose) || t.word == "-" || t.word == ".":
		case t.roles&^(owner|definite|affirms) == 0 && !strings.HasSuffix(t.word, "ed"):
			others++
		default:
			return end
		}
	}
	return end
}

func (l *linker) add(drugs, diseases list, says medrelv1.RelationAssertion) {
	key := [2]int{drugs.id, diseases.id}
	if _, known := l.links[key]; diseases.id != 0 && says != unlinked && (!known || says != joined) {
		l.links[key] = link{says, max(drugs.start, diseases.start)}
	}
	if says == stated || says == suspected {
		l.blamed = [2]list{drugs, diseases}
	}
}

func (l *linker) readDrugs(here list) {
	l.drugs = here
	subject := l.diseases[0]
	if !subject.near(here) {
		return
	}
	says := l.diseaseThenDrug(subject, here)
	// As in "amoxicillin is not the cause": no disease follows, so the last one is meant.
	tail := l.text.after(here.end)
	next := l.text.at(here.end + len(tail))
	if cue := tail.last(causes); cue >= 0 && (!next.is(disease) || next.opens || tail[cue:].hasComma()) && !tail[:cue].hasComma() && !tail[cue].is(supposes|negates) {
		says = l.verdict(here.end+cue, here.start, here.end+cue+1)
		if lead := l.text.before(here.start); lead[max(0, len(lead)-2):].has(denies) { // "not amoxicillin-related"
			says = denied
		}
	}
	l.add(here, subject, says)
	if says == denied || says == indication {
		l.add(here, l.diseases[1], says)
	}
	if says == denied && l.blamed[0].id == here.id {
		l.add(here, l.blamed[1], says)
	}
}

func (l *linker) readDiseases(here list) {
	if l.drugs.id != 0 && l.drugs.sentence == here.sentence {
		l.add(l.drugs, here, l.drugThenDisease(l.drugs, here))
	}
	var effect list
	if _, ok := l.text.before(here.start).governing(caused); ok && l.diseases[0].sentence == here.sentence {
		effect = l.diseases[0]
	}
	l.diseases = [2]list{here, effect}
}
