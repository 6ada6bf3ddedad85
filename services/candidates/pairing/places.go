package pairing

import (
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
)

// place is where a mention lies among the sentences and word pieces.
type place struct {
	sentence   int
	first, end int     // pieces; the end is exclusive
	position   float32 // the share of the pieces that come before it
	inTitle    bool
}

// gap is the number of pieces between two mentions.
func gap(a, b place) int { return max(0, a.first-b.end, b.first-a.end) }

func checkLayout(req *medrelv1.GenerateRequest, length int) error {
	if end := req.GetDocument().GetTitleEnd(); end < 0 || int(end) > length {
		return fault.InvalidRequest.Errorf("title_end is %d in a text of %d characters: count it in Unicode code points, or leave it out", end, length)
	}
	const advice = "send what the tokenizer returned for this text"
	if len(req.GetDocument().GetMentions()) > 0 && (len(req.GetSentences()) == 0 || len(req.GetPieceStarts()) == 0) {
		return fault.InvalidRequest.Errorf("the document has mentions but no sentences or no word pieces: give it visible text, or leave the mentions out")
	}
	if ids, starts := len(req.GetPieceIds()), len(req.GetPieceStarts()); ids > 0 && ids != starts {
		return fault.InvalidRequest.Errorf("there are %d piece_ids for %d piece_starts: %s", ids, starts, advice)
	}
	var previous int32
	for i, s := range req.GetSentences() {
		if s.GetStart() < previous || s.GetStart() >= s.GetEnd() || int(s.GetEnd()) > length {
			return fault.InvalidRequest.Errorf("sentence %d (offsets %d to %d) is empty, out of order or outside the text: %s", i, s.GetStart(), s.GetEnd(), advice)
		}
		previous = s.GetEnd()
	}
	previous = 0
	for i, start := range req.GetPieceStarts() {
		if start < previous || int(start) >= length {
			return fault.InvalidRequest.Errorf("word piece %d (offset %d) is out of order or outside the text: %s", i, start, advice)
		}
		previous = start
	}
	return nil
}

// locate places each mention by its first visible character.
func locate(req *medrelv1.GenerateRequest, mentions []*medrelv1.Mention) []place {
	sentences, starts := req.GetSentences(), req.GetPieceStarts()
	titleEnd := req.GetDocument().GetTitleEnd()
	if titleEnd == 0 {
		titleEnd = sentences[0].GetEnd()
	}
	places := make([]place, len(mentions))
	for i, m := range mentions {
		start := m.GetEnd() - int32(utf8.RuneCountInString(strings.TrimLeftFunc(m.GetText(), unicode.IsSpace)))
		first, exact := slices.BinarySearch(starts, start)
		if !exact {
			first = max(0, first-1)
		}
		end, _ := slices.BinarySearch(starts, m.GetEnd())
		places[i] = place{
			sentence: max(0, sort.Search(len(sentences), func(s int) bool { return sentences[s].GetStart() > start })-1),
			first:    first,
			end:      max(end, first+1),
			position: float32(first) / float32(len(starts)),
			inTitle:  start < titleEnd,
		}
	}
	return places
}
