package trainer

import (
	"maps"
	"math"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// chooseThresholds sets each label's threshold in turn, with the others as they stand.
func chooseThresholds(task *medrelv1.Task, answers []answer, thresholds map[string]float32) error {
	// Links are far more, and slower to score, so fewer thresholds are tried for them.
	steps := 100
	if task.GetRelatesMentions() {
		steps = 20
	}
	for label := range thresholds {
		thresholds[label] = 0.5
	}
	for _, label := range slices.Sorted(maps.Keys(thresholds)) {
		merits := make([]float64, steps)
		for i := 1; i < steps; i++ {
			thresholds[label] = float32(i) / float32(steps)
			scores, err := scoreRelations(task, answers, thresholds)
			if err != nil {
				return err
			}
			merits[i] = merit(scores)
		}
		thresholds[label] = float32(broadPeak(merits)) / float32(steps)
	}
	return nil
}

// halveF1 sets each threshold to half of the F1 that they give. For calibrated probabilities that
// is the best one (Lipton et al. 2014), and on a small set it varies a fifth as much as the peak.
func halveF1(answers []answer, thresholds map[string]float32) {
	half := max(0.01, math.Round(50*countRelations(answers, thresholds).GetF1())/100)
	for label := range thresholds {
		thresholds[label] = float32(half)
	}
}

// broadPeak returns the index around which values are highest. The single highest
// point would fit the noise of a small set. Ties go to the nearest to the middle.
func broadPeak(values []float64) int {
	middle, reach := len(values)/2, len(values)/20
	best, bestSum := middle, 0.0
	for away := range middle - reach {
		for _, i := range []int{middle - away, middle + away} {
			sum := 0.0
			for _, near := range values[i-reach : i+reach+1] {
				sum += near
			}
			if sum > bestSum {
				best, bestSum = i, sum
			}
		}
	}
	return best
}
