package learner

import (
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/core/tensors"

	"github.com/medrel/medrel/trainer/weights"
)

// The prefixes of the optimizer's arrays in a State. The variables have their scopes'.
const (
	means   = "mean"
	squares = "square"
)

// Weights returns the moving average of the trained parameters, which is the model.
func (l *Learner) Weights() (weights.Set, error) {
	all, err := l.memory(averages)
	set := weights.Set{}
	for i, data := range all {
		set[l.names[i]] = weights.Tensor{Shape: l.shape(i), Data: slices.Clone(data)}
	}
	return set, err
}

// State returns all that Restore needs to go on from here. It is no copy, and holds until the network next runs.
func (l *Learner) State() (weights.Set, error) {
	set := weights.Set{}
	for _, scope := range []string{values, averages} {
		all, err := l.memory(scope)
		if err != nil {
			return nil, err
		}
		for i, data := range all {
			set[scope+"/"+l.names[i]] = weights.Tensor{Shape: l.shape(i), Data: data}
		}
	}
	for i, slot := range l.optimizer.Slots {
		set[means+"/"+l.names[i]] = weights.Tensor{Shape: l.shape(i), Data: slot.Mean}
		set[squares+"/"+l.names[i]] = weights.Tensor{Shape: l.shape(i), Data: slot.Square}
	}
	return set, nil
}

// Restore goes back to a State of the same network.
func (l *Learner) Restore(state weights.Set) error {
	own, err := l.State()
	for name, t := range own {
		if !slices.Equal(state[name].Shape, t.Shape) {
			return fmt.Errorf("%s has shape %v, but the network needs %v", name, state[name].Shape, t.Shape)
		}
		copy(t.Data, state[name].Data)
	}
	return err
}

func (l *Learner) shape(i int) []int { return l.variable(values, l.names[i]).Shape().Dimensions }

// memory returns the values of a scope's variables, to read or change until the network next
// runs. The CPU's backend works on this very memory; a GPU's takes a new copy then.
func (l *Learner) memory(scope string) ([][]float32, error) {
	all := make([][]float32, len(l.names))
	for i, name := range l.names {
		value, err := l.variable(scope, name).Value()
		if err == nil {
			err = tensors.MutableFlatData(value, func(data []float32) { all[i] = data })
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}
