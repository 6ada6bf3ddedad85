package finder

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/medrel/medrel/internal/spelling"
)

// unit is what a name is matched by: a word, a character of a script that has no
// spaces, a punctuation mark or a blank line. Hyphens, other white space and a
// possessive "'s" only separate units.
type unit struct {
	start, end int32 // in code points
	written    string
	key        string
}

var unspacedScripts = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai}

func isUnspaced(r rune) bool { return r > unicode.MaxLatin1 && unicode.In(r, unspacedScripts...) }

func beginsWord(r rune) bool { return (unicode.IsLetter(r) || unicode.IsNumber(r)) && !isUnspaced(r) }

func continuesWord(r rune) bool {
	return beginsWord(r) || unicode.In(r, unicode.Mn, unicode.Mc) || r == '\u00ad'
}

func isHyphen(r rune) bool {
	return r == '-' || r == '\u2010' || r == '\u2011' || r == '–' || r == '−'
}

func unitsOf(text string) []unit {
	var units []unit
	wordKeys := map[string]string{}
	lineBreaks := 0 // since the last unit
	for at := int32(0); text != ""; {
		r, size := utf8.DecodeRuneInString(text)
		key := ""
		switch {
		case isUnspaced(r):
			key = text[:size]
		case beginsWord(r):
			size = wordLength(text)
			if key = wordKeys[text[:size]]; key == "" {
				key = spelling.Key(text[:size])
				wordKeys[text[:size]] = key
			}
		case r == '\n':
			if lineBreaks++; lineBreaks == 2 {
				key = "\n"
			}
		case (r == '\'' || r == '’') && wordLength(text[size:]) == 1 && unicode.ToLower(rune(text[size])) == 's':
			size++
		case !unicode.IsSpace(r) && !isHyphen(r) && !unicode.Is(unicode.Cf, r):
			key = norm.NFKC.String(text[:size])
		}
		end := at + int32(utf8.RuneCountInString(text[:size]))
		if key != "" {
			units, lineBreaks = append(units, unit{at, end, text[:size], key}), 0
		}
		at, text = end, text[size:]
	}
	return units
}

// wordLength is the number of bytes of the word that text begins with.
func wordLength(text string) int {
	for i, r := range text {
		if !continuesWord(r) {
			return i
		}
	}
	return len(text)
}
