package learner

import (
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/core/tensors"

	"github.com/medrel/medrel/trainer/weights"
)

// stateScopes is all that differs between two steps; the gradients are then 0.
var stateScopes = []string{values, means, squares, averages}

// Weights returns the moving average of the trained parameters, which is the model.
func (l *Learner) Weights() (weights.Set, error) {
	set := weights.Set{}
	return set, l.copyScope(set, averages, "")
}

// State returns all that Restore needs to go on from here.
func (l *Learner) State() (weights.Set, error) {
	set := weights.Set{}
	for _, scope := range stateScopes {
		if err := l.copyScope(set, scope, scope+"/"); err != nil {
			return nil, err
		}
	}
	return set, nil
}

// Restore goes back to a State of the same network.
func (l *Learner) Restore(state weights.Set) error {
	for _, scope := range stateScopes {
		if err := l.setScope(state, scope, scope+"/"); err != nil {
			return err
		}
	}
	return nil
}

func (l *Learner) copyScope(to weights.Set, scope, prefix string) error {
	for _, name := range l.names {
		value, err := l.variable(scope, name).Value()
		if err != nil {
			return err
		}
		data, err := tensors.CopyFlatData[float32](value)
		if err != nil {
			return err
		}
		to[prefix+name] = weights.Tensor{Shape: value.Shape().Dimensions, Data: data}
	}
	return nil
}

func (l *Learner) setScope(from weights.Set, scope, prefix string) error {
	for _, name := range l.names {
		variable, t := l.variable(scope, name), from[prefix+name]
		if !slices.Equal(t.Shape, variable.Shape().Dimensions) {
			return fmt.Errorf("%s%s has shape %v, but the network needs %v", prefix, name, t.Shape, variable.Shape().Dimensions)
		}
		if err := variable.SetValue(tensors.FromFlatDataAndDimensions(t.Data, t.Shape...)); err != nil {
			return err
		}
	}
	return nil
}
