package assertion

import (
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

const (
	present      = medrelv1.Assertion_ASSERTION_PRESENT
	negated      = medrelv1.Assertion_ASSERTION_NEGATED
	hypothetical = medrelv1.Assertion_ASSERTION_HYPOTHETICAL
	someoneElse  = medrelv1.Assertion_ASSERTION_SOMEONE_ELSE
)

// How many other tokens may lie between a cue or a list's item and the next item.
const (
	negationReach    = 5
	suppositionReach = 10
)

// scope follows a cue's reach along a list.
type scope struct {
	// kinds is the mentions that it applies to, or 0 once it has ended.
	kinds        role
	gap, commas  int
	depth        int // of the brackets opened inside it
	covered      bool
	lastJoinedBy string
	// repeated is set in "no A, no B", where each item has its own cue.
	repeated bool
}

// step takes in a token, and reports whether that is a mention within the scope.
func (sc *scope) step(s tokens, i, reach int) bool {
	t := &s[i]
	switch {
	case t.is(disease) && (s.at(i-1).is(definite) || sc.opensClause(s.at(i+1))):
		sc.kinds = 0
	case t.is(sc.kinds):
		sc.gap, sc.covered, sc.lastJoinedBy = 0, true, ""
		return true
	case t.word == "," && s.at(i+1).is(affirms), t.is(turn), t.word == ")" && sc.depth == 0:
		sc.kinds = 0
	case t.is(separator):
		sc.gap, sc.lastJoinedBy = 0, t.word
		if t.word == "," {
			sc.commas++
		}
	case t.word == "(":
		sc.depth++
	case t.word == ")":
		sc.depth--
	default:
		if sc.gap++; sc.gap > reach {
			sc.kinds = 0
		}
	}
	return false
}

// opensClause tells by the token after a mention that it is no item of the list,
// as in "no fever, rash from amoxicillin".
func (sc *scope) opensClause(next *token) bool {
	switch sc.lastJoinedBy {
	case ",":
		return next.is(caused|outcome) || sc.commas == 1 && (next.is(timing|verb) || sc.repeated && next.is(dose))
	case "and":
		return next.is(outcome) || sc.commas == 0 && next.is(verb) && !next.is(plural)
	}
	return false
}

// qualifies is true of the drug in "no statin-induced myopathy".
func (ts tokens) qualifies(i int) bool {
	if ts.at(i+1).word == "-" {
		i++
	}
	return ts.at(i+1).is(disease|causes) || ts.at(i+1).is(timing) && ts.at(i+1).is(allergies)
}

// isMinus tells the sign in "+nausea, -vomiting" from a bullet or a hyphen.
func (ts tokens) isMinus(i int) bool {
	t, next := &ts[i], ts.at(i+1)
	return t.word == "-" && t.breaks == 0 && next.is(disease) && next.start == t.end && (ts.at(i-1).word == "," || i == 0 && t.start > 0)
}

// isWithdrawn is true if a drug was stopped, in a sentence or the one before, and not resumed.
func isWithdrawn(previous, s tokens) bool {
	all := previous.roles() | s.roles()
	return all&stops != 0 && all&drug != 0 && all&resumes == 0
}

// admits is true of a negation which implies that the disease did occur: "never had
// hives until amoxicillin" and, once a drug is withdrawn, "no further rash".
func (ts tokens) admits(cue int, withdrawn bool) bool {
	words := ts.upToSeparator(cue)
	if end := cue + len(words); ts.at(end).word == "until" && words.has(disease) {
		return ts.upToSeparator(end + 1).has(drug)
	}
	return withdrawn && words.has(again) && (!words.has(drug) || words.has(stops))
}

// givesReason is true of the words after the drug in "did not take it today because".
func (ts tokens) givesReason() bool {
	return !ts.hasComma() && slices.ContainsFunc(ts, func(t token) bool { return t.word == "because" })
}

func markNegated(s tokens, withdrawn bool) {
	var sc scope
	noEffects := false
	for i := range s {
		t, next := &s[i], s.at(i+1)
		noEffects = noEffects && !t.is(turn|disease) || t.is(negates) && (next.is(effects) || s.at(i+2).is(effects))
		switch {
		case t.is(negates|absent) && s.admits(i, withdrawn):
			sc = scope{}
		case t.is(examples) && noEffects: // "no side effects from the drug, such as"
			sc = scope{kinds: disease}
		case t.is(absent) || t.is(answer) && (i == len(s)-1 || next.is(separator|turn) || next.word == "." || next.word == ")"):
			kinds := mention
			if t.word == "unlikely" { // said of a drug, it denies the cause
				kinds = disease
			}
			if sc = (scope{}); !markBefore(s, i, kinds, negated) && t.is(negates|untaken) {
				sc.kinds = mention
			}
		case t.is(negates), (t.is(doubts) || t.word == "not" && t.is(denies)) && next.is(disease) && !s[i:min(len(s), i+window)].has(causes|caused):
			sc = scope{kinds: mention, repeated: sc.covered}
		case s.isMinus(i):
			next.assertion = negated
		case t.is(untaken):
			sc = scope{kinds: drug}
		case t.is(disease) && t.section&negates != 0:
			t.assertion = negated
		case sc.kinds == 0:
		case t.is(causes) && (s.at(i-1).is(drug) || s.at(i-2).is(drug)):
		case t.is(pronoun | self | verb | causes | caused | timing | treats | orders | gives | purpose | stops | supposes | hedges),
			(t.word == ":" || t.word == "-" && s.at(i-1).end < t.start) && (sc.covered || sc.gap > 0):
			sc.kinds = 0
		case t.is(drug) && (sc.gap > 1 || s.at(i-1).is(timing) || s.at(i-1).word == "before" || s.qualifies(i) || next.is(caused|earlier|stops|gives) || s.after(i+1).givesReason()):
		case t.is(drug) && sc.lastJoinedBy == "," && (sc.gap > 0 || next.is(dose|verb|purpose)):
		case sc.step(s, i, negationReach):
			t.assertion = negated
		}
	}
}

func markHypothetical(s tokens) {
	counselling := s.has(counsels)
	var sc scope
	for i := range s {
		switch t := &s[i]; {
		case t.is(supposed) && markBefore(s, i, disease, hypothetical):
		case t.is(supposes), t.is(effects) && counselling, t.word == "should" && (i == 0 || s.at(i+1).is(disease)):
			sc = scope{kinds: disease}
		case t.is(predates) && s.at(i-len(s.before(i))-1).is(disease): // "had it before starting"
		case t.is(planned) && s.at(i+1).is(drug) && !s.qualifies(i+1) && !s.after(i+2).has(causes):
			s[i+1].assertion = hypothetical
		case t.is(disease) && t.section&supposes != 0:
			t.assertion = hypothetical
		case sc.kinds == 0:
		case t.is(pronoun|self|verb|orders|gives|stops|history) && (sc.covered || sc.commas > 0), t.is(caused) && (sc.covered || t.word != "from"),
			t.word == "given", t.is(purpose) && s.at(i-1).is(drug|dose), t.is(beside) && s.at(i+1).is(disease) && sc.covered:
			sc.kinds = 0
		case sc.step(s, i, suppositionReach):
			t.assertion = hypothetical
		}
	}
}

// markBefore gives an assertion to the mention before a cue, and to the rest of its
// list if the wording takes that in: "A and B were ruled out", but not "A, B ruled out".
func markBefore(s tokens, cue int, kinds role, assertion medrelv1.Assertion) (found bool) {
	i, whole := cue-1, s[cue].is(plural)
	for ; s.at(i).is(auxiliary|mark) && s[i].word != ")"; i-- {
		whole = whole || s[i].is(plural)
	}
	for s.at(i).is(kinds) {
		s[i].assertion, found = assertion, true
		for i--; s.at(i).is(separator) && (whole || s[i].word == "or" || s[i].word == "/"); i-- {
			whole = whole || s[i].word == "or"
		}
		if !s.at(i + 1).is(separator) {
			break
		}
	}
	return found
}
