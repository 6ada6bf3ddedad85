// Package temporal reasons about what happened before what: the closure of a set
// of links, the timeline that it gives, and the dates that anchor it.
package temporal

import "strings"

// Relation is how one point in time stands to another. It reads "a RELATION b".
type Relation uint8

// Overlap means equal: it is symmetric and transitive.
const (
	Unknown Relation = iota
	Before
	After
	Overlap
)

// Merge reduces a label, in any letter case, to one of three relations. It knows
// the eight labels of i2b2 2012, and those of THYME, which E3C uses: BEGINS-ON and
// ENDS-ON go with i2b2's BEGUN_BY and ENDED_BY, and CONTAINS with its inverse,
// DURING. Any other label is Unknown.
func Merge(label string) Relation {
	switch strings.ReplaceAll(strings.ToUpper(strings.TrimSpace(label)), "-", "_") {
	case "BEFORE", "BEFORE_OVERLAP", "ENDED_BY", "ENDS_ON":
		return Before
	case "AFTER", "BEGUN_BY", "BEGINS_ON":
		return After
	case "OVERLAP", "SIMULTANEOUS", "DURING", "CONTAINS":
		return Overlap
	}
	return Unknown
}

// Inverse returns how b stands to a.
func (r Relation) Inverse() Relation {
	return [...]Relation{Unknown, After, Before, Overlap}[r]
}

// String returns the merged label, such as "BEFORE".
func (r Relation) String() string {
	return [...]string{"UNKNOWN", "BEFORE", "AFTER", "OVERLAP"}[r]
}
