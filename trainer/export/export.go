// Package export writes a trained network as ONNX graphs, quantises its encoder,
// and checks that the graphs give the network's answers.
package export

import (
	"bytes"
	"fmt"

	"github.com/gomlx/compute"
	onnxbackend "github.com/gomlx/compute-onnx"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	modelonnx "github.com/gomlx/gomlx/ml/model/onnx"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/inference/document"
	"github.com/medrel/medrel/services/inference/onnx"
	"github.com/medrel/medrel/services/inference/rpcnn"
	"github.com/medrel/medrel/trainer/network"
	"github.com/medrel/medrel/trainer/pretrained"
	"github.com/medrel/medrel/trainer/weights"
)

// Graphs adds a network's graphs to a bundle's files. Its parameters have no
// adapters, and runtime is the path of the ONNX Runtime library.
func Graphs(files map[string][]byte, runtime string, manifest *medrelv1.Manifest, config pretrained.Config, parameters weights.Set) error {
	// This goes first, since it says clearly what is wrong with a library, and turns its telemetry off.
	if err := onnx.Load(runtime); err != nil {
		return err
	}
	onnxbackend.EnableAutoInstall(false)
	backend, err := onnxbackend.New("cpu," + runtime)
	if err != nil {
		return err
	}
	defer backend.Finalize()
	store := model.NewStore()
	defer store.Finalize()
	if err := network.Declare(store.RootScope(), parameters); err != nil {
		return err
	}
	e := exporter{backend, store, config}

	switch manifest.GetFamily() {
	case rpcnn.Family:
		return e.rpcnn(files, manifest)
	case document.Family:
		err = e.document(files, manifest)
	default:
		err = e.pairwise(files, manifest)
	}
	if err != nil {
		return err
	}
	if files[onnx.EncoderInt8File], err = Quantise(files[onnx.EncoderFP32File]); err != nil {
		return fmt.Errorf("the int8 encoder: %w", err)
	}
	files[onnx.EncoderUint8File], err = unsigned(files[onnx.EncoderInt8File])
	return err
}

func (e exporter) pairwise(files map[string][]byte, manifest *medrelv1.Manifest) (err error) {
	files[onnx.EncoderFP32File], err = e.save(onnx.Instances,
		func(pass *network.Pass, in []*graph.Node) []*graph.Node {
			return []*graph.Node{pass.Classify(manifest.GetFamily(), in[0], in[1], in[2])}
		},
		sequence(dtypes.Int32), sequence(dtypes.Int32), sequence(dtypes.Float32))
	return err
}

func (e exporter) document(files map[string][]byte, manifest *medrelv1.Manifest) (err error) {
	files[onnx.EncoderFP32File], err = e.save(onnx.Encoder,
		func(pass *network.Pass, in []*graph.Node) []*graph.Node { return pass.Encode(in[0], nil) },
		sequence(dtypes.Int32))
	if err != nil {
		return fmt.Errorf("the encoder: %w", err)
	}
	indexes := shapes.MakeDynamic(dtypes.Int32, []int{shapes.DynamicDim}, []string{"pairs"})
	files[onnx.PairsFile], err = e.save(onnx.Pairs,
		func(pass *network.Pass, in []*graph.Node) []*graph.Node {
			return []*graph.Node{pass.PairHead(in[0], network.PairsOf(in[1:]))}
		},
		rows("pieces", e.config.HiddenSize), rows("mentions", 2), indexes, indexes, rows("pairs", 6), rows("pairs", document.FeatureWidth(manifest)))
	if err != nil {
		return fmt.Errorf("the pair head: %w", err)
	}
	return e.batchedEncoder(files)
}

// rpcnn has no int8 graph: its products are a small part of its work.
func (e exporter) rpcnn(files map[string][]byte, manifest *medrelv1.Manifest) (err error) {
	indexes := func(axis string, width int) shapes.Shape {
		return shapes.MakeDynamic(dtypes.Int32, []int{shapes.DynamicDim, width}, []string{axis, ""})
	}
	words := indexes("words", 1)
	files[onnx.EncoderFP32File], err = e.save(onnx.RPCNNEncoder,
		func(pass *network.Pass, in []*graph.Node) []*graph.Node {
			return []*graph.Node{network.RPCNN{Pass: pass, Model: manifest}.Encode(network.WordsOf(in))}
		},
		indexes("grams", rpcnn.GramWords), words, words, words, words, rows("pieces", 1))
	if err != nil {
		return fmt.Errorf("the instances' graph: %w", err)
	}
	instance, state := rpcnn.Widths(manifest)
	files[onnx.PairsFile], err = e.save(onnx.RPCNNStep,
		func(pass *network.Pass, in []*graph.Node) []*graph.Node {
			return network.RPCNN{Pass: pass, Model: manifest}.Step(in[0], in[1], in[2])
		},
		rows("candidates", instance), rows("candidates", state), rows("candidates", rpcnn.FeatureWidth(manifest)))
	if err != nil {
		return fmt.Errorf("the candidates' graph: %w", err)
	}
	return nil
}

func sequence(of dtypes.DType) shapes.Shape {
	return shapes.MakeDynamic(of, []int{1, shapes.DynamicDim}, []string{"", "pieces"})
}

func rows(axis string, width int) shapes.Shape {
	return shapes.MakeDynamic(dtypes.Float32, []int{shapes.DynamicDim, width}, []string{axis, ""})
}

type exporter struct {
	backend compute.Backend
	store   *model.Store
	config  pretrained.Config
}

func (e exporter) save(signature onnx.Signature, build func(*network.Pass, []*graph.Node) []*graph.Node, inputs ...shapes.Shape) ([]byte, error) {
	exec, err := model.NewExec(e.backend, e.store, func(scope *model.Scope, in []*graph.Node) []*graph.Node {
		return build(&network.Pass{Graph: in[0].Graph(), Encoder: e.config, Variable: scope.GetVariable}, in)
	})
	if err != nil {
		return nil, err
	}
	defer exec.Finalize()
	var saved bytes.Buffer
	err = modelonnx.Save(e.backend, exec, &saved, inputs, signature.Inputs, signature.Outputs)
	return saved.Bytes(), err
}
