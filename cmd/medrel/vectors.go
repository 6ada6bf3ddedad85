package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/trainer/vectors"
)

func newVectors() *cobra.Command {
	var (
		input formats.ReadOptions
		cbow  vectors.CBOW
	)
	cmd := &cobra.Command{
		Use:     "vectors [FILE|DIR|-]...",
		Short:   "Learn CBOW word vectors from text, and print them in word2vec's text format",
		Example: example("medrel vectors abstracts/ --dimensions 100 > vectors.txt"),
		RunE: func(cmd *cobra.Command, paths []string) error {
			var texts []string
			for doc, err := range formats.ReadPaths(paths, os.Stdin, input) {
				if err != nil {
					return err
				}
				texts = append(texts, doc.GetText())
			}
			learned, err := cbow.Learn(cmd.Context(), texts)
			if err != nil {
				return err
			}
			return learned.Write(os.Stdout)
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&cbow.Dimensions, "dimensions", 30, "the size of a vector")
	flags.IntVar(&cbow.Epochs, "epochs", vectors.DefaultEpochs, "how often the text is read")
	flags.Uint64Var(&cbow.Seed, "seed", 1, "the same seed and text give the same vectors")
	registerInput(flags, &input)
	return cmd
}
