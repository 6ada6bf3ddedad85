package pairwise

import (
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/inference/document"
)

// Input is the graph's input, padded to the encoder's window.
type Input struct {
	IDs []int32
	// Segments is 1 on the context, and Mask is 1 on all but the padding.
	Segments []int32
	Mask     []float32
}

// Unpadded returns the input up to its last piece.
func (in Input) Unpadded() Input {
	n := slices.Index(in.Mask, 0)
	if n < 0 {
		return in
	}
	return Input{in.IDs[:n], in.Segments[:n], in.Mask[:n]}
}

// Instance is one candidate as the network sees it.
type Instance struct {
	Input
	// Head and Tail are the candidate's nearest two mentions.
	Head, Tail *medrelv1.Mention
	// Pieces is the length without the padding.
	Pieces int
	// Cut says that the context lacks part of the document or, where mentions are
	// related, part of the text between the two.
	Cut bool
}

// NewInstance lays out a candidate. The context of two concepts is the start of
// their document, as in the paper, unless that is longer than the task's distance.
// Otherwise it is the text around the two mentions.
func NewInstance(model *medrelv1.Manifest, pieces *medrelv1.Pieces, mentions []*medrelv1.Mention, candidate *medrelv1.Candidate) Instance {
	var in Instance
	var head, tail document.Range
	for i, h := range candidate.GetHeadMentions() {
		a, b := mentions[h], mentions[candidate.GetTailMentions()[i]]
		first, second := document.PiecesOf(pieces, a.GetStart(), a.GetEnd()), document.PiecesOf(pieces, b.GetStart(), b.GetEnd())
		if i == 0 || first.Gap(second).Len() < head.Gap(tail).Len() {
			in.Head, in.Tail, head, tail = a, b, first, second
		}
	}

	encoder, ids := model.GetEncoder(), pieces.GetIds()
	window := int(encoder.GetWindow())
	name := func(r document.Range) []int32 { return ids[r.Start:min(r.End, r.Start+(window-3)/4)] }
	in.IDs = slices.Concat([]int32{encoder.GetClsId()}, name(head), name(tail), []int32{encoder.GetSepId()})
	names := len(in.IDs)
	room := window - names - 1

	context := []document.Range{{End: min(room, len(ids))}}
	in.Cut = len(ids) > room
	if t := model.GetTask(); t.GetRelatesMentions() || len(ids) > int(t.GetMaxDistance()) {
		context = Around(head, tail, room, len(ids))
		in.Cut = in.Cut && (len(context) > 1 || !t.GetRelatesMentions())
	}
	for _, r := range context {
		in.IDs = append(in.IDs, ids[r.Start:r.End]...)
	}
	in.IDs = append(in.IDs, encoder.GetSepId())

	in.Pieces, in.Segments, in.Mask = len(in.IDs), make([]int32, window), make([]float32, window)
	for i := range in.Pieces {
		if in.Mask[i] = 1; i >= names {
			in.Segments[i] = 1
		}
	}
	in.IDs = append(in.IDs, make([]int32, window-in.Pieces)...)
	return in
}

// Around returns room of n pieces: one range over both spans if they fit in it, else one around each.
func Around(a, b document.Range, room, n int) []document.Range {
	centred := func(r document.Range, size int) document.Range {
		start := max(0, min((r.Start+r.End-size)/2, n-size))
		return document.Range{Start: start, End: min(n, start+size)}
	}
	if both := a.Cover(b); both.Len() <= room {
		return []document.Range{centred(both, room)}
	}
	if a.Start > b.Start {
		a, b = b, a
	}
	return []document.Range{centred(a, room/2), centred(b, room/2)}
}
