package names

// Abbreviation is a short form that a text defines.
type Abbreviation struct {
	Short string
	// LongEnd is the offset at which its long form ends.
	LongEnd int
}

// Defined returns a text's abbreviations, in the order of their definitions.
func Defined(text []rune) []Abbreviation {
	var all []Abbreviation
	for _, d := range findDefinitions(text) {
		all = append(all, Abbreviation{string(text[d.short.start:d.short.end]), d.long.end})
	}
	return all
}
