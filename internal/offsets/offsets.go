// Package offsets converts between code points, in which medrel counts, and the
// UTF-8 or UTF-16 units in which some callers and files do.
package offsets

import (
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// Ruler measures one text in one unit.
type Ruler struct {
	points int32
	// starts has the unit at which each code point starts, and then the length.
	// It is nil where each code point is one unit.
	starts []int32
}

// CodePoints returns a Ruler that changes nothing.
func CodePoints(text string) Ruler { return Ruler{points: int32(utf8.RuneCountInString(text))} }

// UTF8 returns a Ruler in bytes.
func UTF8(text string) Ruler { return measure(text, utf8.RuneLen) }

// UTF16 returns a Ruler in the units of Java, JavaScript and .NET strings.
func UTF16(text string) Ruler { return measure(text, utf16.RuneLen) }

func measure(text string, width func(rune) int) Ruler {
	r := CodePoints(text)
	if int(r.points) == len(text) {
		return r
	}
	r.starts = make([]int32, 1, r.points+1)
	for _, c := range text {
		r.starts = append(r.starts, r.starts[len(r.starts)-1]+int32(width(c)))
	}
	return r
}

// Length is the text's, in units.
func (r Ruler) Length() int32 { return r.Units(r.points) }

// Units converts an offset in code points. One outside the text gives its nearer end.
func (r Ruler) Units(point int32) int32 {
	if r.starts == nil {
		return min(max(point, 0), r.points)
	}
	return r.starts[min(max(point, 0), r.points)]
}

// Point converts an offset in units. It fails outside the text, and inside a character.
func (r Ruler) Point(unit int32) (int32, bool) {
	if r.starts == nil {
		return unit, unit >= 0 && unit <= r.points
	}
	point, found := slices.BinarySearch(r.starts, unit)
	return int32(point), found
}

// Span converts two offsets as Point does.
func (r Ruler) Span(start, end int32) (from, to int32, ok bool) {
	from, startOK := r.Point(start)
	to, endOK := r.Point(end)
	return from, to, startOK && endOK
}
