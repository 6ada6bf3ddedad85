package main

import (
	"fmt"
	"slices"
	"time"
)

// shortestTurn keeps a fast contender from being timed over a few milliseconds.
const shortestTurn = time.Second

// contender is one way to do some work. run does it once, and returns how much that was.
type contender struct {
	name string
	run  func() (amount float64, err error)
}

// race returns each contender's median amount a second. They take turns, so that a
// change in the machine's speed meets them all.
func (b bench) race(contenders []contender) ([]float64, error) {
	rates := make([][]float64, len(contenders))
	for range b.rounds {
		for i, c := range contenders {
			began, total := time.Now(), 0.0
			for time.Since(began) < shortestTurn {
				amount, err := c.run()
				if err != nil {
					return nil, fmt.Errorf("%s: %w", c.name, err)
				}
				total += amount
			}
			rates[i] = append(rates[i], total/time.Since(began).Seconds())
		}
	}
	medians := make([]float64, len(rates))
	for i := range rates {
		medians[i] = median(rates[i])
	}
	return medians, nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
