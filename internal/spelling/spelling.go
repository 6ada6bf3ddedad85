// Package spelling tells when two ways of writing are the same name.
package spelling

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var greek = strings.NewReplacer("α", " alpha ", "β", " beta ", "γ", " gamma ", "δ", " delta ", "κ", " kappa ")

// ignored drops possessives, trade marks and a minus sign that stands for a hyphen.
var ignored = strings.NewReplacer("'s ", " ", "’s ", " ", "'S ", " ", "’S ", " ", "®", " ", "™", " ", "−", " ")

// american respells British words. Its results need only agree, not be words.
var american = strings.NewReplacer("ae", "e", "oe", "e", "our", "or", "sulph", "sulf", "leuc", "leuk", "isation", "ization")

// Key is equal for names that differ only in letter case, accents, punctuation,
// spacing, number or British spelling.
func Key(name string) string {
	words := Words(name)
	if len(words) == 0 {
		return strings.TrimSpace(name)
	}
	return strings.Join(words, " ")
}

// Words returns the words of a name's Key. Each Chinese character is a word, and
// so is a symbol such as "+".
func Words(name string) []string {
	words := split(greek.Replace(norm.NFKD.String(ignored.Replace(Squeeze(name) + " "))))
	for i, word := range words {
		words[i] = fold(word)
	}
	return words
}

func split(name string) []string {
	var words []string
	var word []rune
	flush := func() {
		if len(word) > 0 {
			words, word = append(words, string(word)), word[:0]
		}
	}
	for _, r := range name {
		switch {
		case unicode.Is(unicode.Cf, r): // a soft hyphen or the like, which is not seen
		case unicode.Is(unicode.Mn, r) && len(word) > 0 && unicode.Is(unicode.Latin, word[len(word)-1]): // an accent
		case unicode.Is(unicode.Han, r) || unicode.IsSymbol(r):
			flush()
			words = append(words, string(r))
		case IsWordRune(r):
			word = append(word, r)
		default:
			flush()
		}
	}
	flush()
	return words
}

// IsWordRune is true of letters, digits and marks.
func IsWordRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)
}

// fold leaves short words their letters, since "ARDS" is no plural of "ARD".
func fold(word string) string {
	const longestAcronym = 5
	lower := strings.ToLower(word)
	if len(word) > longestAcronym {
		return singular(american.Replace(lower))
	}
	if stem, plural := strings.CutSuffix(word, "s"); plural && len(stem) > 1 && stem == strings.ToUpper(stem) {
		return strings.ToLower(stem) // "MIs"
	}
	if len(word) > 3 && word != strings.ToUpper(word) {
		return singular(lower)
	}
	return lower
}

var endings = [][2]string{
	{"ies", "y"},
	{"sses", "ss"},
	{"shes", "sh"},
	{"xes", "x"},
	{"erdoses", "erdose"},
	{"oses", "osis"},
	{"ss", "ss"},
	{"us", "us"},
	{"is", "is"},
	{"s", ""},
}

func singular(word string) string {
	for _, ending := range endings {
		if stem, found := strings.CutSuffix(word, ending[0]); found && len(stem) > 1 {
			return stem + ending[1]
		}
	}
	return word
}
