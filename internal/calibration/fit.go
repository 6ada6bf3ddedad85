package calibration

import medrelv1 "github.com/medrel/medrel/gen/medrel/v1"

// Fewest is how many answers that hold, and how many that do not, a fit needs. On
// fewer it would follow their noise.
const Fewest = 25

// Fit returns the calibration under which the answers are most likely. It is nil
// if the answers are too few, or if a higher probability holds no more often.
func Fit(answers []Answer) *medrelv1.Calibration {
	examples := make([]Example, len(answers))
	for i, a := range answers {
		examples[i] = Example{Values: []float32{float32(logit(a.Probability)), float32(a.Rival), float32(a.Narrower), float32(a.Prior)}, Holds: a.Holds}
	}
	w := Regress(examples, 0.5, nil)
	if w == nil {
		return nil
	}
	if c := (&medrelv1.Calibration{Slope: w[0], Rival: w[1], Narrower: w[2], Prior: w[3], Intercept: w[4]}); Valid(c) {
		return c
	}
	return nil
}
