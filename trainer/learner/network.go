package learner

import (
	"context"
	"errors"
	"runtime"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/inference/document"
	"github.com/medrel/medrel/services/inference/family"
	"github.com/medrel/medrel/services/inference/onnx"
	"github.com/medrel/medrel/services/inference/rpcnn"
	"github.com/medrel/medrel/trainer/network"
	"github.com/medrel/medrel/trainer/pretrained"
	"github.com/medrel/medrel/trainer/weights"
)

// Network runs a network in GoMLX, without dropout.
type Network struct {
	config  pretrained.Config
	backend compute.Backend
	store   *model.Store
}

// Load returns the network, on the CPU, that has the trained parameters, and the encoder's for the rest.
func Load(config pretrained.Config, encoder, trained weights.Set) (*Network, error) {
	return load(onnx.CPU, config, encoder, trained)
}

func load(device onnx.Device, config pretrained.Config, encoder, trained weights.Set) (*Network, error) {
	backend, err := newBackend(device)
	if err != nil {
		return nil, err
	}
	n := &Network{config: config, backend: backend, store: model.NewStore()}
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

// Parallelism is the number of cores.
func (n *Network) Parallelism() int { return runtime.GOMAXPROCS(0) }

// Reader runs the network as the server runs its export.
func (n *Network) Reader(manifest *medrelv1.Manifest) family.Reader {
	if manifest.GetFamily() == document.Family {
		return family.Document{Graphs: n.Graphs(), Manifest: manifest}
	}
	if manifest.GetFamily() == rpcnn.Family {
		return family.RPCNN{Graphs: n.rpcnnGraphs(manifest), Manifest: manifest}
	}
	return family.Pairwise{Graph: n.classifier(manifest.GetFamily()), Manifest: manifest}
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
func call(ctx context.Context, exec *model.Exec, inputs []*tensors.Tensor) ([][]float32, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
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
