package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/internal/metrics"
)

var cdrMeasures = map[string]medrelv1.CdrMeasure{
	"relation": medrelv1.CdrMeasure_CDR_MEASURE_RELATION,
	"mention":  medrelv1.CdrMeasure_CDR_MEASURE_MENTION,
	"id":       medrelv1.CdrMeasure_CDR_MEASURE_ID,
}

func newScore(s *settings) *cobra.Command {
	return group("score", "Compare predictions with gold annotations", newScoreCdr(s))
}

// group returns a command that only holds others, and fails on a word that is none of them.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	return cmd
}

func newScoreCdr(s *settings) *cobra.Command {
	t, input, measure := &target{settings: s}, formats.ReadOptions{TextOptional: true}, "relation"
	var (
		typ    string
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:     "cdr GOLD PRED",
		Short:   "The BioCreative V CDR measure of relations, mentions or concept ids",
		Example: "  medrel score cdr gold.pubtator found.pubtator\n  medrel score cdr gold.pubtator found.pubtator --measure mention --type Disease --json",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, paths []string) error {
			var sets [2][]*medrelv1.Document
			for i, path := range paths {
				for doc, err := range formats.ReadPaths([]string{path}, os.Stdin, input) {
					if err != nil {
						return err
					}
					sets[i] = append(sets[i], client.Annotations(doc))
				}
			}
			return t.with(cmd.Context(), nil, func(c *client.Client) error {
				score, err := c.ScoreCdr(cmd.Context(), sets[0], sets[1], cdrMeasures[measure], typ)
				switch {
				case err != nil:
					return err
				case score.GetTruePositives()+score.GetFalseNegatives() == 0:
					return fmt.Errorf("%s has no %s to score against: check that it is the gold file, and the spelling of --type", paths[0], measure)
				case asJSON:
					return json.NewEncoder(os.Stdout).Encode(metrics.Fields(score))
				}
				return metrics.WriteTable(os.Stdout, []metrics.Named{{Name: measure + "s", Score: score}})
			})
		},
	}
	flags := cmd.Flags()
	flags.Var(choice(&measure, "relation", "mention", "id"), "measure", "what to compare")
	flags.StringVar(&typ, "type", "", "the one relation `label` or entity type to count (default: CID, or every entity type)")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	registerInput(flags, &input)
	t.register(flags)
	return cmd
}
