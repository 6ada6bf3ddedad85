package sentences

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// longestWord bounds every look at a word.
const longestWord = 32

func isWordCharacter(r rune) bool { return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !isWide(r) }

// wordAt returns the letters and digits from an offset on.
func (s *splitter) wordAt(start int) string {
	end := start
	for end-start < longestWord && isWordCharacter(s.char(end)) {
		end++
	}
	return string(s.text[start:end])
}

// wordBefore returns the letters, digits and full stops up to an offset, and
// where they start.
func (s *splitter) wordBefore(end int) (word string, start int) {
	start = end
	for end-start < longestWord && (isWordCharacter(s.char(start-1)) || s.char(start-1) == '.') {
		start--
	}
	return string(s.text[start:end]), start
}

// previousWord returns the word of this sentence before the one at an offset.
func (s *splitter) previousWord(at int) string {
	for at > s.start && unicode.IsSpace(s.text[at-1]) {
		at--
	}
	if at <= s.start {
		return ""
	}
	word, _ := s.wordBefore(at)
	return word
}

func startsUpper(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first)
}

// isLowerCase is true of "renal", but not of "mRNA" or "p53".
func isLowerCase(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) })
}

// isCapitalised is true of "Renal", but not of "MRI" or "A".
func isCapitalised(word string) bool {
	_, size := utf8.DecodeRuneInString(word)
	return startsUpper(word) && isLowerCase(word[size:])
}

// isLabel is true of the "B" of "Fig. B" and of "J. B. Smith".
func isLabel(word string) bool { return len(word) == 1 && word != "A" && word != "I" }

// isDotted is true of "i.v", "b.i.d" and "Ph.D".
func isDotted(word string) bool {
	parts := 0
	for part := range strings.SplitSeq(word, ".") {
		if part == "" || len(part) > 2 || strings.ContainsFunc(part, unicode.IsDigit) {
			return false
		}
		parts++
	}
	return parts > 1
}

// opensSentence reports whether word is common, and has a capital that only the
// start of a sentence would give it.
func opensSentence(word string) bool {
	return (isCapitalised(word) || word == "A") && openers[strings.ToLower(word)] || shoutedOpeners[word]
}

// itemNumber reads the label of a list item: "3", "c" or "III".
func itemNumber(label string) (int, bool) {
	if number, err := strconv.Atoi(label); err == nil {
		return number, len(label) <= 2
	}
	if number := romanNumbers[strings.ToLower(label)]; number > 0 {
		return number, true
	}
	if len(label) != 1 {
		return 0, false
	}
	number := int(unicode.ToLower(rune(label[0]))-'a') + 1
	return number, 1 <= number && number <= 8
}
