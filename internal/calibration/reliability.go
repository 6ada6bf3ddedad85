package calibration

import "math"

// Bins is how many equal parts the probabilities from 0 to 1 are cut into.
const Bins = 10

// Bin is the answers with probabilities in one such part.
type Bin struct {
	Answers int `json:"answers"`
	// Probability is their mean, and Share how many of them hold. Both are 0 if there are none.
	Probability float64 `json:"probability"`
	Share       float64 `json:"share"`
}

// Reliability is each bin, the lowest first. A bin has its lower edge, and the last has 1 too.
type Reliability [Bins]Bin

// Measure sorts answers into their bins.
func Measure(answers []Answer) (r Reliability) {
	for _, a := range answers {
		bin, holds := &r[min(int(a.Probability*Bins), Bins-1)], 0.0
		if a.Holds {
			holds = 1
		}
		bin.Answers++
		bin.Probability += (float64(a.Probability) - bin.Probability) / float64(bin.Answers)
		bin.Share += (holds - bin.Share) / float64(bin.Answers)
	}
	return r
}

// Gap is the expected calibration error: how far a bin's probability is from its
// share, averaged over the answers.
func (r Reliability) Gap() float64 {
	gap, answers := 0.0, 0
	for _, bin := range r {
		gap += float64(bin.Answers) * math.Abs(bin.Probability-bin.Share)
		answers += bin.Answers
	}
	return gap / float64(max(answers, 1))
}
