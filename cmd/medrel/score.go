package main

import (
	"context"
	"encoding/json"
	"os"

	"github.com/spf13/cobra"

	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/formats"
)

func newScore(s *settings) *cobra.Command {
	return group("score", "Compare predictions with gold annotations", newScoreCdr(s), newScoreTlink(s), newScoreLabels(s), newScoreCompare(s))
}

// group returns a command that only holds others, and fails on a word that is none of them.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	return cmd
}

// scoreReport is a result in both the forms that can be printed.
type scoreReport struct {
	fields map[string]any
	table  func() error
}

// scoring makes cmd read each of its arguments as a set, and print what measure makes of them.
func scoring(s *settings, cmd *cobra.Command, measure func(context.Context, *client.Client, []*client.Set) (scoreReport, error)) *cobra.Command {
	t := &target{settings: s}
	var input formats.ReadOptions
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	registerInput(cmd.Flags(), &input)
	t.register(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		sets, err := client.ReadSets(paths, input)
		if err != nil {
			return err
		}
		return t.with(cmd.Context(), nil, func(c *client.Client) error {
			report, err := measure(cmd.Context(), c, sets)
			switch {
			case err != nil:
				return err
			case *asJSON:
				return json.NewEncoder(os.Stdout).Encode(report.fields)
			}
			return report.table()
		})
	}
	return cmd
}
