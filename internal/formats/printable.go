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
	return strings.Map(func(r rune) rune {
		if isControl(r) {
			return ' '
		}
		return r
	}, text)
}
