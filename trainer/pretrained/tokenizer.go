package pretrained

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// readCasing follows transformers' BertTokenizer: text is put in lower case
// unless the checkpoint says not, and accents go when case does.
func readCasing(ctx context.Context, from *files) (lowercase, stripAccents bool, err error) {
	_, text, err := from.text(ctx, tokenizerConfigFile)
	if errors.Is(err, errAbsent) {
		return true, true, nil
	}
	if err != nil {
		return false, false, err
	}
	stored := struct {
		Class        string `json:"tokenizer_class"`
		Lowercase    bool   `json:"do_lower_case"`
		StripAccents *bool  `json:"strip_accents"`
		Basic        bool   `json:"do_basic_tokenize"`
		Chinese      bool   `json:"tokenize_chinese_chars"`
	}{Lowercase: true, Basic: true, Chinese: true}
	if err := json.Unmarshal(text, &stored); err != nil {
		return false, false, fmt.Errorf("%s: %w", tokenizerConfigFile, err)
	}
	switch class := strings.TrimSuffix(stored.Class, "Fast"); {
	case class == "PreTrainedTokenizer" || class == "TokenizersBackend":
		return readNormalizer(ctx, from)
	case class != "" && class != "BertTokenizer":
		return false, false, fmt.Errorf("its tokenizer is %q, not BERT's WordPiece: %s", stored.Class, useBERT)
	case !stored.Basic || !stored.Chinese:
		return false, false, fmt.Errorf("its tokenizer turns off do_basic_tokenize or tokenize_chinese_chars: %s", useBERT)
	}
	return stored.Lowercase, *cmp.Or(stored.StripAccents, &stored.Lowercase), nil
}

// readNormalizer is for transformers' generic tokenizers, which ignore
// do_lower_case and do what tokenizer.json says.
func readNormalizer(ctx context.Context, from *files) (lowercase, stripAccents bool, err error) {
	_, text, err := from.text(ctx, tokenizerFile)
	if err != nil {
		return false, false, err
	}
	var stored struct {
		Normalizer struct {
			Type         string `json:"type"`
			Lowercase    bool   `json:"lowercase"`
			StripAccents *bool  `json:"strip_accents"`
			Chinese      bool   `json:"handle_chinese_chars"`
		} `json:"normalizer"`
	}
	if err := json.Unmarshal(text, &stored); err != nil {
		return false, false, fmt.Errorf("%s: %w", tokenizerFile, err)
	}
	n := stored.Normalizer
	if n.Type != "BertNormalizer" || !n.Chinese {
		return false, false, fmt.Errorf("its %s does not normalise text as BERT does: %s", tokenizerFile, useBERT)
	}
	return n.Lowercase, *cmp.Or(n.StripAccents, &n.Lowercase), nil
}

func readVocab(ctx context.Context, from *files, config Config) ([]byte, error) {
	// Since version 5, transformers saves the vocabulary only inside tokenizer.json.
	file, vocab, err := from.text(ctx, vocabFile, tokenizerFile)
	if err != nil {
		return nil, err
	}
	if file == tokenizerFile {
		if vocab, err = listPieces(vocab); err != nil {
			return nil, err
		}
	}
	vocab = bytes.ReplaceAll(vocab, []byte("\r\n"), []byte("\n"))
	vocab = append(bytes.TrimRight(vocab, "\n"), '\n')

	pieces := strings.Split(string(vocab[:len(vocab)-1]), "\n")
	if len(pieces) > config.VocabSize {
		return nil, fmt.Errorf("%s has %d pieces, but vocab_size in %s is %d: use the files of one model",
			file, len(pieces), configFile, config.VocabSize)
	}
	for _, special := range []string{"[UNK]", "[CLS]", "[SEP]"} {
		if !slices.Contains(pieces, special) {
			return nil, fmt.Errorf("%s has no %s: %s", file, special, useBERT)
		}
	}
	return vocab, nil
}

// listPieces turns tokenizer.json into vocab.txt.
func listPieces(text []byte) ([]byte, error) {
	var stored struct {
		Model struct {
			Prefix string          `json:"continuing_subword_prefix"`
			Vocab  json.RawMessage `json:"vocab"`
		} `json:"model"`
	}
	if err := json.Unmarshal(text, &stored); err != nil {
		return nil, fmt.Errorf("%s: %w", tokenizerFile, err)
	}
	var ids map[string]int
	if stored.Model.Prefix != "##" || json.Unmarshal(stored.Model.Vocab, &ids) != nil {
		return nil, fmt.Errorf("its %s is not BERT's WordPiece: %s", tokenizerFile, useBERT)
	}
	pieces := make([]string, len(ids))
	for piece, id := range ids {
		if id < 0 || id >= len(pieces) || pieces[id] != "" || strings.Contains(piece, "\n") {
			return nil, fmt.Errorf("the pieces of %s do not make a list at id %d: add the model's %s", tokenizerFile, id, vocabFile)
		}
		pieces[id] = piece
	}
	return []byte(strings.Join(pieces, "\n")), nil
}
