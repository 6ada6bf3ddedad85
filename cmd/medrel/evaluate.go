package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/medrel/medrel/gateway"
	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/internal/metrics"
)

func newEvaluate(s *settings) *cobra.Command {
	t := &target{settings: s}
	var (
		input           formats.ReadOptions
		model, entities string
		asJSON          bool
	)
	cmd := &cobra.Command{
		Use:     "evaluate CORPUS",
		Short:   "Score a model on an annotated corpus, with its gold entities and from raw text",
		Example: "  medrel evaluate --model cdr CDR_TestSet.PubTator.txt",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			corpus, err := formats.ReadFile(args[0], input)
			if err != nil {
				return err
			}
			sources := []string{"given", "find"}
			if entities != "" {
				sources = []string{entities}
			}
			return t.with(cmd.Context(), []string{model}, func(c *client.Client) error {
				return evaluate(cmd.Context(), c, model, corpus, sources, asJSON)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&model, "model", gateway.DefaultModel, "a model's `name` or digest")
	flags.Var(choice(&entities, "given", "find"), "entities", "where mentions come from (default: each in turn)")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	registerInput(flags, &input)
	t.register(flags)
	t.hardware.register(flags)
	return cmd
}

func evaluate(ctx context.Context, c *client.Client, name string, corpus []*medrelv1.Document, sources []string, asJSON bool) error {
	model, err := c.Model(ctx, name)
	if err != nil {
		return err
	}
	all := map[string]any{"model": model.GetName(), "modelVersion": model.GetVersion(), "documents": len(corpus)}
	for i, source := range sources {
		evaluation, err := c.Evaluate(ctx, model, corpus, entitySources[source])
		if err != nil {
			return err
		}
		if asJSON {
			fields := map[string]any{"pairs": evaluation.Pairs}
			for _, row := range evaluation.Scores {
				fields[row.Name] = metrics.Fields(row.Score)
			}
			all[source] = fields
			continue
		}
		if i == 0 {
			fmt.Printf("Model %s (%.12s) on %d documents\n", model.GetName(), model.GetVersion(), len(corpus))
		}
		fmt.Printf("\n%s: %d candidate pairs\n", map[string]string{"given": "Gold entities", "find": "Raw text"}[source], evaluation.Pairs)
		if err := metrics.WriteTable(os.Stdout, evaluation.Scores); err != nil {
			return err
		}
	}
	if asJSON {
		return json.NewEncoder(os.Stdout).Encode(all)
	}
	return nil
}
