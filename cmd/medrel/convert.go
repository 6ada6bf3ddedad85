package main

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/medrel/medrel/internal/formats"
)

func newConvert() *cobra.Command {
	var (
		input formats.ReadOptions
		out   destination
	)
	cmd := &cobra.Command{
		Use:   "convert [FILE|DIR|-]... --to FORMAT",
		Short: "Write documents and their annotations in another format",
		Long: "Write documents and their annotations in another format. No model is run.\n" +
			"What the format cannot hold is counted on standard error.",
		Example: example("medrel convert corpus.bioc.xml --to pubtator", "medrel convert corpus.tar.gz --to i2b2 --out gold"),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if out.format == "" {
				return errors.New("name the output format with --to: one of " + strings.Join(formats.AnnotationFormats(), ", "))
			}
			if err := checkInput(paths); err != nil {
				return err
			}
			if err := out.open(); err != nil {
				return err
			}
			for doc, failure := range formats.ReadPaths(paths, os.Stdin, input) {
				if err := cmd.Context().Err(); err != nil {
					return err
				}
				if err := out.add(doc, nil, failure); err != nil {
					return err
				}
			}
			return out.close()
		},
	}
	out.register(cmd.Flags(), formats.AnnotationFormats())
	registerInput(cmd.Flags(), &input)
	registerSource(cmd.Flags(), &input)
	return cmd
}
