package rpcnn

import (
	"cmp"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/inference/document"
	"github.com/medrel/medrel/services/inference/pairwise"
)

// mostInstances bounds the work for one candidate, however often a long text names it.
const mostInstances = 1024

// Reserved are the words that open the vocabulary, in the order of their ids.
var Reserved = []string{"[PAD]", "[HEAD]", "[/HEAD]", "[TAIL]", "[/TAIL]"}

const (
	pad int32 = iota
	headOpens
	headCloses
	tailOpens
	tailCloses
)

// Instance is a pair of mentions of a candidate, by their indexes.
type Instance struct{ Head, Tail int32 }

type place struct {
	span     document.Range
	sentence int32
	// context is the words of the mention's sentences.
	context document.Range
}

// Layout places a document's mentions among its words.
type Layout struct {
	model  *medrelv1.Manifest
	places []place
}

// NewLayout lays out a step that passed document.CheckStep.
func NewLayout(model *medrelv1.Manifest, words *medrelv1.Pieces, step *medrelv1.RelateStep) *Layout {
	l, sentences := &Layout{model: model}, step.GetSentences()
	for _, mention := range step.GetMentions() {
		span, s := document.PiecesOf(words, mention.GetStart(), mention.GetEnd()), document.SentenceOf(sentences, mention)
		l.places = append(l.places, place{span, int32(s), span.Cover(document.PiecesOf(words, sentences[s].GetStart(), sentences[s].GetEnd()))})
	}
	return l
}

// Span returns a mention's words.
func (l *Layout) Span(mention int32) document.Range { return l.places[mention].span }

// Instances returns those that the network reads for a candidate, the longest
// context first: all of them, or without the LSTM only the last. cut says that
// the network misses a pair of mentions, or some words of one.
func (l *Layout) Instances(candidate *medrelv1.Candidate) (instances []Instance, cut bool) {
	for i, head := range candidate.GetHeadMentions() {
		instances = append(instances, Instance{head, candidate.GetTailMentions()[i]})
	}
	between := func(in Instance) int { return l.Span(in.Head).Gap(l.Span(in.Tail)).Len() }
	slices.SortStableFunc(instances, func(a, b Instance) int { return cmp.Compare(between(b), between(a)) })
	most := 1
	if l.model.GetSwitches().GetRecurrent() {
		most = mostInstances
	}
	cut, instances = len(instances) > most, Nearest(instances, most)
	return instances, cut || slices.ContainsFunc(instances, func(in Instance) bool { return l.context(in).Len() > l.window() })
}

// Nearest returns the last n of a candidate's instances.
func Nearest(instances []Instance, n int) []Instance { return instances[max(0, len(instances)-n):] }

func (l *Layout) window() int { return int(l.model.GetEncoder().GetWindow()) }

func (l *Layout) context(in Instance) document.Range {
	return l.places[in.Head].context.Cover(l.places[in.Tail].context)
}

// read returns the words of an instance that fit the window, in order.
func (l *Layout) read(in Instance) []document.Range {
	context := l.context(in)
	if context.Len() <= l.window() {
		return []document.Range{context}
	}
	moved := func(r document.Range, by int) document.Range {
		return document.Range{Start: r.Start + by, End: r.End + by}
	}
	read := pairwise.Around(moved(l.Span(in.Head), -context.Start), moved(l.Span(in.Tail), -context.Start), l.window(), context.Len())
	for i := range read {
		read[i] = moved(read[i], context.Start)
	}
	return read
}

// word is one place of an instance.
type word struct {
	id int32
	// piece is 0 up to the end of the first mention, 1 up to the end of the second, and then 2.
	piece int32
}

// appendWords appends an instance's words, with markers around its two mentions,
// and returns where the head's and the tail's markers open. The markers of a
// mention are there even if the window holds only some of its words.
func (l *Layout) appendWords(to []word, ids []int32, in Instance) (_ []word, head, tail int) {
	type marker struct {
		before int
		id     int32
	}
	h, t := l.Span(in.Head), l.Span(in.Tail)
	markers := []marker{{h.Start, headOpens}, {h.End, headCloses}, {t.Start, tailOpens}, {t.End, tailCloses}}
	if t.Start < h.Start {
		markers = append(markers[2:], markers[:2]...)
	}
	slices.SortStableFunc(markers, func(a, b marker) int { return cmp.Compare(a.before, b.before) })

	var piece int32
	mark := func(upTo int) {
		for ; len(markers) > 0 && markers[0].before <= upTo; markers = markers[1:] {
			switch to = append(to, word{markers[0].id, piece}); markers[0].id {
			case headOpens:
				head = len(to) - 1
			case tailOpens:
				tail = len(to) - 1
			default:
				piece++
			}
		}
	}
	for _, r := range l.read(in) {
		for i := r.Start; i < r.End; i++ {
			mark(i)
			to = append(to, word{ids[i], piece})
		}
	}
	mark(len(ids))
	return to, head, tail
}
