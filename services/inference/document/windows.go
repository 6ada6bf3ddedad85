package document

import (
	"slices"
	"sort"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// Range is a run of pieces; End is exclusive.
type Range struct{ Start, End int }

// Len is the number of pieces.
func (r Range) Len() int { return r.End - r.Start }

// Cover returns the smallest range that holds both.
func (r Range) Cover(other Range) Range {
	return Range{min(r.Start, other.Start), max(r.End, other.End)}
}

// Gap returns the pieces between the two.
func (r Range) Gap(other Range) Range {
	start := min(r.End, other.End)
	return Range{start, max(start, r.Start, other.Start)}
}

// SentenceOf returns the index of the sentence in which a mention starts.
func SentenceOf(sentences []*medrelv1.Span, mention *medrelv1.Mention) int {
	return sort.Search(len(sentences)-1, func(s int) bool { return sentences[s].GetEnd() > mention.GetStart() })
}

// PiecesOf returns the pieces that overlap the characters from start to end.
func PiecesOf(pieces *medrelv1.Pieces, start, end int32) Range {
	starts, ends := pieces.GetStarts(), pieces.GetEnds()
	first := sort.Search(len(ends), func(i int) bool { return ends[i] > start })
	last, _ := slices.BinarySearch(starts, end)
	return Range{first, max(first, last)}
}

// Window is one run of the encoder.
type Window struct {
	// Read is what the encoder sees.
	Read Range
	// Own is the part whose states are kept: where windows overlap, a piece
	// belongs to the one that gives it more context.
	Own Range
}

// Windows cuts n pieces into as few windows as the encoder allows, all of one
// length. Each piece is owned by exactly one.
func Windows(n int, encoder *medrelv1.Encoder) []Window {
	if n == 0 {
		return nil
	}
	room, overlap := int(encoder.GetWindow())-2, int(encoder.GetOverlap())
	count := max(1, ceilDiv(n-overlap, room-overlap))
	length := ceilDiv(n+(count-1)*overlap, count)
	windows := make([]Window, count)
	for i := range windows {
		start := i * (n - length) / max(1, count-1)
		windows[i] = Window{Read: Range{start, start + length}, Own: Range{0, n}}
		if i > 0 {
			middle := (start + windows[i-1].Read.End) / 2
			windows[i-1].Own.End, windows[i].Own.Start = middle, middle
		}
	}
	return windows
}

// IDs returns the encoder's input for this window of a document's ids.
func (w Window) IDs(ids []int32, encoder *medrelv1.Encoder) []int32 {
	return slices.Concat([]int32{encoder.GetClsId()}, ids[w.Read.Start:w.Read.End], []int32{encoder.GetSepId()})
}

// Position is where a piece of the document lies in the window's IDs.
func (w Window) Position(piece int) int { return piece - w.Read.Start + 1 }

func ceilDiv(a, b int) int { return (a + b - 1) / b }
