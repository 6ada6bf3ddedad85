package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/medrel/medrel/gateway"
	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/formats"
)

func newExtract(s *settings) *cobra.Command {
	t, request, to := &target{settings: s}, &medrelv1.ExtractRequest{}, "table"
	var (
		input     formats.ReadOptions
		entities  string
		threshold float32
	)
	cmd := &cobra.Command{
		Use:   "extract [FILE|DIR|-]...",
		Short: "Find the entities and relations in documents",
		Long: "Find the entities and relations in files, folders or standard input.\n" +
			"A document that fails is named on standard error, the others go on, and the exit status is 1.",
		Example: "  medrel extract examples/abstract.txt\n  medrel extract corpus.pubtator.gz --entities find --to jsonl",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 && term.IsTerminal(int(os.Stdin.Fd())) {
				return errors.New("name a file or a folder, or - to type a text")
			}
			request.Entities = entitySources[entities]
			if cmd.Flags().Changed("threshold") {
				if request.Threshold = &threshold; !(threshold >= 0 && threshold <= 1) {
					return errors.New("--threshold is a probability: give a number from 0 to 1")
				}
			}
			writer, err := formats.NewWriter(os.Stdout, to)
			if err != nil {
				return err
			}
			return t.with(cmd.Context(), []string{request.GetModel()}, func(c *client.Client) error {
				return extract(cmd.Context(), c, formats.ReadPaths(paths, os.Stdin, input), request, writer)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&request.Model, "model", gateway.DefaultModel, "a model's `name` or digest")
	flags.Var(choice(&entities, "given", "find"), "entities", "where mentions come from (default: given where a document has them)")
	flags.Float32Var(&threshold, "threshold", 0, "the least `probability` to report (default: the model's own)")
	flags.Var(choice(&to, formats.OutputFormats()...), "to", "the output format")
	registerInput(flags, &input)
	t.register(flags)
	t.hardware.register(flags)
	return cmd
}

func extract(ctx context.Context, c *client.Client, documents client.Documents, request *medrelv1.ExtractRequest, writer formats.Writer) error {
	all, failed := 0, 0
	for result, err := range c.Extract(ctx, documents, request) {
		if err != nil {
			return err
		}
		if all++; result.Failure != nil {
			report(result.Failure)
			failed++
		} else if err := writer.Write(result.Document, result.Response); err != nil {
			return err
		}
	}
	if err := writer.Close(); err != nil {
		return err
	}
	if n := writer.Omitted(); n > 0 {
		fmt.Fprintf(os.Stderr, "medrel: this format states relations by concept id, so %d with an unlinked entity are left out; --to jsonl has them\n", n)
	}
	switch {
	case failed == 0:
		return nil
	case all == 1:
		return errReported
	}
	return fmt.Errorf("%d of %d documents failed", failed, all)
}
