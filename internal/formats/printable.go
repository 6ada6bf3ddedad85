package formats

import (
	"strings"
	"unicode"
)

// isControl reports whether r, shown as it is, could break a line, command a
// terminal or reorder the text around it.
func isControl(r rune) bool {
	if r < '\u061c' {
		return unicode.IsControl(r)
	}
	return unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// printable puts a space for each control character, so that offsets hold.
func printable(text string) string {
	if plainPrefix(text) == len(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		if isControl(r) {
			return ' '
		}
		return r
	}, text)
}

// plainPrefix counts the printable ASCII at the start of text, which most texts are all of.
func plainPrefix[T string | []byte](text T) int {
	for i := range len(text) {
		if text[i]-' ' > '~'-' ' {
			return i
		}
	}
	return len(text)
}

// word makes text one column of a line that is split at white space.
func word(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return '_'
		}
		return r
	}, printable(text))
}
