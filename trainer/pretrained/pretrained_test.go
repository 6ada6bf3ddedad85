package pretrained_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/trainer/pretrained"
	"github.com/medrel/medrel/trainer/pretrained/pretrainedtest"
	"github.com/medrel/medrel/trainer/weights"
)

type files = map[string]string

// encoder writes a tiny encoder with some files changed. An empty text removes one.
func encoder(t *testing.T, changes files) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "tiny")
	pretrainedtest.Write(t, dir, []string{"lithium"})
	for name, text := range changes {
		if text == "" {
			require.NoError(t, os.Remove(filepath.Join(dir, name)))
		} else {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		}
	}
	return dir
}

func load(t *testing.T, name string, pins files) *pretrained.Checkpoint {
	t.Helper()
	checkpoint, err := pretrained.Load(t.Context(), name, pretrained.Options{Checksums: pins})
	require.NoError(t, err)
	return checkpoint
}

func requireRefused(t *testing.T, name string, pins files, want string) {
	t.Helper()
	_, err := pretrained.Load(t.Context(), name, pretrained.Options{Checksums: pins})
	require.ErrorContains(t, err, want)
	require.NotContains(t, err.Error(), "\n")
}

func sha(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func TestOldTensorNamesAndHeads(t *testing.T) {
	want := load(t, encoder(t, nil), nil)
	assert.Equal(t, "tiny", want.Name)
	assert.Len(t, want.Weights, 5+2*16)

	one := weights.Tensor{Shape: []int{1}, Data: []float32{1}}
	old := weights.Set{"cls.predictions.bias": one, "bert.pooler.dense.bias": one, "bert.embeddings.position_ids": one}
	rename := strings.NewReplacer("LayerNorm.weight", "LayerNorm.gamma", "LayerNorm.bias", "LayerNorm.beta")
	for name, tensor := range want.Weights {
		old["bert."+rename.Replace(name)] = tensor
	}
	file, err := old.Safetensors(false, nil)
	require.NoError(t, err)
	assert.Equal(t, want.Weights, load(t, encoder(t, files{"model.safetensors": string(file)}), nil).Weights)
}

func TestTokenizerSettings(t *testing.T) {
	const (
		settings = "tokenizer_config.json"
		generic  = `{"tokenizer_class": "PreTrainedTokenizerFast"}`
		whole    = `{"normalizer": {"type": "BertNormalizer", "lowercase": %t, "strip_accents": null, "handle_chinese_chars": true},
			"model": {"continuing_subword_prefix": "##", "vocab": {"[SEP]": 2, "[UNK]": 0, "[CLS]": 1}}}`
	)
	for _, c := range []struct {
		changes          files
		lowercase, strip bool
	}{
		{files{settings: ""}, true, true},
		{files{settings: "\ufeff" + `{"do_lower_case": false, "strip_accents": null}`}, false, false},
		{files{settings: `{"tokenizer_class": "BertTokenizerFast", "strip_accents": false}`}, true, false},
		{files{settings: generic, "vocab.txt": "", "tokenizer.json": fmt.Sprintf(whole, false)}, false, false},
		{files{settings: generic, "vocab.txt": "", "tokenizer.json": fmt.Sprintf(whole, true)}, true, true},
	} {
		if _, ok := c.changes["vocab.txt"]; !ok {
			c.changes["vocab.txt"] = "\ufeff[UNK]\r\n[CLS]\r\n[SEP]"
		}
		got := load(t, encoder(t, c.changes), nil)
		assert.Equal(t, []bool{c.lowercase, c.strip}, []bool{got.Lowercase, got.StripAccents}, c.changes)
		assert.Equal(t, "[UNK]\n[CLS]\n[SEP]\n", string(got.Vocab))
	}
}

func TestUnfitFoldersAreRefused(t *testing.T) {
	config, err := os.ReadFile(filepath.Join(encoder(t, nil), "config.json"))
	require.NoError(t, err)
	with := func(field string) files {
		return files{"config.json": strings.TrimSuffix(string(config), "}") + "," + field + "}"}
	}
	for want, changes := range map[string]files{
		"it has no config.json":                  {"config.json": ""},
		`model_type is "roberta"`:                with(`"model_type": "roberta"`),
		"hidden_act":                             with(`"hidden_act": "gelu_new"`),
		"position_embedding_type":                with(`"position_embedding_type": "relative_key"`),
		"impossible sizes":                       with(`"num_attention_heads": 0`),
		"has no place in a BERT of 1 layers":     with(`"num_hidden_layers": 1`),
		"is missing":                             with(`"num_hidden_layers": 3`),
		"has shape":                              with(`"intermediate_size": 8`),
		"use the files of one model":             with(`"vocab_size": 8`),
		"has no [SEP]":                           {"vocab.txt": "[UNK]\n[CLS]\n"},
		"not BERT's WordPiece":                   {"tokenizer_config.json": `{"tokenizer_class": "BertJapaneseTokenizer"}`},
		"does not normalise":                     {"tokenizer_config.json": `{"tokenizer_class": "TokenizersBackend"}`, "tokenizer.json": "{}"},
		"model.safetensors or pytorch_model.bin": {"model.safetensors": ""},
		"git lfs pull":                           {"model.safetensors": "version 1\noid sha256:0\n"},
		"not a whole PyTorch state dict":         {"model.safetensors": "", "pytorch_model.bin": "PK"},
	} {
		requireRefused(t, encoder(t, changes), nil, want)
	}
	dir := encoder(t, nil)
	requireRefused(t, filepath.Join(dir, "vocab.txt"), nil, "name the folder")
	requireRefused(t, filepath.Join(dir, "missing"), nil, "no such folder")
}

func TestPins(t *testing.T) {
	dir := encoder(t, files{"README.md": "card"})
	card := sha([]byte("card"))
	assert.Equal(t, card, load(t, dir, files{"README.md": strings.ToUpper(card)}).Checksums["README.md"])
	for want, pins := range map[string]files{
		"vocab.txt has SHA-256":    {"vocab.txt": card},
		"README.md has SHA-256":    {"README.md": sha(nil)},
		"no pytorch_model.bin":     {"pytorch_model.bin": card},
		"is not a SHA-256":         {"model.safetensors": ""},
		"not the name of a file":   {"../tiny/README.md": card},
		"whose checksum is pinned": {"tokenizer.json": card},
	} {
		requireRefused(t, dir, pins, want)
	}
}
