package pretrained

import (
	"context"
	"encoding/json"
	"fmt"
)

// Config is the size of a BERT encoder.
type Config struct {
	VocabSize        int     `json:"vocab_size"`
	HiddenSize       int     `json:"hidden_size"`
	Layers           int     `json:"num_hidden_layers"`
	Heads            int     `json:"num_attention_heads"`
	IntermediateSize int     `json:"intermediate_size"`
	MaxPositions     int     `json:"max_position_embeddings"`
	LayerNormEps     float64 `json:"layer_norm_eps"`
}

const (
	useBERT   = "choose a BERT encoder, such as google-bert/bert-base-uncased"
	maxLayers = 256
)

func readConfig(ctx context.Context, from *files) (Config, error) {
	_, text, err := from.text(ctx, configFile)
	if err != nil {
		return Config{}, err
	}
	// The defaults are those of transformers' BertConfig. Early checkpoints state no type.
	stored := struct {
		Config
		Type       string `json:"model_type"`
		Activation string `json:"hidden_act"`
		Positions  string `json:"position_embedding_type"`
		Decoder    bool   `json:"is_decoder"`
	}{
		VocabSize: 30522, HiddenSize: 768, Layers: 12, Heads: 12,
		IntermediateSize: 3072, MaxPositions: 512, LayerNormEps: 1e-12,
		Type: "bert", Activation: "gelu", Positions: "absolute",
	}
	if err := json.Unmarshal(text, &stored); err != nil {
		return Config{}, fmt.Errorf("%s: %w", configFile, err)
	}

	switch c := stored.Config; {
	case stored.Type != "bert":
		return Config{}, fmt.Errorf("its model_type is %q: %s", stored.Type, useBERT)
	case stored.Positions != "absolute":
		return Config{}, fmt.Errorf("its position_embedding_type is %q, not \"absolute\": %s", stored.Positions, useBERT)
	case stored.Activation != "gelu" && stored.Activation != "gelu_python":
		return Config{}, fmt.Errorf("its hidden_act is %q, not the exact \"gelu\": %s", stored.Activation, useBERT)
	case stored.Decoder:
		return Config{}, fmt.Errorf("it is a decoder: %s", useBERT)
	case min(c.VocabSize, c.HiddenSize, c.Layers, c.Heads, c.IntermediateSize, c.MaxPositions) < 1 ||
		c.Layers > maxLayers || c.HiddenSize%c.Heads != 0 || c.LayerNormEps <= 0:
		return Config{}, fmt.Errorf("%s has impossible sizes: %+v", configFile, c)
	}
	return stored.Config, nil
}
