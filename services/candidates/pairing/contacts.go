package pairing

import (
	"math"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// closeGap is the most pieces between two mentions that still form one phrase,
// as in "lithium-induced tremor".
const closeGap = 3

// contact is how near the mentions of a candidate's two entities come.
type contact struct {
	shared, adjacent       int // sentences of the head that hold the tail, or lie next to one that does
	sentences, pieces      int // the least distances
	headFirst              bool
	closeAfter, closeAhead int // mention pairs with the tail just after, or just ahead of, the head
}

func contactOf(c *medrelv1.Candidate, places []place) contact {
	found := contact{sentences: math.MaxInt, pieces: math.MaxInt}
	lastShared, lastAdjacent := -1, -1
	for i, mention := range c.GetHeadMentions() {
		head, tail := places[mention], places[c.GetTailMentions()[i]]
		apart, pieces, headFirst := max(head.sentence-tail.sentence, tail.sentence-head.sentence), gap(head, tail), head.first <= tail.first
		found.sentences = min(found.sentences, apart)
		if pieces < found.pieces {
			found.pieces, found.headFirst = pieces, headFirst
		}
		if apart == 0 && head.sentence > lastShared {
			found.shared, lastShared = found.shared+1, head.sentence
		}
		if apart == 1 && head.sentence > lastAdjacent {
			found.adjacent, lastAdjacent = found.adjacent+1, head.sentence
		}
		if apart == 0 && pieces <= closeGap {
			found.closeAfter += count(headFirst)
			found.closeAhead += count(!headFirst)
		}
	}
	return found
}

// rivals sums up an entity's contacts with all its partners of one type.
type rivals struct {
	nearest    int // in pieces
	mostShared int // sentences
	sharing    int // how many partners share a sentence with it
}

// partnership is an entity and the type of its partners.
type partnership struct {
	entity   int32
	partners *peers
}

func rivalsOf(candidates []*medrelv1.Candidate, contacts []contact, profiles []profile) map[partnership]rivals {
	all := map[partnership]rivals{}
	sharing := map[[2]int32]bool{} // two entities may be candidates in both orders
	for i, c := range candidates {
		met := contacts[i]
		newlySharing := met.shared > 0 && !sharing[[2]int32{c.GetTail(), c.GetHead()}]
		if newlySharing {
			sharing[[2]int32{c.GetHead(), c.GetTail()}] = true
		}
		for _, p := range []partnership{{c.GetHead(), profiles[c.GetTail()].peers}, {c.GetTail(), profiles[c.GetHead()].peers}} {
			r, seen := all[p]
			if !seen {
				r.nearest = met.pieces
			}
			all[p] = rivals{min(r.nearest, met.pieces), max(r.mostShared, met.shared), r.sharing + count(newlySharing)}
		}
	}
	return all
}
