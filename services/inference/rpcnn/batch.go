package rpcnn

import medrelv1 "github.com/medrel/medrel/gen/medrel/v1"

const (
	// GramWords is the width of the widest filter. A word's n-gram starts one before it.
	GramWords = 4
	// Reach is the distance from a mention past which positions are all alike.
	Reach = 60
	// Distances is the number of positions.
	Distances = 2*Reach + 1
)

// Pieces is the number of parts of an instance that are pooled apart.
func Pieces(model *medrelv1.Manifest) int {
	if model.GetSwitches().GetPiecewise() {
		return 3
	}
	return 1
}

// Batch is the words of some instances, end to end and without padding. The
// instances of a document overlap, so each n-gram is listed, and convolved, once.
type Batch struct {
	// Grams has the GramWords ids of each different n-gram.
	Grams []int32
	// For each word: its n-gram, its positions from the head and the tail, and its piece.
	Gram, FromHead, FromTail, Piece []int32
	Instances                       int

	known map[[GramWords]int32]int32
	words []word
}

// Add appends an instance of a document whose words are ids.
func (b *Batch) Add(l *Layout, ids []int32, in Instance) {
	if b.known == nil {
		b.known = map[[GramWords]int32]int32{}
	}
	words, head, tail := l.appendWords(b.words[:0], ids, in)
	pieces := int32(Pieces(l.model))
	position := func(distance int) int32 { return int32(Reach + max(-Reach, min(distance, Reach))) }
	for i, w := range words {
		gram := [GramWords]int32{pad, pad, pad, pad}
		for j := max(0, i-1); j < min(len(words), i-1+GramWords); j++ {
			gram[j-i+1] = words[j].id
		}
		row, ok := b.known[gram]
		if !ok {
			row = int32(len(b.known))
			b.known[gram], b.Grams = row, append(b.Grams, gram[:]...)
		}
		b.Gram, b.Piece = append(b.Gram, row), append(b.Piece, int32(b.Instances)*pieces+w.piece%pieces)
		b.FromHead, b.FromTail = append(b.FromHead, position(i-head)), append(b.FromTail, position(i-tail))
	}
	b.words = words
	b.Instances++
}
