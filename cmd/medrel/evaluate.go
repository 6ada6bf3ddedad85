package main

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/medrel/medrel/gateway"
	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/trainer/evaluation"
)

// evaluateFlags is the flags of evaluate.
type evaluateFlags struct {
	model, entities string
	except          []string
	heldOut, asJSON bool
}

func newEvaluate(s *settings) *cobra.Command {
	t := &target{settings: s}
	var (
		input formats.ReadOptions
		e     evaluateFlags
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

func (e evaluateFlags) run(ctx context.Context, c *client.Client, corpus []*medrelv1.Document) error {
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
	sources := []medrelv1.EntitySource{entitySources[cmp.Or(e.entities, "given")]}
	if e.entities == "" && client.FindsMentions(model.GetManifest()) {
		sources = append(sources, entitySources["find"])
	}
	report, err := evaluation.Run(ctx, c, model, corpus, sources)
	if err != nil {
		return err
	}
	if e.asJSON {
		return report.WriteJSON(os.Stdout)
	}
	return report.WriteText(os.Stdout)
}
