package formats

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// indexedText cuts a text at code-point offsets in constant time.
type indexedText struct {
	text   string
	length int
	starts []int32 // the byte at which each code point starts; nil for ASCII
}

func indexText(text string) indexedText {
	t := indexedText{text: text, length: utf8.RuneCountInString(text)}
	if t.length != len(text) {
		t.starts = make([]int32, 0, t.length+1)
		for at := range text {
			t.starts = append(t.starts, int32(at))
		}
		t.starts = append(t.starts, int32(len(text)))
	}
	return t
}

func (t indexedText) cut(start, end int) string {
	if t.starts == nil {
		return t.text[start:end]
	}
	return t.text[t.starts[start]:t.starts[end]]
}

// spanProblem says what is wrong with a mention's offsets, or returns "".
func (t indexedText) spanProblem(start, end int32) string {
	switch {
	case start < 0 || start >= end:
		return fmt.Sprintf("the mention at %d-%d does not end after it starts", start, end)
	case int(end) > t.length:
		return fmt.Sprintf("the mention at %d-%d ends past the end of the text, which has %d characters", start, end, t.length)
	}
	return ""
}

const badOffsets = "a mention's start and end must be whole numbers from 0"

func parseOffsets(start, end string) (from, to int32, ok bool) {
	first, startErr := strconv.ParseUint(strings.TrimSpace(start), 10, 31)
	last, endErr := strconv.ParseUint(strings.TrimSpace(end), 10, 31)
	return int32(first), int32(last), startErr == nil && endErr == nil
}

// sameWords compares a span with a file's copy of it. Tools differ in how they
// copy white space and control characters.
func sameWords(a, b string) bool { return a == b || OneLine(a) == OneLine(b) }
