// Package concept reads the concept ids of mentions, however corpora write them.
package concept

import (
	"cmp"
	"slices"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/mesh"
)

const noID = "-1"

// Of returns the sorted, distinct ids that the mentions hold, and the part of
// the text that names each. "A|B" is two ids, "-1" is none, and a "MESH:" prefix
// is dropped. The parts are nil unless every id has one.
func Of(mentions ...*medrelv1.Mention) (ids, parts []string) {
	type named struct{ id, part string }
	var all []named
	for _, m := range mentions {
		written, writtenParts := split(m.GetConceptIds()), m.GetParts()
		if len(writtenParts) != len(written) {
			writtenParts = split(writtenParts)
		}
		for i, id := range written {
			n := named{id: mesh.Bare(id)}
			if len(writtenParts) == len(written) {
				n.part = strings.TrimSpace(writtenParts[i])
			}
			if n.id != "" && n.id != noID {
				all = append(all, n)
			}
		}
	}
	// Parts sort backwards, so that a known one comes before the empty one.
	slices.SortFunc(all, func(a, b named) int { return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(b.part, a.part)) })
	for _, n := range slices.CompactFunc(all, func(a, b named) bool { return a.id == b.id }) {
		ids, parts = append(ids, n.id), append(parts, n.part)
	}
	if slices.Contains(parts, "") {
		return ids, nil
	}
	return ids, parts
}

func split(values []string) []string {
	return strings.Split(strings.Join(values, "|"), "|")
}
