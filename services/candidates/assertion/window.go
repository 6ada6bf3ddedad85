package assertion

import "slices"

const (
	// window is the most tokens that are read on each side of a list.
	window = 16
	// nearby is the most tokens from a word to one that it governs.
	nearby = 5
)

// before returns the tokens from the last mention up to a place, within its sentence.
func (ts tokens) before(at int) tokens {
	start := at
	for start > max(0, at-window) && !ts[start].opens && !ts[start-1].is(mention) {
		start--
	}
	return ts[start:at]
}

// after returns the tokens from a place up to the next mention, within its clause.
func (ts tokens) after(at int) tokens {
	end := at
	for end < min(len(ts), at+window) && !ts[end].opens && !ts[end].is(mention|turn|theDrug) {
		end++
	}
	return ts[at:end]
}

// last returns the index of the last token with a role, or -1.
func (ts tokens) last(r role) int {
	i := len(ts) - 1
	for i >= 0 && !ts[i].is(r) {
		i--
	}
	return i
}

func (ts tokens) hasComma() bool {
	return slices.ContainsFunc(ts, func(t token) bool { return t.word == "," || t.is(turn) })
}

// governing returns the place of the last cue with a role, if the mention after the tokens can be its object.
func (ts tokens) governing(r role) (at int, ok bool) {
	at = ts.last(r)
	rest := ts[at+1:]
	return at, at >= 0 && len(rest) <= nearby && !rest.hasComma() && !rest.has(verb|pronoun|treats|orders|gives|negates)
}

// upToSeparator returns the tokens from a place up to the next comma or "and", within its clause.
func (ts tokens) upToSeparator(at int) tokens {
	end := at
	for end < min(len(ts), at+window) && !ts[end].is(separator|turn) {
		end++
	}
	return ts[at:end]
}

// isHyphen is true of the sign in "post-op", and not of a dash.
func (ts tokens) isHyphen(i int) bool {
	t := ts.at(i)
	return t.word == "-" && ts.at(i-1).end == t.start && ts.at(i+1).start == t.end
}

// hasAlone is like has, but passes over compounds such as "new-onset".
func (ts tokens) hasAlone(r role) bool {
	for i := range ts {
		if ts[i].is(r) && !ts.isHyphen(i-1) && !ts.isHyphen(i) && !ts.isHyphen(i+1) {
			return true
		}
	}
	return false
}
