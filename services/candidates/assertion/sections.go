package assertion

import "slices"

const (
	listSections = medications | problems | allergies
	headings     = listSections | family | heading
	// longestHeading is in tokens.
	longestHeading = 5
)

// markSections gives each token the section that it lies in. Notes seldom close
// one, so a blank line or a sentence of prose does. After a heading that shares
// its line, anything but a bare list does.
func markSections(sentences []tokens) {
	var (
		section       role
		block, filled bool
	)
	for _, s := range sentences {
		colon := slices.IndexFunc(s, func(t token) bool { return t.word == ":" })
		switch {
		case s.has(headings) && !slices.ContainsFunc(s, func(t token) bool { return !t.is(headings | mark | separator) }):
			section, block, filled = s.roles()&headings, true, false
			continue
		case colon == len(s)-1:
			// As in "Call us if you have:".
			s.setSection(0)
			section, block, filled = s.roles()&(headings|negates|supposes), true, false
			continue
		case colon > 0 && colon <= longestHeading && !s[:colon].has(mention|relative|allergies):
			section, block = s[:colon].roles()&headings, false
		case filled && s[0].breaks > 1, !s.isBare() && (!block || s.has(pronoun|self|verb)):
			section = 0
		}
		section, filled = s.setSection(section), true
	}
}

// setSection returns the section at the end of the sentence, which may open others.
func (ts tokens) setSection(section role) role {
	for i := range ts {
		if t := &ts[i]; t.is(headings) && !ts.at(i-1).is(drug) && (ts.at(i+1).word == ":" || i == 0 && ts.at(1).word == "-" || t.word == "allergic") {
			section = t.roles & headings
		}
		ts[i].section = section
	}
	return section
}

// isBare is true of names and doses with nothing said about them.
func (ts tokens) isBare() bool {
	return !slices.ContainsFunc(ts, func(t token) bool { return !t.is(mention | dose | separator | mark) })
}

// markListed finds the drugs in lists of medicines and the diseases in lists of problems.
// Without a heading or a cue, it takes two bare names in a row to make one.
func markListed(sentences []tokens) {
	last := &nothing
	for _, s := range sentences {
		body := s[slices.IndexFunc(s, func(t token) bool { return t.word == ":" })+1:]
		bare := body.isBare() && s.roles()&mention != mention && s[0].section&heading == 0
		if !bare {
			last = &nothing
		}
		var opened role
		for i := range s {
			switch t := &s[i]; {
			case bare && t.is(last.roles&mention):
				last.listed, t.listed = true, true
			case t.is(drug):
				t.listed = t.section&(medications|allergies) != 0 || opened&takes != 0
			case t.is(disease):
				t.listed = t.section&(problems|allergies) != 0 || opened&history != 0
			case t.roles&^(owner|definite) != 0 && !t.is(dose|separator|mark|affirms):
				opened = t.roles
			}
			if bare && s[i].is(mention) {
				last = &s[i]
			}
		}
	}
}
