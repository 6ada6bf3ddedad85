package pretrained

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/medrel/medrel/trainer/weights"
)

// TokenTypes names the one tensor whose shape Config leaves open: it has a row
// for each type of token, and at least one.
const TokenTypes = "embeddings.token_type_embeddings.weight"

// Shapes returns the shape of each tensor, named as in transformers' BertModel,
// with BERT's usual two TokenTypes. A linear layer's weight is [out, in].
func (c Config) Shapes() map[string][]int {
	shapes := map[string][]int{
		"embeddings.word_embeddings.weight":     {c.VocabSize, c.HiddenSize},
		"embeddings.position_embeddings.weight": {c.MaxPositions, c.HiddenSize},
		TokenTypes:                              {2, c.HiddenSize},
	}
	layer := func(name string, weight ...int) {
		shapes[name+".weight"], shapes[name+".bias"] = weight, []int{weight[0]}
	}
	layer("embeddings.LayerNorm", c.HiddenSize)
	for i := range c.Layers {
		at := fmt.Sprintf("encoder.layer.%d.", i)
		for _, name := range []string{"self.query", "self.key", "self.value", "output.dense"} {
			layer(at+"attention."+name, c.HiddenSize, c.HiddenSize)
		}
		layer(at+"attention.output.LayerNorm", c.HiddenSize)
		layer(at+"intermediate.dense", c.IntermediateSize, c.HiddenSize)
		layer(at+"output.dense", c.HiddenSize, c.IntermediateSize)
		layer(at+"output.LayerNorm", c.HiddenSize)
	}
	return shapes
}

func readWeights(ctx context.Context, from *files, config Config) (encoder, pooler weights.Set, err error) {
	file, path, err := from.first(ctx, safetensorsFile, torchFile)
	if err != nil {
		return nil, nil, err
	}
	stored, err := readStored(file, path)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w: download it again (in a Git clone, run `git lfs pull`)", file, err)
	}
	set, err := encoderTensors(stored, config)
	if err != nil {
		return nil, nil, fmt.Errorf("%s does not fit %s: %w", file, configFile, err)
	}
	return set, poolerTensors(stored, config.HiddenSize), nil
}

func poolerTensors(stored weights.Set, width int) weights.Set {
	for _, prefix := range []string{"pooler.dense.", "bert.pooler.dense."} {
		weight, bias := stored[prefix+"weight"], stored[prefix+"bias"]
		if slices.Equal(weight.Shape, []int{width, width}) && slices.Equal(bias.Shape, []int{width}) {
			return weights.Set{"weight": weight, "bias": bias}
		}
	}
	return nil
}

// KeepLayers drops all but the lowest n layers. With 0 it keeps them all.
func (c *Checkpoint) KeepLayers(n int) error {
	if n > c.Config.Layers {
		return fmt.Errorf("encoder.layers is %d, but %s has only %d", n, c.Name, c.Config.Layers)
	}
	c.Config.Layers = cmp.Or(n, c.Config.Layers)
	kept := c.Config.Shapes()
	maps.DeleteFunc(c.Weights, func(name string, _ weights.Tensor) bool { return kept[name] == nil })
	return nil
}

func readStored(file, path string) (weights.Set, error) {
	if file == torchFile {
		return weights.ReadTorch(path)
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	set, _, err := weights.ReadSafetensors(raw)
	return set, err
}

var oldNames = strings.NewReplacer("LayerNorm.gamma", "LayerNorm.weight", "LayerNorm.beta", "LayerNorm.bias")

// encoderTensors gives the encoder's tensors their canonical names and drops the heads'.
func encoderTensors(stored weights.Set, config Config) (weights.Set, error) {
	shapes, set := config.Shapes(), weights.Set{}
	for _, storedName := range slices.Sorted(maps.Keys(stored)) {
		name := oldNames.Replace(strings.TrimPrefix(storedName, "bert."))
		switch {
		case shapes[name] != nil:
			set[name] = stored[storedName]
		case name == "embeddings.position_ids":
			// A half-precision copy may have turned this buffer of integers into floats.
		case strings.HasPrefix(name, "encoder.") || strings.HasPrefix(name, "embeddings."):
			return nil, fmt.Errorf("tensor %q has no place in a BERT of %d layers", storedName, config.Layers)
		}
	}
	if shape := set[TokenTypes].Shape; len(shape) == 2 && shape[0] > 0 {
		shapes[TokenTypes][0] = shape[0]
	}
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		tensor, ok := set[name]
		if !ok {
			return nil, fmt.Errorf("tensor %q is missing", name)
		}
		if !slices.Equal(tensor.Shape, shapes[name]) {
			return nil, fmt.Errorf("tensor %q has shape %v, not %v", name, tensor.Shape, shapes[name])
		}
	}
	return set, nil
}
