package metrics

import medrelv1 "github.com/medrel/medrel/gen/medrel/v1"

// Hits counts what each side holds, and how much of that the other side confirms.
type Hits struct{ Predicted, Gold, PrecisionHits, RecallHits int }

// HitsOf returns a score's counts.
func HitsOf(s *medrelv1.HitScore) Hits {
	return Hits{int(s.GetPredicted()), int(s.GetGold()), int(s.GetPrecisionHits()), int(s.GetRecallHits())}
}

// Plus adds the counts of other documents.
func (h Hits) Plus(o Hits) Hits {
	return Hits{h.Predicted + o.Predicted, h.Gold + o.Gold, h.PrecisionHits + o.PrecisionHits, h.RecallHits + o.RecallHits}
}

// F1 is the harmonic mean of precision and recall, and 0 if either is.
func (h Hits) F1() float64 {
	if h.PrecisionHits == 0 || h.RecallHits == 0 {
		return 0
	}
	precision, recall := ratio(h.PrecisionHits, h.Predicted), ratio(h.RecallHits, h.Gold)
	return 2 * precision * recall / (precision + recall)
}

// Score returns the counts with their ratios.
func (h Hits) Score() *medrelv1.HitScore {
	return &medrelv1.HitScore{
		Predicted:     int64(h.Predicted),
		Gold:          int64(h.Gold),
		PrecisionHits: int64(h.PrecisionHits),
		RecallHits:    int64(h.RecallHits),
		Precision:     ratio(h.PrecisionHits, h.Predicted),
		Recall:        ratio(h.RecallHits, h.Gold),
		F1:            h.F1(),
		Average:       ratio(h.PrecisionHits+h.RecallHits, h.Predicted+h.Gold),
	}
}

// Counted returns the score of a measure whose two kinds of hit are the same.
func (h Hits) Counted() *medrelv1.Score {
	return FromCounts(h.PrecisionHits, h.Predicted-h.PrecisionHits, h.Gold-h.RecallHits)
}

// SumTlink returns the documents' scores with their micro-average.
func SumTlink(documents []*medrelv1.TlinkScore) *medrelv1.ScoreTlinkResponse {
	sum := func(part func(*medrelv1.TlinkScore) *medrelv1.HitScore) *medrelv1.HitScore {
		var all Hits
		for _, doc := range documents {
			all = all.Plus(HitsOf(part(doc)))
		}
		return all.Score()
	}
	return &medrelv1.ScoreTlinkResponse{Documents: documents, Overall: &medrelv1.TlinkScore{
		Links:       sum((*medrelv1.TlinkScore).GetLinks),
		Events:      sum((*medrelv1.TlinkScore).GetEvents),
		Times:       sum((*medrelv1.TlinkScore).GetTimes),
		ExactEvents: sum((*medrelv1.TlinkScore).GetExactEvents),
		ExactTimes:  sum((*medrelv1.TlinkScore).GetExactTimes),
	}}
}
