package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/metrics"
)

func newScoreLabels(s *settings) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "labels GOLD PRED",
		Short:   "Precision, recall and F1 for each label of any task, and the confusion matrix",
		Example: example("medrel score labels gold.pubtator found.pubtator", "medrel score labels gold/ found/ --of tlinks"),
		Args:    cobra.ExactArgs(2),
	}
	var of string
	cmd.Flags().Var(choice(&of, "relations", "links", "tlinks", "mentions"), "of",
		"whose labels to score; tlinks are the temporal links, merged to three labels (default: links if GOLD has any, else relations)")
	return scoring(s, cmd, func(ctx context.Context, c *client.Client, sets []*client.Set) (scoreReport, error) {
		gold, predicted := sets[0], sets[1]
		if of == "" && gold.HasLinks(func(*medrelv1.Link) bool { return true }) {
			of = "links"
		}
		if of = cmp.Or(of, "relations"); of != "relations" {
			predicted.AdoptID(gold)
			if err := predicted.CheckTexts(gold); err != nil {
				return scoreReport{}, err
			}
		}
		if err := predicted.CheckShared(gold); err != nil {
			return scoreReport{}, err
		}
		scores, err := c.ScoreLabels(ctx, gold.Documents, predicted.Documents, enumValue[medrelv1.Labelled](medrelv1.Labelled_value, "LABELLED_", of))
		if err == nil && scores.GetMicro().GetTruePositives()+scores.GetMicro().GetFalseNegatives() == 0 {
			err = fmt.Errorf("%s has no %s to score against: check that it is the gold file, and --of", gold.Path, of)
		}
		return scoreReport{metrics.LabelFields(scores), func() error { return metrics.WriteLabels(os.Stdout, scores) }}, err
	})
}
