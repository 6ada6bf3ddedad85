package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/medrel/medrel/gateway"
	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/internal/metrics"
)

// evaluation is the flags of evaluate.
type evaluation struct {
	model, entities string
	except          []string
	heldOut, asJSON bool
}

func newEvaluate(s *settings) *cobra.Command {
	t := &target{settings: s}
	var (
		input formats.ReadOptions
		e     evaluation
	)
	cmd := &cobra.Command{
		Use:     "evaluate CORPUS",
		Short:   "Score a model on an annotated corpus, with its gold entities and from raw text",
		Example: "  medrel evaluate --model cdr CDR_TestSet.PubTator.txt\n  medrel evaluate --model timeline --held-out maccrobat2020.tar.gz",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			corpus, err := formats.ReadFile(args[0], input)
			if err != nil {
				return err
			}
			return t.with(cmd.Context(), []string{e.model}, func(c *client.Client) error { return e.run(cmd.Context(), c, corpus) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&e.model, "model", gateway.DefaultModel, "a model's `name` or digest")
	flags.Var(choice(&e.entities, "given", "find"), "entities", "where mentions come from (default: each in turn)")
	flags.BoolVar(&e.heldOut, "held-out", false, "score only the documents of the model's data.test_ids")
	flags.StringSliceVar(&e.except, "except", nil, "the `ids` of documents to leave out")
	flags.BoolVar(&e.asJSON, "json", false, "print JSON")
	registerInput(flags, &input)
	t.register(flags)
	t.hardware.register(flags)
	return cmd
}

func (e evaluation) run(ctx context.Context, c *client.Client, corpus []*medrelv1.Document) error {
	model, err := c.Model(ctx, e.model)
	if err != nil {
		return err
	}
	var only []string
	if e.heldOut {
		if only = model.GetManifest().GetTestIds(); len(only) == 0 {
			return errors.New("--held-out: the model's recipe has no data.test_ids")
		}
	}
	if corpus, err = client.Choose(corpus, only, e.except); err != nil {
		return err
	}
	sources := []string{cmp.Or(e.entities, "given")}
	if e.entities == "" && client.FindsMentions(model.GetManifest()) {
		sources = append(sources, "find")
	}
	all := map[string]any{"model": model.GetName(), "modelVersion": model.GetVersion(), "documents": len(corpus)}
	for i, source := range sources {
		result, err := c.Evaluate(ctx, model, corpus, entitySources[source])
		if err != nil {
			return err
		}
		if e.asJSON {
			fields := map[string]any{}
			if result.Pairs > 0 {
				fields["pairs"] = result.Pairs
			}
			for _, row := range result.Scores {
				fields[row.Name] = metrics.Fields(row.Score)
			}
			all[source] = fields
			continue
		}
		if i == 0 {
			fmt.Printf("Model %s (%.12s) on %d documents\n", model.GetName(), model.GetVersion(), len(corpus))
		}
		heading := map[string]string{"given": "Gold entities", "find": "Raw text"}[source]
		if result.Pairs > 0 {
			heading += fmt.Sprintf(": %d candidate pairs", result.Pairs)
		}
		fmt.Printf("\n%s\n", heading)
		if err := metrics.WriteTable(os.Stdout, result.Scores); err != nil {
			return err
		}
	}
	if e.asJSON {
		return json.NewEncoder(os.Stdout).Encode(all)
	}
	return nil
}
