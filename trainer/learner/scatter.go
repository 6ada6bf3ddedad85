package learner

import "github.com/gomlx/compute"

// unsharedScatters is GoMLX's CPU backend, in which each scatter has an operand of its own.
//
// There, a scatter copies a shared operand's values but only points to its shape, so the
// result changes shape once the operand's memory is used again. The backend is wrapped
// because most scatters are made by GoMLX itself, as the gradients of gathers.
type unsharedScatters struct{ compute.Backend }

func (b unsharedScatters) Builder(name string) compute.Builder {
	return unsharedBuilder{b.Backend.Builder(name)}
}

type unsharedBuilder struct{ compute.Builder }

func (b unsharedBuilder) Main() compute.Function { return unsharedFunction{b.Builder.Main()} }

type unsharedFunction struct{ compute.Function }

func (f unsharedFunction) ScatterSum(operand, indices, updates compute.Value, axis int, window, inserted, toOperand []int, sorted, unique bool) (compute.Value, error) {
	return f.onCopy(operand, func(own compute.Value) (compute.Value, error) {
		return f.Function.ScatterSum(own, indices, updates, axis, window, inserted, toOperand, sorted, unique)
	})
}

func (f unsharedFunction) ScatterMax(operand, indices, updates compute.Value, axis int, window, inserted, toOperand []int, sorted, unique bool) (compute.Value, error) {
	return f.onCopy(operand, func(own compute.Value) (compute.Value, error) {
		return f.Function.ScatterMax(own, indices, updates, axis, window, inserted, toOperand, sorted, unique)
	})
}

func (f unsharedFunction) ScatterMin(operand, indices, updates compute.Value, axis int, window, inserted, toOperand []int, sorted, unique bool) (compute.Value, error) {
	return f.onCopy(operand, func(own compute.Value) (compute.Value, error) {
		return f.Function.ScatterMin(own, indices, updates, axis, window, inserted, toOperand, sorted, unique)
	})
}

// onCopy costs nothing: a barrier, which is never merged with another, makes the copy that the scatter would have made.
func (f unsharedFunction) onCopy(operand compute.Value, scatter func(compute.Value) (compute.Value, error)) (compute.Value, error) {
	own, err := f.OptimizationBarrier(operand)
	if err != nil {
		return nil, err
	}
	return scatter(own[0])
}
