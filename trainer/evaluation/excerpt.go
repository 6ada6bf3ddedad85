package evaluation

import (
	"maps"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// Stretch is a run of an excerpt's text.
type Stretch struct {
	Text string
	// Role is "head" or "tail" for a mention, and else empty.
	Role string
}

// excerpt cuts a span of text at the mentions in it. Where they overlap, the head's shows.
func excerpt(text []rune, span *medrelv1.Span, heads, tails []*medrelv1.Mention) (stretches []Stretch) {
	// A note without full stops is one long sentence.
	const kept = 150
	text = text[span.GetStart():span.GetEnd()]
	roles := make([]string, len(text))
	mark := func(role string, mentions []*medrelv1.Mention) {
		for _, m := range mentions {
			for i := max(m.GetStart(), span.GetStart()); i < min(m.GetEnd(), span.GetEnd()); i++ {
				roles[i-span.GetStart()] = role
			}
		}
	}
	mark("tail", tails)
	mark("head", heads)
	for start, end := 0, 1; start < len(text); end++ {
		if end < len(text) && roles[end] == roles[start] {
			continue
		}
		run := text[start:end]
		if len(run) > 3*kept {
			run = slices.Concat(run[:kept], []rune(" […] "), run[len(run)-kept:])
		}
		stretches, start = append(stretches, Stretch{string(run), roles[start]}), end
	}
	return stretches
}

// nearestSentences returns the one or two that hold the closest mentions of two
// concepts, or the first of the only one that has mentions.
func (p *passage) nearestSentences(head, tail concept) (spans []*medrelv1.Span) {
	heads, tails := slices.Sorted(maps.Keys(head.sentences)), slices.Sorted(maps.Keys(tail.sentences))
	best := slices.Concat(heads[:min(1, len(heads))], tails[:min(1, len(tails))])
	for len(heads) > 0 && len(tails) > 0 {
		if max(heads[0]-tails[0], tails[0]-heads[0]) < max(best[0]-best[1], best[1]-best[0]) {
			best = []int{heads[0], tails[0]}
		}
		if heads[0] < tails[0] {
			heads = heads[1:]
		} else {
			tails = tails[1:]
		}
	}
	for _, i := range slices.Compact(best) {
		spans = append(spans, p.sentences[i])
	}
	return spans
}
