// Package metrics turns counts of right and wrong answers into scores.
package metrics

import medrelv1 "github.com/medrel/medrel/gen/medrel/v1"

// FromCounts returns precision, recall and F1 for counts of true positives, false
// positives and false negatives. A ratio of 0/0 is 0.
func FromCounts(tp, fp, fn int) *medrelv1.Score {
	return &medrelv1.Score{
		TruePositives:  int32(tp),
		FalsePositives: int32(fp),
		FalseNegatives: int32(fn),
		Precision:      ratio(tp, tp+fp),
		Recall:         ratio(tp, tp+fn),
		F1:             ratio(2*tp, 2*tp+fp+fn),
	}
}

func ratio(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
