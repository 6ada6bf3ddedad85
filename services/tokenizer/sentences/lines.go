package sentences

import (
	"strings"
	"unicode"
)

// Text is hard-wrapped between these widths, in columns.
const (
	narrowestWrap = 36
	widestWrap    = 140
)

// line is a line that is not blank, without the white space around it.
type line struct {
	start, end int
	width      int  // in columns
	opensBlock bool // a blank line or a page break comes before it
}

func isLineBreak(r rune) bool {
	return '\n' <= r && r <= '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029'
}

// lineAt returns the first line at or after an offset.
func (s *splitter) lineAt(from int) line {
	l := line{start: s.skipSpace(from)}
	breaks := 0
	for at := from; at < l.start; at++ {
		switch r := s.text[at]; {
		case r == '\f' || r == '\u2029':
			breaks += 2
		case r == '\r' && (s.char(at+1) == '\n' || s.char(at+1) == '\r' && s.char(at+2) == '\n'):
		case isLineBreak(r):
			breaks++
		}
	}
	l.opensBlock = breaks > 1
	for l.end = l.start; l.end < len(s.text) && !isLineBreak(s.text[l.end]); l.end++ {
		if isWide(s.text[l.end]) {
			l.width++
		}
	}
	for l.end > l.start && unicode.IsSpace(s.text[l.end-1]) {
		l.end--
	}
	l.width += l.end - l.start
	return l
}

func isWide(r rune) bool { return '\u2e80' <= r && r <= '\uff60' }

// endsAtLineBreak tells the end of a heading, list item or paragraph from a line
// that was wrapped.
func (s *splitter) endsAtLineBreak(above, here, below line) bool {
	if below.start == len(s.text) || below.opensBlock || s.isRule(here) || s.isRule(below) {
		return true
	}
	last, next := s.text[here.end-1], s.wordAt(below.start)
	word, _ := s.wordBefore(here.end)
	unfinished := strings.ContainsRune(",-/(=<>&，、", last) || len(word) > 1 && connectives[strings.ToLower(word)] || word == "a"
	wrapped := isFull(above, here, below, len(next))
	switch {
	case s.opensItem(below.start, unfinished || wrapped):
		return true
	case unfinished, last == '.' && abbreviations[strings.ToLower(s.previousStem(here.end))] == leading:
		return false
	case last == ':' || last == '：':
		return !wrapped || startsUpper(next)
	case unicode.IsLower(s.text[below.start]):
		return !wrapped && s.isCapitalHeading(here)
	case opensSentence(next), s.opensField(below), s.isCapitalHeading(here) && isCapitalised(next):
		return true
	}
	return !wrapped && s.text[below.start] != '('
}

// previousStem returns the word before the full stop that ends at an offset.
func (s *splitter) previousStem(end int) string {
	word, _ := s.wordBefore(end - 1)
	return word
}

// isFull reports whether a line is about as long as its neighbours once the next
// word is added, as it is where a program wrapped it.
func isFull(above, here, below line, nextWord int) bool {
	width := max(here.width, below.width)
	if !here.opensBlock && above.width <= widestWrap {
		width = max(width, above.width)
	}
	reach := here.width + 1 + min(nextWord, 20)
	return reach >= narrowestWrap && width <= widestWrap && reach*10 >= width*9
}

// opensItem reports whether a list marker stands at an offset. Where the line above
// may run on, "12." could end its sentence, so a number must also be the next one.
func (s *splitter) opensItem(at int, runsOn bool) bool {
	switch r := s.text[at]; {
	case strings.ContainsRune("•◦▪■●○·‣①②③④⑤⑥⑦⑧⑨\uf0b7", r):
		return true
	case strings.ContainsRune("-*–—#", r):
		return !unicode.IsDigit(s.char(at+1)) || r == '#'
	case r == '(' || r == '（':
		at++
	}
	label := s.wordAt(at)
	end := at + len(label)
	number, ok := itemNumber(label)
	if ok = ok && strings.ContainsRune(".)、）", s.char(end)) && !unicode.IsDigit(s.char(end+1)) && !isDotted(s.dottedAt(at)) &&
		(!runsOn || number == 1 || number == s.item+1); ok {
		s.item = number
	}
	return ok
}

// dottedAt returns the three characters at an offset, enough to tell "i.v." from "i. Rest".
func (s *splitter) dottedAt(at int) string {
	return string(s.text[at:min(at+3, len(s.text))])
}

// opensField reports whether a line begins like "Past history:".
func (s *splitter) opensField(l line) bool {
	longest := 32
	if isWide(s.text[l.start]) {
		longest = 8
	} else if !unicode.IsUpper(s.text[l.start]) {
		return false
	}
	for _, r := range s.text[l.start:min(l.start+longest, l.end)] {
		if !unicode.IsLetter(r) && !strings.ContainsRune(" /&-", r) {
			return r == ':' || r == '：'
		}
	}
	return false
}

func (s *splitter) isCapitalHeading(l line) bool {
	if s.start != l.start || l.end-l.start < 4 {
		return false
	}
	for _, r := range s.text[l.start:l.end] {
		if !unicode.IsUpper(r) && !strings.ContainsRune(" /&", r) {
			return false
		}
	}
	return true
}

// isRule reports whether a line is drawn, like "-----".
func (s *splitter) isRule(l line) bool {
	for _, r := range s.text[l.start:l.end] {
		if !strings.ContainsRune("-=_*~─", r) {
			return false
		}
	}
	return l.end-l.start >= 3
}
