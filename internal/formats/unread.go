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
	{"XML of another kind", regexp.MustCompile(`^<(\?|!|[A-Za-z][\w:.-]*\s+[\w:.-]+\s*=|[A-Za-z][\w:.-]*/?>(\s*<[^<>]*>){2}|[A-Za-z][^<>]*>(?s:.*)</[A-Za-z])`)},
}

const binaryData = "binary data"

// unreadKind names what a file that begins with head is, or returns "" for prose.
func unreadKind(head []byte) string {
	start := bytes.TrimLeft(head, " \t\r\n\v\f\ufeff")
	for _, format := range unreadFormats {
		if format.start.Match(start) {
			return format.name
		}
	}
	if isBinary(head) {
		return binaryData
	}
	return ""
}

// whyUnread says why a file that is not prose is refused.
func whyUnread(head []byte) string {
	if kind := unreadKind(head); kind != binaryData {
		return "looks like " + kind + ", which medrel does not read; save its text as plain text, or pass --from text if it is prose"
	}
	return "has NUL or many other control bytes, as binary data does; " +
		"if it is UTF-16 without a byte-order mark, pass --encoding utf-16le or utf-16be, and if it is prose, --from text"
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

// buriedRecords is a later line on which records begin, under a title or a comment.
var buriedRecords = regexp.MustCompile(`[\r\n](\{\s*"resourceType"\s*:|MSH\|\^~|` + idHeader + `)`)

const recordsOrProse = "opens as prose, but a later line begins a table, a FHIR resource or an HL7 message; " +
	"pass --from csv for a table, remove what comes before the others, or pass --from text if all of it is one text"
