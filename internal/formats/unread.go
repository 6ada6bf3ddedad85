package formats

import (
	"bytes"
	"regexp"
)

// unreadFormats are what must not be mistaken for prose: their text is hidden in
// markup or in base64, so that reading them would look like finding nothing. The
// patterns let through notes that open with "[**Name**]", "[1]", "<5 mg" or "<PATIENT> is".
var unreadFormats = []struct {
	name  string
	start *regexp.Regexp
}{
	{"PDF", regexp.MustCompile(`^%PDF-`)},
	{"RTF", regexp.MustCompile(`^\{\\rtf`)},
	{"a ZIP archive or an Office file", regexp.MustCompile(`^PK\x03\x04`)},
	{"XML or HTML", regexp.MustCompile(`^<(\?|!|(?i:html|head|body|div|p)>|[A-Za-z][\w:.-]*\s+[\w:.-]+\s*=|[A-Za-z][\w:.-]*/?>(\s*<[^<>]*>){2}|[A-Za-z][^<>]*>(?s:.*)</[A-Za-z])`)},
	{"JSON", regexp.MustCompile(`^(\[\s*)*(\{\s*("(\\.|[^"\\])*"\s*:|\}\s*($|[,\]]))|\[\s*("(\\.|[^"\\])*"\s*(,|\]\s*$)|\]\s*$))`)},
	{"HL7 v2", regexp.MustCompile(`^(MSH|FHS|BHS)[[:punct:]]{4}`)},
}

// whyUnread says why a file that begins with head is not prose, or returns "".
func whyUnread(head []byte) string {
	start := bytes.TrimLeft(head, " \t\r\n\v\f\ufeff")
	for _, format := range unreadFormats {
		if format.start.Match(start) {
			return "looks like " + format.name + ", which medrel does not read; save its text as plain text, or pass --from text if it is prose"
		}
	}
	if isBinary(head) {
		return "has NUL or many other control bytes, as binary data does; " +
			"if it is UTF-16 without a byte-order mark, pass --encoding utf-16le or utf-16be, and if it is prose, --from text"
	}
	return ""
}

// isBinary allows the stray control characters of exported notes, but no NUL.
func isBinary(head []byte) bool {
	controls := 0
	for _, c := range head {
		if c == 0 {
			return true
		}
		if c < '\t' || '\r' < c && c < ' ' && c != '\x1b' {
			controls++
		}
	}
	return controls > 4+len(head)/32
}
