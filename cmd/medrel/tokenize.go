package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/services/tokenizer/wordpiece"
)

func newTokenize() *cobra.Command {
	path, casing := "", "auto"
	cmd := &cobra.Command{
		Use:   "tokenize --vocab FILE",
		Short: "Cut texts into BERT word pieces",
		Long: `Read JSON lines {"text": ...} from standard input, and write a line {"ids": ..., "offsets": ...} for each.` + "\n" +
			`No special tokens are added, and offsets count code points. A line that fails gives {"error": ...}.`,
		Example: example(`echo '{"text": "Lithium-induced tremor"}' | medrel tokenize --vocab vocab.txt`),
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if path == "" {
				return errors.New("name a BERT vocab.txt with --vocab")
			}
			vocab, err := os.ReadFile(path)
			if err != nil {
				return fmt.Errorf("--vocab: %w", err)
			}
			cased := casing == "keep" || casing == "auto" && wordpiece.IsCased(vocab)
			tokenizer, err := wordpiece.New(vocab, wordpiece.Options{Lowercase: !cased, StripAccents: !cased})
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			var failed error
			for text, err := range formats.ReadTextLines(os.Stdin, "stdin") {
				if err != nil {
					report(err)
					failed = errReported
				}
				if err := formats.WritePieces(os.Stdout, tokenizer.Encode(text), err); err != nil {
					return err
				}
			}
			return failed
		},
	}
	cmd.Flags().StringVar(&path, "vocab", "", "a BERT vocabulary `file`, with one token a line")
	cmd.Flags().Var(choice(&casing, "auto", "keep", "lower"), "case", "letter case and accents; auto keeps them if the vocabulary has capitals")
	return cmd
}
