package assertion

import (
	_ "embed"
	"strings"
	"sync"
)

// role is what a token can do in the rules. A token may have several.
type role uint64

const (
	drug role = 1 << iota
	disease

	negates  // the list after it: "denies"
	untaken  // the drugs after it: "not taking"
	absent   // the list before it: "ruled out"
	answer   // the mention before it, if nothing follows: "rash: no"
	supposes // the diseases after it: "watch for"
	supposed // the diseases before it: "prophylaxis"
	planned  // the drugs after it: "will start"
	effects  // supposes, in a sentence that counsels
	counsels
	examples // "such as"
	again    // shows that the disease was there before: "no further"

	relative // another person
	family
	owner   // may stand before a relative: "her"
	beside  // makes the relative after it a bystander: "per wife"
	informs // makes the relative before it a witness: "wife reports"
	suffers // makes the relative before it the one who is ill: "died"
	exposes // lets a mother's drug reach the patient: "pregnancy"
	self

	pronoun
	verb
	plural
	auxiliary
	turn     // ends a clause: "but"
	affirms  // after a comma, ends a negated list: "no fever, mild nausea"
	definite // takes the disease after it for granted: "if her rash worsens"
	separator
	mark

	causes   // from drug to disease: "led to"
	caused   // from disease to drug: "due to"
	between  // "a link between"
	contrast // "rather than"
	denies   // the cause next to it: "not"
	doubts   // the cause in its clause: "I doubt"
	hedges
	timing   // joins the two without naming a cause: "after"
	earlier  // after a drug, shows that it came first: "a week ago"
	treats   // from disease to drug: "treated with"
	outcome  // "improved"
	orders   // "start"
	gives    // "started on"
	purpose  // from drug to disease: "for"
	predates // from disease to drug: "before starting"
	stops
	resumes
	theDrug

	medications
	problems
	allergies
	heading // of any other section
	takes   // opens a list of medicines in a sentence
	history // opens a list of problems in a sentence
	dose

	research   // only a paper's authors write it: "we report"
	population // as research, after a number: "patients"
	scholarly  // commoner in papers than in notes
	chart      // only notes have it: "c/o"
	personal   // speaks of one patient
	ignored    // only keeps shorter phrases from matching

	mention = drug | disease
	genre   = research | population | scholarly | chart | personal
)

var roleNames = map[string]role{
	"negates": negates, "untaken": untaken, "absent": absent, "answer": answer, "supposes": supposes, "supposed": supposed,
	"planned": planned, "effects": effects, "counsels": counsels, "relative": relative, "family": family, "owner": owner,
	"beside": beside, "informs": informs, "self": self, "pronoun": pronoun, "verb": verb, "plural": plural, "auxiliary": auxiliary,
	"turn": turn, "affirms": affirms, "definite": definite, "separator": separator, "mark": mark, "causes": causes, "caused": caused,
	"between": between, "contrast": contrast, "denies": denies, "doubts": doubts, "hedges": hedges, "timing": timing,
	"earlier": earlier, "treats": treats, "outcome": outcome, "orders": orders, "gives": gives, "purpose": purpose, "stops": stops,
	"thedrug": theDrug, "medications": medications, "problems": problems, "allergies": allergies, "heading": heading,
	"takes": takes, "history": history, "dose": dose, "examples": examples, "again": again, "suffers": suffers, "exposes": exposes,
	"predates": predates, "resumes": resumes, "research": research, "population": population, "scholarly": scholarly, "chart": chart,
	"personal": personal, "ignored": ignored,
}

//go:embed cues.txt
var cueFile string

// phrase is a node of the trie of cues.
type phrase struct {
	roles role
	next  map[string]*phrase
}

var cues = sync.OnceValue(func() *phrase {
	root := &phrase{}
	var current role
	for line := range strings.Lines(cueFile) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			current = roleNames[strings.Trim(line, "[]")]
		default:
			for pattern := range strings.SplitSeq(line, "  ") {
				root.add(strings.Fields(pattern), current)
			}
		}
	}
	return root
})

func (p *phrase) add(pattern []string, r role) {
	if len(pattern) == 0 {
		p.roles |= r
		return
	}
	for alternative := range strings.SplitSeq(pattern[0], "|") {
		node, text := p, []rune(strings.ReplaceAll(alternative, "_", " "))
		for _, w := range appendWords(nil, text, 0, len(text)) {
			if node.next == nil {
				node.next = map[string]*phrase{}
			}
			if node.next[w.word] == nil {
				node.next[w.word] = &phrase{}
			}
			node = node.next[w.word]
		}
		node.add(pattern[1:], r)
	}
}

// longest returns the roles of the longest cue that the words begin with, and its
// length in words. That is 1 if there is none.
func (p *phrase) longest(words []token) (roles role, length int) {
	length = 1
	for i, w := range words {
		if p = p.next[w.word]; p == nil || i > 0 && w.opens {
			break
		}
		if p.roles != 0 {
			roles, length = p.roles, i+1
		}
	}
	return roles, length
}
