package document

import (
	"math"
	"math/bits"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

const (
	// contextReach is how many pieces of its sentence a mention's context takes
	// on each side. It bounds the cost of text that has no stops.
	contextReach = 64

	pieceGapBuckets    = 10
	sentenceGapBuckets = 4
	placeFeatures      = 7
)

// FeatureWidth is the number of features of a mention pair: its candidate's, then its own.
func FeatureWidth(model *medrelv1.Manifest) int {
	return len(model.GetFeatures()) + placeFeatures + pieceGapBuckets + sentenceGapBuckets +
		2*len(model.GetTask().GetEntityTypes())
}

// LogitWidth is the number of logits of a mention pair. A link is read in the order
// of the text whichever its head is, and has one set for each direction: otherwise
// the network would have to learn that direction turns the meaning of "before" round.
func LogitWidth(t *medrelv1.Task) int {
	if t.GetRelatesMentions() {
		return 2 * len(t.GetRelations())
	}
	return len(t.GetRelations())
}

// Own returns a pair's own part of a row of LogitWidth values.
func (l *Layout) Own(pair Pair, row []float32) []float32 {
	if l.links && pair.Head > pair.Tail {
		return row[len(row)/2:]
	}
	return row
}

// Pair is one mention pair of one candidate, by their indexes.
type Pair struct{ Candidate, Head, Tail int32 }

// place is where a mention lies among the pieces.
type place struct {
	span, context        Range
	sentence, entityType int
}

// Layout places a document's mention pairs among its pieces.
type Layout struct {
	// Pairs are in the order of their candidates.
	Pairs []Pair

	candidates   []*medrelv1.Candidate
	places       []place
	featureWidth int
	links        bool
	// typeCounts[t][i] is how many of the first i mentions have type t.
	typeCounts [][]int32
}

// NewLayout lays out the candidates of a step, whose mentions are in text order.
func NewLayout(model *medrelv1.Manifest, pieces *medrelv1.Pieces, step *medrelv1.RelateStep) *Layout {
	task, mentions, sentences := model.GetTask(), step.GetMentions(), step.GetSentences()
	l := &Layout{candidates: step.GetCandidates(), places: make([]place, len(mentions)), featureWidth: FeatureWidth(model), links: task.GetRelatesMentions()}
	for i, mention := range mentions {
		p := place{
			span:       PiecesOf(pieces, mention.GetStart(), mention.GetEnd()),
			sentence:   SentenceOf(sentences, mention),
			entityType: slices.Index(task.GetEntityTypes(), mention.GetType()),
		}
		whole := PiecesOf(pieces, sentences[p.sentence].GetStart(), sentences[p.sentence].GetEnd())
		p.context = p.span.Cover(Range{max(whole.Start, p.span.Start-contextReach), min(whole.End, p.span.End+contextReach)})
		l.places[i] = p
	}
	for entityType := range task.GetEntityTypes() {
		counts := make([]int32, len(mentions)+1)
		for i, p := range l.places {
			counts[i+1] = counts[i]
			if p.entityType == entityType {
				counts[i+1]++
			}
		}
		l.typeCounts = append(l.typeCounts, counts)
	}
	for c, candidate := range l.candidates {
		for i, head := range candidate.GetHeadMentions() {
			l.Pairs = append(l.Pairs, Pair{int32(c), head, candidate.GetTailMentions()[i]})
		}
	}
	return l
}

// ends returns where a pair's head and tail are read.
func (l *Layout) ends(pair Pair) (head, tail int32) {
	if around := l.candidates[pair.Candidate].ReadAround; around != nil {
		return *around, *around
	}
	if l.links && pair.Head > pair.Tail {
		return pair.Tail, pair.Head
	}
	return pair.Head, pair.Tail
}

// Reach returns the pieces whose states the pair head reads for a pair.
func (l *Layout) Reach(pair Pair) Range {
	head, tail := l.ends(pair)
	return l.places[head].context.Cover(l.places[tail].context)
}

// Between returns the pieces between a pair's mentions.
func (l *Layout) Between(pair Pair) Range {
	head, tail := l.ends(pair)
	return l.places[head].span.Gap(l.places[tail].span)
}

// Batch is the pair head's input, but for the states. Its ranges count pieces
// from the first state given.
type Batch struct {
	// Mentions has each mention's start and end.
	Mentions Matrix
	// Heads and Tails have each pair's rows in Mentions.
	Heads, Tails []int32
	// Ranges has three starts and ends for each pair: of the text between its
	// mentions, of the head's context and of the tail's.
	Ranges Matrix
	// Features has FeatureWidth values for each pair.
	Features Matrix
}

// Batch returns the input for some pairs whose states begin at piece origin.
func (l *Layout) Batch(pairs []Pair, origin int) *Batch {
	batch := &Batch{Mentions: Matrix{Width: 2}, Ranges: Matrix{Width: 6}, Features: Matrix{Width: l.featureWidth}}
	add := func(to *Matrix, ranges ...Range) {
		for _, r := range ranges {
			to.Data = append(to.Data, float32(r.Start-origin), float32(r.End-origin))
		}
	}
	rows := map[int32]int32{}
	rowOf := func(mention int32) int32 {
		if _, ok := rows[mention]; !ok {
			rows[mention] = int32(len(rows))
			add(&batch.Mentions, l.places[mention].span)
		}
		return rows[mention]
	}
	for _, pair := range pairs {
		head, tail := l.ends(pair)
		batch.Heads, batch.Tails = append(batch.Heads, rowOf(head)), append(batch.Tails, rowOf(tail))
		add(&batch.Ranges, l.Between(pair), l.places[head].context, l.places[tail].context)
		batch.Features.Data = l.appendFeatures(batch.Features.Data, pair)
	}
	return batch
}

func (l *Layout) appendFeatures(to []float32, pair Pair) []float32 {
	candidate, head, tail := l.candidates[pair.Candidate], l.places[pair.Head], l.places[pair.Tail]
	first, last := min(pair.Head, pair.Tail), max(pair.Head, pair.Tail)
	liesBetween := func(entityType int) bool { return l.typeCounts[entityType][last] > l.typeCounts[entityType][first+1] }
	apart := 0
	for _, counts := range l.typeCounts {
		apart += int(counts[last] - counts[first])
	}

	to = append(to, candidate.GetFeatures()...)
	own := [placeFeatures]float32{
		indicator(pair.Head < pair.Tail),
		indicator(head.sentence == 0),
		indicator(tail.sentence == 0),
		indicator(liesBetween(head.entityType)),
		indicator(liesBetween(tail.entityType)),
		logCount(apart),
		logCount(len(candidate.GetHeadMentions())),
	}
	to = append(to, own[:]...)
	to = appendOneHot(to, bits.Len(uint(l.Between(pair).Len())), pieceGapBuckets)
	to = appendOneHot(to, max(head.sentence-tail.sentence, tail.sentence-head.sentence), sentenceGapBuckets)
	to = appendOneHot(to, head.entityType, len(l.typeCounts))
	return appendOneHot(to, tail.entityType, len(l.typeCounts))
}

// appendOneHot appends width values; the last stands for all larger indexes too.
func appendOneHot(to []float32, index, width int) []float32 {
	for i := range width {
		to = append(to, indicator(i == min(index, width-1)))
	}
	return to
}

func indicator(b bool) float32 {
	if b {
		return 1
	}
	return 0
}

// logCount maps a count to [0, 1]. It stops growing at 100, so that a long
// document gives no value that training never saw.
func logCount(n int) float32 { return float32(math.Log1p(float64(min(n, 100))) / math.Log1p(100)) }
