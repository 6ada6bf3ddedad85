// Package sentences splits abstracts and clinical notes into sentences. A heading
// or a list item counts as one. No rule looks further than a line or a few words,
// so time grows in step with the text.
package sentences

import (
	"unicode"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// Longest is the most characters in a sentence. Text with no stops is cut between
// words, or each relation in it would quote all of it as evidence.
const Longest = 1000

// Split returns the sentences of text in order, without the white space around
// them; every other character lies in exactly one. Offsets count code points. A
// sentence always ends at titleEnd, unless that is 0.
func Split(text string, titleEnd int) []*medrelv1.Span {
	all := []rune(text)
	titleEnd = min(max(titleEnd, 0), len(all))
	var s splitter
	s.split(all[:titleEnd], 0)
	s.split(all, titleEnd)
	return s.spans
}

type splitter struct {
	text    []rune
	spans   []*medrelv1.Span
	start   int // of the sentence so far
	bracket int // where an unclosed bracket of this sentence opened, or -1
	item    int // the number of the last list item
}

func (s *splitter) split(text []rune, from int) {
	s.text = text
	s.start, s.bracket = s.skipSpace(from), -1
	var above line
	for here := s.lineAt(from); here.start < len(text); {
		below := s.lineAt(here.end)
		s.splitLine(here)
		if s.endsAtLineBreak(above, here, below) {
			s.cut(here.end)
		}
		above, here = here, below
	}
}

func (s *splitter) splitLine(l line) {
	for at := l.start; at < l.end; at++ {
		switch s.text[at] {
		case '(', '[':
			s.bracket = at
		case ')', ']':
			s.bracket = -1
		case '.', '!', '?', '…', '。', '！', '？', '｡', '．':
			end := at + 1
			for end < l.end && (isStop(s.text[end]) || isCloser(s.text[end])) {
				if s.text[end] == ')' || s.text[end] == ']' {
					s.bracket = -1
				}
				end++
			}
			if s.endsAtStop(at, end) {
				s.cut(end)
			}
			at = end - 1
		}
	}
}

// cut ends the sentence at end, unless it has only just been ended.
func (s *splitter) cut(end int) {
	for s.start < end {
		part := end
		if end-s.start > Longest {
			part = s.wordEndBefore(s.start + Longest)
		}
		s.spans = append(s.spans, &medrelv1.Span{Start: int32(s.start), End: int32(part)})
		s.start, s.bracket = s.skipSpace(part), -1
	}
}

// wordEndBefore returns the last end of a word of this sentence up to limit, or limit if none ends.
func (s *splitter) wordEndBefore(limit int) int {
	for at := limit; at > s.start; at-- {
		if unicode.IsSpace(s.text[at]) && !unicode.IsSpace(s.text[at-1]) {
			return at
		}
	}
	return limit
}

func (s *splitter) skipSpace(at int) int {
	for at < len(s.text) && unicode.IsSpace(s.text[at]) {
		at++
	}
	return at
}

// char returns the character at an offset, or a space outside the text.
func (s *splitter) char(at int) rune {
	if at < 0 || at >= len(s.text) {
		return ' '
	}
	return s.text[at]
}
