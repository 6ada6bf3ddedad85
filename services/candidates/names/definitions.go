package names

import (
	"slices"
	"unicode"

	"github.com/medrel/medrel/internal/spelling"
)

const (
	maxShortForm = 12  // characters
	maxLongForm  = 120 // characters; it also bounds the work at each bracket
)

// span is a stretch of code points.
type span struct{ start, end int }

// definition is a place where a text says what a short form stands for.
type definition struct{ short, long span }

// findDefinitions finds "long form (SF)" and "SF (long form)", in text order, by
// the method of Schwartz and Hearst (2003).
func findDefinitions(text []rune) []definition {
	var found []definition
	for open, r := range text {
		if r != '(' && r != '[' && r != '（' {
			continue
		}
		inside, before := bracketed(text, open), trim(text, span{max(0, open-maxLongForm), open})
		short, room := inside, before
		if !isShortForm(text[short.start:short.end]) {
			short, room = lastWord(text, before), inside
			if !isShortForm(text[short.start:short.end]) || !slices.ContainsFunc(text[short.start+1:short.end], unicode.IsUpper) {
				continue
			}
		}
		if long, ok := longForm(text, short, room); ok {
			found = append(found, definition{short, long})
		}
	}
	return found
}

// bracketed returns what follows a bracket, up to its partner or an aside, as in
// "(MI; n = 3)". It is empty if neither is near.
func bracketed(text []rune, open int) span {
	depth := 0
	for i := open + 1; i < min(len(text), open+maxLongForm); i++ {
		switch r := text[i]; {
		case r == '(' || r == '[' || r == '（':
			depth++
		case r == ')' || r == ']' || r == '）':
			if depth--; depth < 0 {
				return trim(text, span{open + 1, i})
			}
		case depth == 0 && (r == ';' || r == ',') && i+1 < len(text) && unicode.IsSpace(text[i+1]):
			return trim(text, span{open + 1, i})
		}
	}
	return span{open, open}
}

func trim(text []rune, s span) span {
	for s.start < s.end && unicode.IsSpace(text[s.start]) {
		s.start++
	}
	for s.start < s.end && unicode.IsSpace(text[s.end-1]) {
		s.end--
	}
	return s
}

func lastWord(text []rune, s span) span {
	start := s.end
	for start > s.start && !unicode.IsSpace(text[start-1]) {
		start--
	}
	return span{start, s.end}
}

func isShortForm(s []rune) bool {
	return len(s) >= 2 && len(s) <= maxShortForm && spelling.IsWordRune(s[0]) &&
		slices.ContainsFunc(s, unicode.IsUpper) && countWords(s) <= 2
}

func countWords(s []rune) int {
	count := 0
	for i, r := range s {
		if !unicode.IsSpace(r) && (i == 0 || unicode.IsSpace(s[i-1])) {
			count++
		}
	}
	return count
}

// longForm returns the shortest end of room that has the short form's letters
// and digits in order, the first of them at the start of a word.
func longForm(text []rune, short, room span) (span, bool) {
	at := room.end
	for i := short.end - 1; i >= short.start; i-- {
		if !spelling.IsWordRune(text[i]) {
			continue
		}
		for at--; ; at-- {
			if at < room.start || endsSentence(text, at) {
				return span{}, false
			}
			startsWord := at == 0 || !spelling.IsWordRune(text[at-1])
			if unicode.ToLower(text[at]) == unicode.ToLower(text[i]) && (i > short.start || startsWord) {
				break
			}
		}
	}
	length := short.end - short.start
	return span{at, room.end}, room.end-at > length && countWords(text[at:room.end]) <= min(length+5, 2*length)
}

func endsSentence(text []rune, at int) bool {
	return (text[at] == '.' || text[at] == ';' || text[at] == ':') && at+1 < len(text) && unicode.IsSpace(text[at+1])
}
