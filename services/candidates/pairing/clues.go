package pairing

import (
	"hash/crc32"
	"iter"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// Clue is the hash of something that is true of a candidate: that it has a concept, or a word in
// some place near its mentions. Bundles store weights by Clue, so no hash may ever change.
type Clue uint32

// ClueKind is what a clue is about, and its lowest two bits.
type ClueKind uint32

// The kinds of clue.
const (
	WordClue ClueKind = iota
	ConceptClue
	PairClue
)

// Kind returns what the clue is about.
func (c Clue) Kind() ClueKind { return ClueKind(c & 3) }

// Where a word lies. Each is hashed with the word.
const (
	nextTo = iota + 1
	near
	between
	betweenInOrder
	follows
	phrase
)

// In pieces: how far a mention's neighbours reach, and the longest stretches between
// two mentions that count as a phrase, and at all.
const (
	nearPieces     = 4
	longestPhrase  = 5
	longestBetween = 40
)

func hashText(text string) uint32 { return crc32.ChecksumIEEE([]byte(text)) }

func clue(kind ClueKind, parts ...uint32) Clue {
	hash := uint64(len(parts))
	for _, part := range parts {
		hash = (hash ^ uint64(part)) * 0x9e3779b97f4a7c15
		hash ^= hash >> 32
	}
	return Clue(hash)&^3 | Clue(kind)
}

// Clues yields each candidate that Generate gave for a request, with its distinct clues.
// The slice is reused.
func Clues(req *medrelv1.GenerateRequest, doc *medrelv1.GenerateResponse) iter.Seq2[*medrelv1.Candidate, []Clue] {
	return func(yield func(*medrelv1.Candidate, []Clue) bool) {
		if len(doc.GetCandidates()) == 0 || len(req.GetPieceIds()) == 0 {
			return
		}
		places := locate(req, doc.GetMentions())
		text := wordingOf(req, doc.GetMentions(), places)
		var clues []Clue
		for _, c := range doc.GetCandidates() {
			clues = conceptClues(clues[:0], doc.GetEntities()[c.GetHead()].GetConceptId(), doc.GetEntities()[c.GetTail()].GetConceptId())
			for role, mentions := range [][]int32{c.GetHeadMentions(), c.GetTailMentions()} {
				for _, m := range slices.Compact(slices.Sorted(slices.Values(mentions))) {
					clues = text.around(clues, uint32(role), places[m])
				}
			}
			for i, head := range c.GetHeadMentions() {
				clues = text.joining(clues, places[head], places[c.GetTailMentions()[i]])
			}
			slices.Sort(clues)
			if !yield(c, slices.Compact(clues)) {
				return
			}
		}
	}
}

func conceptClues(clues []Clue, head, tail string) []Clue {
	for role, id := range []string{head, tail} {
		if id != "" {
			clues = append(clues, clue(ConceptClue, uint32(role), hashText(id)))
		}
	}
	if head != "" && tail != "" {
		clues = append(clues, clue(PairClue, hashText(head), hashText(tail)))
	}
	return clues
}

// wording is a number for each piece of a text: its id plus 1, or the hash of the type of a mention that it is in.
type wording []uint32

func wordingOf(req *medrelv1.GenerateRequest, mentions []*medrelv1.Mention, places []place) wording {
	w := make(wording, len(req.GetPieceIds()))
	for i, id := range req.GetPieceIds() {
		w[i] = uint32(id) + 1
	}
	for i, at := range places {
		kind := hashText(mentions[i].GetType())
		for piece := at.first; piece < at.end; piece++ {
			w[piece] = kind
		}
	}
	return w
}

// at is 0 beyond either end of the text.
func (w wording) at(piece int) uint32 {
	if piece < 0 || piece >= len(w) {
		return 0
	}
	return w[piece]
}

// around adds the pieces on each side of a mention.
func (w wording) around(clues []Clue, role uint32, mention place) []Clue {
	for i := range nearPieces {
		for side, word := range []uint32{w.at(mention.first - 1 - i), w.at(mention.end + i)} {
			if clues = append(clues, clue(WordClue, near, role, uint32(side), word)); i == 0 {
				clues = append(clues, clue(WordClue, nextTo, role, uint32(side), word))
			}
		}
	}
	return clues
}

// joining adds the pieces between two mentions of one sentence.
func (w wording) joining(clues []Clue, head, tail place) []Clue {
	first, second, order := head, tail, uint32(0)
	if tail.first < head.first {
		first, second, order = tail, head, 1
	}
	if head.sentence != tail.sentence || first.end > second.first || gap(head, tail) > longestBetween {
		return clues
	}
	var room [longestBetween]uint32
	words, last, whole := slices.Compact(append(room[:0], w[first.end:second.first]...)), uint32(0), clue(WordClue, phrase, order)
	for _, word := range words {
		clues = append(clues, clue(WordClue, between, word), clue(WordClue, betweenInOrder, order, word), clue(WordClue, follows, order, last, word))
		last, whole = word, clue(WordClue, uint32(whole), word)
	}
	if len(words) <= longestPhrase {
		clues = append(clues, whole)
	}
	return append(clues, clue(WordClue, follows, order, last, 0))
}
