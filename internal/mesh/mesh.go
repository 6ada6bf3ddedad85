// Package mesh reads the ids of Medical Subject Headings, however files write them.
package mesh

import (
	"fmt"
	"strconv"
	"strings"
)

// Prefix marks a MeSH id among those of other vocabularies.
const Prefix = "MESH:"

// Bare returns any concept id without white space around it, and without Prefix in any letter case.
func Bare(id string) string {
	id = strings.TrimSpace(id)
	if len(id) >= len(Prefix) && strings.EqualFold(id[:len(Prefix)], Prefix) {
		return strings.TrimSpace(id[len(Prefix):])
	}
	return id
}

// ID is the id of a descriptor ("D" and six or nine digits) or of a supplementary
// concept ("C"), as the number that StoredKnowledge describes. 0 is none.
type ID uint32

const (
	nineDigits    ID = 1
	supplementary ID = 2
)

// Parse returns 0 for what is no MeSH id.
func Parse(id string) ID {
	if id = Bare(id); len(id) != 7 && len(id) != 10 {
		return 0
	}
	digits, err := strconv.ParseUint(id[1:], 10, 32)
	if err != nil || digits == 0 {
		return 0
	}
	number := ID(digits << 2)
	if len(id) == 10 {
		number |= nineDigits
	}
	switch id[0] {
	case 'D', 'd':
		return number
	case 'C', 'c':
		return number | supplementary
	}
	return 0
}

// IsDescriptor is false for a supplementary concept.
func (id ID) IsDescriptor() bool { return id&supplementary == 0 }

func (id ID) String() string {
	letter, digits := 'C', 6
	if id.IsDescriptor() {
		letter = 'D'
	}
	if id&nineDigits != 0 {
		digits = 9
	}
	return fmt.Sprintf("%c%0*d", letter, digits, uint32(id>>2))
}
