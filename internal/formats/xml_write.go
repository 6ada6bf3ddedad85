package formats

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// isXMLCharacter reports whether XML 1.0 can hold r at all.
func isXMLCharacter(r rune) bool {
	return r >= ' ' && r != '\ufffe' && r != '\uffff' || r == '\t' || r == '\n' || r == '\r'
}

// escaped writes text as XML content or, with quoted, as an attribute's value.
func (o *output) escaped(text string, quoted bool) {
	done := 0
	for at, r := range text {
		var instead string
		switch {
		case r > '>' && r <= '~' || r == ' ':
			continue
		case r == '&':
			instead = "&amp;"
		case r == '<':
			instead = "&lt;"
		case r == '>':
			instead = "&gt;"
		case r == '"' && quoted:
			instead = "&quot;"
		case !isXMLCharacter(r):
			instead = " "
			o.omit(lostControls, 1)
		case isControl(r) && (quoted || r != '\n' && r != '\t'):
			instead = "&#" + number(r) + ";"
		default:
			continue
		}
		o.put(text[done:at], instead)
		done = at + utf8.RuneLen(r)
	}
	o.put(text[done:])
}

// tag writes the start of a tag, and its attributes as names and values in turn.
func (o *output) tag(name string, attributes ...string) {
	o.put("<", name)
	for attribute := range slices.Chunk(attributes, 2) {
		o.put(" ", attribute[0], `="`)
		o.escaped(attribute[1], true)
		o.put(`"`)
	}
}

// leaf writes an element that holds only text, on a line of its own.
func (o *output) leaf(name, text string, attributes ...string) {
	o.tag(name, attributes...)
	o.put(">")
	o.escaped(text, false)
	o.put("</", name, ">\n")
}

// cdataBreaks keep a text from ending its CDATA, and from passing for a tag with tools that match lines.
var cdataBreaks = strings.NewReplacer(cdataEnd, "]]"+cdataEnd+cdataStart+">",
	"<EVENT", "<"+cdataEnd+cdataStart+"EVENT", "<TIMEX3", "<"+cdataEnd+cdataStart+"TIMEX3",
	"<TLINK", "<"+cdataEnd+cdataStart+"TLINK", "<SECTIME", "<"+cdataEnd+cdataStart+"SECTIME")

// cdata steps out of its section for each control character, which has no escape inside one.
func (o *output) cdata(text string) {
	if strings.ContainsAny(text, "<]") {
		text = cdataBreaks.Replace(text)
	}
	for {
		at := strings.IndexFunc(text, func(r rune) bool {
			return (r < ' ' || r > '~') && r != '\n' && r != '\t' && (isControl(r) || !isXMLCharacter(r))
		})
		if at < 0 {
			o.put(cdataStart, text, cdataEnd)
			return
		}
		_, size := utf8.DecodeRuneInString(text[at:])
		o.put(cdataStart, text[:at], cdataEnd)
		o.escaped(text[at:at+size], false)
		text = text[at+size:]
	}
}
