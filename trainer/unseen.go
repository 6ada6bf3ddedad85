package trainer

import (
	"fmt"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/trainer/recipe"
)

// The recipe's keys for the parts of its data.
const (
	HeldOutKey     = "publish.held_out"
	DevelopmentKey = "data.development"
	TrainKey       = "data.train"
)

// LeastSeen returns the part of a recipe's data that says most of its model: the
// held-out documents, or else the development ones, or else those it trains on.
func LeastSeen(r *recipe.Recipe, folder string) (key string, documents []*medrelv1.Document, err error) {
	for _, name := range r.Publish.HeldOut {
		read, err := formats.ReadFile(inFolder(folder, name), formats.ReadOptions{})
		if err != nil {
			return "", nil, fmt.Errorf("%s: %w", HeldOutKey, err)
		}
		documents = append(documents, read...)
	}
	if len(r.Publish.HeldOut) > 0 {
		return HeldOutKey, documents, nil
	}
	s, err := readSources(r, folder)
	if err != nil {
		return "", nil, err
	}
	if len(s.development) > 0 {
		return DevelopmentKey, s.development, nil
	}
	return TrainKey, s.train, nil
}
