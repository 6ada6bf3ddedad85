// Package scripts finds which Unicode scripts a text is written in, so that a model
// is not given text that it cannot read and would find nothing in.
package scripts

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
)

const (
	// corpusShare is the least share of a corpus that a script needs to be learned.
	corpusShare = 0.02
	// shortestText is the fewest foreign letters that are more than a symbol or two.
	shortestText = 4
	// shortestClause is the fewest that are more than a name, in a sentence with no stop.
	shortestClause = 24
	// wideLetter is how many letters a Chinese, Japanese or Korean character stands for.
	wideLetter = 3
)

// Of returns, in name order, the scripts that make up a real share of the letters in texts.
func Of(texts []string) []string {
	var t tally
	for _, text := range texts {
		for _, r := range text {
			t.add(r)
		}
	}
	var names []string
	letters, _ := t.outside(nil)
	for name, count := range t.counts() {
		if float64(count) >= corpusShare*float64(letters) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Check refuses, with fault.UnsupportedScript, a text that is mostly outside the
// known scripts or has a sentence that is. A symbol such as α and a foreign name
// pass, and with no known scripts everything does.
func Check(text string, sentences []*medrelv1.Span, known []string) error {
	if len(known) == 0 || slices.Contains(known, latin) && utf8.RuneCountInString(text) == len(text) {
		return nil
	}
	all := []rune(text)
	if script, foreign, familiar := measure(all, known); foreign >= shortestText && foreign > familiar {
		return refuse(known, "the text is mostly in the %s script", script)
	}
	for _, span := range sentences {
		sentence := all[span.GetStart():span.GetEnd()]
		script, foreign, familiar := measure(sentence, known)
		if foreign > familiar && isStatement(sentence, foreign, familiar) {
			return refuse(known, "the sentence at %d-%d is in the %s script", span.GetStart(), span.GetEnd(), script)
		}
	}
	return nil
}

// isStatement tells a foreign sentence from a heading, field or signature that
// holds a foreign name.
func isStatement(sentence []rune, foreign, familiar int) bool {
	switch last := sentence[len(sentence)-1]; {
	case last > unicode.MaxASCII && unicode.Is(unicode.Sentence_Terminal, last):
		return foreign >= shortestText
	case familiar == 0 && unicode.Is(unicode.Sentence_Terminal, last):
		return foreign >= 2*shortestText
	}
	return foreign >= shortestClause && foreign > 2*familiar || foreign >= 2*shortestClause
}

func refuse(known []string, cause string, args ...any) error {
	return fault.UnsupportedScript.Errorf(cause+", but the model was trained on %s text; use a model for that language, or translate the text",
		append(args, strings.Join(known, " and "))...)
}

// measure counts the letters outside and inside the known scripts, and names the
// commonest script outside them.
func measure(text []rune, known []string) (script string, foreign, familiar int) {
	var t tally
	for _, r := range text {
		t.add(r)
	}
	letters, _ := t.outside(nil)
	foreign, script = t.outside(known)
	return script, foreign, letters - foreign
}
