package metrics

import medrelv1 "github.com/medrel/medrel/gen/medrel/v1"

// Counts adds up the scores of separate sets of documents.
type Counts struct{ tp, fp, fn int }

// AddScore adds one set's counts.
func (c *Counts) AddScore(score *medrelv1.Score) {
	c.tp += int(score.GetTruePositives())
	c.fp += int(score.GetFalsePositives())
	c.fn += int(score.GetFalseNegatives())
}

// Score returns the micro-average over all the sets.
func (c *Counts) Score() *medrelv1.Score { return FromCounts(c.tp, c.fp, c.fn) }
