package learner

import (
	"context"
	"errors"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/gobackend"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/medrel/medrel/services/inference/document"
	"github.com/medrel/medrel/trainer/network"
	"github.com/medrel/medrel/trainer/pretrained"
	"github.com/medrel/medrel/trainer/weights"
)

// Network runs a `document` network in GoMLX, without dropout. It is a document.Graphs.
type Network struct {
	config         pretrained.Config
	backend        compute.Backend
	store          *model.Store
	encode, relate *model.Exec
}

// Load returns the network that has the trained parameters, and the encoder's for the rest.
func Load(config pretrained.Config, encoder, trained weights.Set) (*Network, error) {
	// The backend's own arena never gets some gradient buffers back, and grows by
	// gigabytes an epoch. Go's collector does, and is as fast.
	backend, err := gobackend.New("activation_arena=false,no_probe")
	if err != nil {
		return nil, err
	}
	n := &Network{config: config, backend: backend, store: model.NewStore()}
	n.encode = n.compile(func(in []*graph.Node) []*graph.Node {
		return n.pass(in[0].Graph(), averages).Encode(in[0], in[1])
	})
	n.relate = n.compile(func(in []*graph.Node) []*graph.Node {
		return []*graph.Node{n.pass(in[0].Graph(), averages).PairHead(in[0], network.PairsOf(in[1:]))}
	})
	err = errors.Join(network.Declare(n.store.Scope("/"+frozen), encoder), network.Declare(n.store.Scope("/"+averages), trained))
	if err != nil {
		n.Close()
		return nil, err
	}
	return n, nil
}

// Close frees the network's memory.
func (n *Network) Close() {
	n.store.Finalize()
	n.backend.Finalize()
}

// Parallelism is 1, since GoMLX spreads each call over the cores.
func (n *Network) Parallelism() int { return 1 }

// Encode implements document.Graphs.
func (n *Network) Encode(ctx context.Context, window []int32) (states, tags document.Matrix, err error) {
	if err := ctx.Err(); err != nil {
		return states, tags, err
	}
	ids, mask, length := n.windowTensors(window)
	out, err := call(n.encode, []*tensors.Tensor{ids, mask})
	if err != nil {
		return states, tags, err
	}
	return unpadded(out[0], length, len(window)), unpadded(out[1], length, len(window)), nil
}

// Relate implements document.Graphs.
func (n *Network) Relate(_ context.Context, states document.Matrix, batch *document.Batch) (document.Matrix, error) {
	pairs, rows := batchTensors(batch)
	out, err := call(n.relate, append([]*tensors.Tensor{paddedRows(states, pairBucket(states.Len()))}, pairs...))
	if err != nil {
		return document.Matrix{}, err
	}
	return unpadded(out[0], rows, len(batch.Heads)), nil
}

func (n *Network) variable(scope, name string) *model.Variable {
	return n.store.GetVariable("/" + scope + "/" + name)
}

// pass builds the network on the trained parameters of a scope.
func (n *Network) pass(g *graph.Graph, scope string) *network.Pass {
	return &network.Pass{Graph: g, Encoder: n.config, Variable: func(name string) *model.Variable {
		if v := n.variable(scope, name); v != nil {
			return v
		}
		return n.variable(frozen, name)
	}}
}

// compile returns a function that is compiled once for each bucket of input shapes.
func (n *Network) compile(build func([]*graph.Node) []*graph.Node) *model.Exec {
	return model.MustNewExec(n.backend, n.store, func(_ *model.Scope, in []*graph.Node) []*graph.Node { return build(in) }).SetMaxCache(-1)
}

// run runs a compiled function and frees its inputs.
func run(exec *model.Exec, inputs []*tensors.Tensor) ([]*tensors.Tensor, error) {
	args := make([]any, len(inputs))
	for i, input := range inputs {
		args[i] = input
	}
	outputs, err := exec.Exec(args...)
	return outputs, errors.Join(err, free(inputs))
}

// call is run, with the outputs as Go values.
func call(exec *model.Exec, inputs []*tensors.Tensor) ([][]float32, error) {
	outputs, err := run(exec, inputs)
	if err != nil {
		return nil, err
	}
	results := make([][]float32, len(outputs))
	for i, output := range outputs {
		if results[i], err = tensors.CopyFlatData[float32](output); err != nil {
			return nil, err
		}
	}
	return results, free(outputs)
}

func free(all []*tensors.Tensor) (err error) {
	for _, t := range all {
		err = errors.Join(err, t.FinalizeAll())
	}
	return err
}
