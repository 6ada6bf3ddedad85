package scripts

import (
	"maps"
	"slices"
	"unicode"
	"unicode/utf8"
)

const latin = "Latin"

// tally counts letters by script. The scripts met so far are tried first.
type tally struct {
	ascii int
	met   []scriptCount
}

type scriptCount struct {
	name    string
	table   *unicode.RangeTable
	letters int
}

func (t *tally) add(r rune) {
	switch {
	case !unicode.IsLetter(r):
	case r < utf8.RuneSelf:
		t.ascii++
	case unicode.Is(unicode.Common, r): // such as the µ of µg
	case unicode.In(r, unicode.Han, unicode.Hangul, unicode.Hiragana, unicode.Katakana):
		t.scriptOf(r).letters += wideLetter
	default:
		t.scriptOf(r).letters++
	}
}

func (t *tally) scriptOf(r rune) *scriptCount {
	for i := range t.met {
		if unicode.Is(t.met[i].table, r) {
			return &t.met[i]
		}
	}
	for name, table := range unicode.Scripts {
		if unicode.Is(table, r) {
			t.met = append(t.met, scriptCount{name: name, table: table})
			return &t.met[len(t.met)-1]
		}
	}
	return &scriptCount{}
}

func (t *tally) counts() map[string]int {
	counts := map[string]int{}
	if t.ascii > 0 {
		counts[latin] = t.ascii
	}
	for _, script := range t.met {
		counts[script.name] += script.letters
	}
	return counts
}

// outside returns the number of letters outside some scripts, and their commonest script.
func (t *tally) outside(known []string) (letters int, commonest string) {
	counts := t.counts()
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if !slices.Contains(known, name) {
			letters += counts[name]
			if counts[name] > counts[commonest] {
				commonest = name
			}
		}
	}
	return letters, commonest
}
