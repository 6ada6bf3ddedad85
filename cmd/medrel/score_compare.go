package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/metrics"
	"github.com/medrel/medrel/services/scorer/compare"
)

func newScoreCompare(s *settings) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare GOLD A B",
		Short: "Whether one system's F1 beats another's by more than chance",
		Long: "Compares two systems by a paired bootstrap over documents. The measure is that of the flags given;\n" +
			"with none, it is TLINK if GOLD has temporal links, and CDR otherwise.",
		Example: example("medrel score compare gold.pubtator old.pubtator new.pubtator", "medrel score compare gold/ old/ new/ --labels BEFORE,AFTER"),
		Args:    cobra.ExactArgs(3),
	}
	flags, request := cmd.Flags(), &medrelv1.CompareSystemsRequest{}
	cdr, tlink := registerCdr(flags), registerTlink(flags)
	flags.Int32Var(&request.Samples, "samples", compare.DefaultSamples, "how many times to draw the documents")
	flags.Uint64Var(&request.Seed, "seed", 0, "the same seed gives the same result")
	return scoring(s, cmd, func(ctx context.Context, c *client.Client, sets []*client.Set) (scoreReport, error) {
		gold, a, b := sets[0], sets[1], sets[2]
		askedCdr := slices.ContainsFunc([]string{"measure", "type"}, flags.Changed)
		askedTlink := slices.ContainsFunc([]string{"metric", "match", "labels", "merge"}, flags.Changed)
		var (
			measure string
			err     error
		)
		switch {
		case askedCdr && askedTlink:
			err = errors.New("--measure and --type are for CDR, and --metric, --match, --labels and --merge for TLINK: give only one kind")
		case askedTlink || !askedCdr && gold.HasLinks(isTemporal):
			measure, request.Measure = tlink.metric, &medrelv1.CompareSystemsRequest_Tlink{Tlink: tlink.options()}
			err = cmp.Or(tlink.align(gold, a), tlink.align(gold, b))
		default:
			measure, request.Measure = cdr.measure+"s", &medrelv1.CompareSystemsRequest_Cdr{Cdr: cdr.options()}
			err = cmp.Or(a.CheckShared(gold), b.CheckShared(gold))
		}
		if err != nil {
			return scoreReport{}, err
		}
		request.Gold, request.A, request.B = gold.Documents, a.Documents, b.Documents
		result, err := c.CompareSystems(ctx, request)
		return scoreReport{metrics.ComparisonFields(measure, result), func() error { return metrics.WriteComparison(os.Stdout, measure, result) }}, err
	})
}
