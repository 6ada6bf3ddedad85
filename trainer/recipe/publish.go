package recipe

import (
	"errors"
	"slices"
)

// Publish says what a trained model must show before it gets its name.
type Publish struct {
	// HeldOut names corpus files that training never reads.
	HeldOut []string `yaml:"held_out"`
}

func (r *Recipe) checkPublish() error {
	for _, file := range r.Publish.HeldOut {
		if slices.Contains(r.Data.Train, file) || slices.Contains(r.Data.Development, file) {
			return errors.New("no file of publish.held_out may be in data.train or data.development")
		}
	}
	return nil
}
