package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/metrics"
	"github.com/medrel/medrel/internal/temporal"
)

type tlinkFlags struct {
	metric, match string
	labels        []string
	merge         bool
}

func registerTlink(flags *pflag.FlagSet) *tlinkFlags {
	f := &tlinkFlags{metric: "tempeval", match: "span"}
	flags.Var(choice(&f.metric, "tempeval", "oo", "oc", "cc"), "metric", "the TLINK measure; o stands for the links as written, and c for their closure")
	flags.Var(choice(&f.match, "id", "span"), "match", "how a predicted event or time is known to be a gold one")
	flags.StringSliceVar(&f.labels, "labels", nil, "count only the links of these merged `labels`, such as BEFORE,AFTER")
	flags.BoolVar(&f.merge, "merge", false, "merge labels to three for oo too, as the other TLINK measures do")
	return f
}

func (f *tlinkFlags) options() *medrelv1.TlinkOptions {
	return &medrelv1.TlinkOptions{
		Metric: enumValue[medrelv1.TlinkMetric](medrelv1.TlinkMetric_value, "TLINK_METRIC_", f.metric),
		Match:  enumValue[medrelv1.MentionMatch](medrelv1.MentionMatch_value, "MENTION_MATCH_", f.match),
		Labels: f.labels,
		Merge:  f.merge,
	}
}

// align makes predictions fit to be scored against gold, or says why they are not.
func (f *tlinkFlags) align(gold, predicted *client.Set) error {
	if predicted.AdoptID(gold); f.match == "id" {
		return nil
	}
	return predicted.CheckTexts(gold)
}

func isTemporal(link *medrelv1.Link) bool { return temporal.Merge(link.GetType()) != temporal.Unknown }

func newScoreTlink(s *settings) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "tlink GOLD PRED",
		Short:   "The i2b2 2012 measures of temporal links, events and times",
		Example: example("medrel score tlink gold/ found/", "medrel score tlink gold/ found/ --labels BEFORE,AFTER --json"),
		Args:    cobra.ExactArgs(2),
	}
	f := registerTlink(cmd.Flags())
	return scoring(s, cmd, func(ctx context.Context, c *client.Client, sets []*client.Set) (scoreReport, error) {
		if err := f.align(sets[0], sets[1]); err != nil {
			return scoreReport{}, err
		}
		scores, err := c.ScoreTlink(ctx, sets[0].Documents, sets[1].Documents, f.options())
		if err == nil && !sets[0].HasLinks(isTemporal) {
			fmt.Fprintf(os.Stderr, "%s has no temporal links, so no link can be right.\n", sets[0].Path)
		}
		return scoreReport{metrics.TlinkFields(scores), func() error { return metrics.WriteTlink(os.Stdout, scores) }}, err
	})
}
