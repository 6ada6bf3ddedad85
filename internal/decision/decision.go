// Package decision turns a model's probabilities into the relations that it
// reports. The gateway and the trainer both use it.
package decision

import (
	"cmp"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/task"
	"github.com/medrel/medrel/internal/temporal"
)

// Scored is a document's candidates and their probabilities.
type Scored struct {
	Task       *medrelv1.Task
	Entities   []*medrelv1.Entity
	Candidates []*medrelv1.Candidate
	Scores     []*medrelv1.CandidateScore
	// Given says that the caller chose the pairs, so that each is to get a label.
	Given bool
}

// Choice is a relation to report, or to hold back.
type Choice struct {
	Head, Tail  int32
	Label       string
	Probability float32
	Assertion   medrelv1.RelationAssertion
	// Score is the one that holds its evidence.
	Score *medrelv1.CandidateScore
}

type statement struct {
	head, tail int32
	label      string
}

func (c Choice) addTo(graph *temporal.Graph) temporal.Outcome {
	return graph.Add(int(c.Head), int(c.Tail), temporal.Merge(c.Label))
}

// choices returns what each score says, in their order.
func (s Scored) choices() []Choice {
	choices := make([]Choice, len(s.Scores))
	for i, score := range s.Scores {
		c := s.Candidates[score.GetCandidate()]
		choices[i] = Choice{c.GetHead(), c.GetTail(), score.GetLabel(), score.GetProbability(), s.assertionOf(c, score.GetLabel()), score}
	}
	switch {
	case s.Given:
		s.ruleOutNoLink(choices)
	case s.Task.GetRelatesMentions():
		choices = s.joinOrders(choices)
	}
	return choices
}

func rank(choices []Choice) []Choice {
	slices.SortStableFunc(choices, func(a, b Choice) int { return cmp.Compare(b.Probability, a.Probability) })
	return choices
}

// Decide returns the relations that reach their label's threshold and that the wording does
// not rule out: between concepts the most probable first, and between mentions in the order of the text.
func (s Scored) Decide(threshold func(label string) float32) []Choice {
	choices := rank(slices.DeleteFunc(s.choices(), func(c Choice) bool { return !s.Given && !c.passes(threshold) }))
	if !s.Task.GetRelatesMentions() {
		return s.bestOfEach(choices)
	}
	choices = s.accept(choices)
	// The order is fixed, since the tempeval measure depends on it.
	slices.SortFunc(choices, func(a, b Choice) int {
		return int(cmp.Or(min(a.Head, a.Tail)-min(b.Head, b.Tail), max(a.Head, a.Tail)-max(b.Head, b.Tail), a.Head-b.Head))
	})
	return choices
}

// bestOfEach keeps the first choice of each relation, which several passages may state.
func (s Scored) bestOfEach(choices []Choice) []Choice {
	seen := map[statement]bool{}
	return slices.DeleteFunc(choices, func(c Choice) bool {
		repeated := seen[statement{c.Head, c.Tail, c.Label}] || seen[statement{c.Tail, c.Head, task.Swapped(s.Task, c.Label)}]
		seen[statement{c.Head, c.Tail, c.Label}] = true
		return repeated
	})
}

// ruleOutNoLink makes the probabilities of each pair's labels add up to 1.
func (s Scored) ruleOutNoLink(choices []Choice) {
	totals := make([]float32, len(s.Candidates))
	for _, c := range choices {
		totals[c.Score.GetCandidate()] += c.Probability
	}
	for i, c := range choices {
		if total := totals[c.Score.GetCandidate()]; total > 0 {
			choices[i].Probability /= total
		}
	}
}

// joinOrders takes the mean where a pair's two orders say one thing, as "a BEFORE b"
// and "b AFTER a" do, and states it from the earlier mention.
func (s Scored) joinOrders(choices []Choice) []Choice {
	forward := make(map[statement]int, len(choices)/2)
	for i, c := range choices {
		if c.Head < c.Tail {
			forward[statement{c.Head, c.Tail, c.Label}] = i
		}
	}
	for i, c := range choices {
		if twin, ok := forward[statement{c.Tail, c.Head, task.Swapped(s.Task, c.Label)}]; ok {
			choices[twin].Probability, choices[i].Score = (choices[twin].Probability+c.Probability)/2, nil
		}
	}
	return slices.DeleteFunc(choices, func(c Choice) bool { return c.Score == nil })
}

// accept gives each pair its first label that contradicts neither the dates in the
// text nor a link before it. A link that earlier links imply adds nothing, and is
// kept only if its pair was given.
func (s Scored) accept(choices []Choice) []Choice {
	linked, known, decided := temporal.NewGraph(len(s.Entities)), temporal.NewGraph(len(s.Entities)), map[[2]int32]bool{}
	addDates(known, s.Entities)
	var accepted []Choice
	for _, c := range choices {
		pair := [2]int32{c.Head, c.Tail}
		if !s.Given {
			slices.Sort(pair[:])
		}
		if decided[pair] {
			continue
		}
		outcome := temporal.Added
		if s.Task.GetTemporal() && !s.Task.GetAllowContradictions() {
			if outcome = c.addTo(known); outcome != temporal.Contradicts {
				outcome = c.addTo(linked)
			}
		}
		if decided[pair] = outcome != temporal.Contradicts; outcome == temporal.Added || outcome == temporal.Implied && s.Given {
			accepted = append(accepted, c)
		}
	}
	return accepted
}
