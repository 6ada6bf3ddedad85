package sentences

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// longestAside is how far after an opening bracket it still counts as open.
const longestAside = 120

func isStop(r rune) bool { return strings.ContainsRune(".!?…。！？｡", r) }

func isCloser(r rune) bool { return strings.ContainsRune(`)]"'”’»）】」』》`, r) }

// endsAtStop decides on the stop at an offset, which with any further stops and
// closing marks runs to end.
func (s *splitter) endsAtStop(at, end int) bool {
	stop := s.text[at]
	switch stop {
	case '。', '！', '？', '｡':
		return !strings.ContainsRune("，、；", s.char(end))
	case '．':
		return unicode.Is(unicode.Han, s.char(at-1))
	}
	if !unicode.IsSpace(s.char(end)) {
		return s.endsWithoutSpace(at, end)
	}
	following := s.skipSpace(end)
	next := s.wordAt(following)
	switch {
	case strings.ContainsRune(",;:)]", s.char(following)):
		return false
	case s.bracket >= 0 && at-s.bracket < longestAside && !opensSentence(next):
		return false
	case stop == '?' && unicode.IsSpace(s.char(at-1)): // a doubt: "rash, ? drug-related"
		return isCapitalised(next)
	case stop != '.' || end > at+1: // also an ellipsis, or a stop inside quotes or brackets
		return !isLowerCase(next) || stop != '…' && end == at+1
	}
	return s.endsAtFullStop(at, next)
}

// endsWithoutSpace finds the space that a typist left out: "no pain.He slept".
func (s *splitter) endsWithoutSpace(at, end int) bool {
	if unicode.Is(unicode.Han, s.char(end)) {
		return s.text[at] != '.' || unicode.Is(unicode.Han, s.char(at-1))
	}
	if !unicode.IsUpper(s.char(end)) {
		return false
	}
	word, _ := s.wordBefore(at)
	return len(word) > 2 && isLowerCase(word) && abbreviations[word] == 0 && isCapitalised(s.wordAt(end))
}

// endsAtFullStop decides on a lone full stop with white space and then next after it.
func (s *splitter) endsAtFullStop(at int, next string) bool {
	word, start := s.wordBefore(at)
	if s.numbersItem(word, start) {
		return false
	}
	lower := strings.ToLower(word)
	switch kind := abbreviations[lower]; {
	case kind == leading:
		return word == strings.ToUpper(word) && isCapitalised(next) && diagnoses[lower] || opensSentence(next) && next != "A"
	case kind == beforeNumber:
		return !strings.ContainsAny(next, "0123456789") && !isLabel(next)
	case kind == trailing:
		return isCapitalised(next) || opensSentence(next) || isLowerCase(word) && startsUpper(next)
	case kind == modifier || isDotted(word):
		return opensSentence(next) || isCapitalised(next) && !connectives[strings.ToLower(s.previousWord(start))]
	case utf8.RuneCountInString(word) == 1 && unicode.IsLetter(s.text[start]):
		return s.endsAtLetter(start, next)
	}
	return true
}

// endsAtLetter tells "vitamin D. Serum" from "E. coli" and "Dr. J. Smith".
func (s *splitter) endsAtLetter(at int, next string) bool {
	previous := s.previousWord(at)
	switch {
	case species[strings.ToLower(next)]:
		return false
	case opensSentence(next) || lettered[strings.ToLower(previous)]:
		return true
	case !startsUpper(next):
		return false
	}
	isInitial := unicode.IsUpper(s.text[at]) && unicode.IsSpace(s.char(at-1)) &&
		(isCapitalised(previous) || strings.HasSuffix(previous, ".") || connectives[previous] || isLabel(next))
	return !isInitial
}

// numbersItem reports whether word is the "2" of "2. Stop aspirin", or the "1"
// of "Plan: 1. Rest".
func (s *splitter) numbersItem(word string, start int) bool {
	number, ok := itemNumber(word)
	if ok = ok && (start == s.start || number == 1 && s.char(start-2) == ':'); ok {
		s.item = number
	}
	return ok
}
