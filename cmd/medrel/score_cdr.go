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
)

type cdrFlags struct{ measure, typ string }

func registerCdr(flags *pflag.FlagSet) *cdrFlags {
	f := &cdrFlags{measure: "relation"}
	flags.Var(choice(&f.measure, "relation", "mention", "id"), "measure", "what the CDR measure compares")
	flags.StringVar(&f.typ, "type", "", "the one relation `label` or entity type that it counts (default: CID, or every entity type)")
	return f
}

func (f *cdrFlags) options() *medrelv1.CdrOptions {
	return &medrelv1.CdrOptions{Measure: enumValue[medrelv1.CdrMeasure](medrelv1.CdrMeasure_value, "CDR_MEASURE_", f.measure), Type: f.typ}
}

func newScoreCdr(s *settings) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cdr GOLD PRED",
		Short: "The BioCreative V CDR measure of relations, mentions or concept ids",
		Example: example(
			"medrel score cdr gold.pubtator found.pubtator",
			"medrel score cdr gold.pubtator found.pubtator --measure mention --type Disease --json",
		),
		Args: cobra.ExactArgs(2),
	}
	f := registerCdr(cmd.Flags())
	return scoring(s, cmd, func(ctx context.Context, c *client.Client, sets []*client.Set) (scoreReport, error) {
		score, err := c.ScoreCdr(ctx, sets[0].Documents, sets[1].Documents, f.options().GetMeasure(), f.typ)
		if err == nil && score.GetTruePositives()+score.GetFalseNegatives() == 0 {
			err = fmt.Errorf("%s has no %s to score against: check that it is the gold file, and the spelling of --type", sets[0].Path, f.measure)
		}
		rows := []metrics.Named{{Name: f.measure + "s", Score: score}}
		return scoreReport{metrics.Fields(score), func() error { return metrics.WriteTable(os.Stdout, rows) }}, err
	})
}
