package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/medrel/medrel/gateway"
	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/internal/offsets"
)

func newExtract(s *settings) *cobra.Command {
	t, out := &target{settings: s}, &destination{format: "table"}
	var (
		input formats.ReadOptions
		asked question
		unit  string
	)
	cmd := &cobra.Command{
		Use:   "extract [FILE|DIR|-]...",
		Short: "Find the entities and relations in documents",
		Long: "Find the entities and relations in files, folders or standard input.\n" +
			"A document that fails is named on standard error, the others go on, and the exit status is 1.",
		Example: example(
			"medrel extract examples/abstract.txt",
			"medrel extract corpus.pubtator.gz --entities find --to jsonl",
			"medrel extract notes.hl7 --to fhir",
		),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := checkInput(paths); err != nil {
				return err
			}
			if _, other := offsetUnits[unit]; other && out.format != "jsonl" {
				return errors.New("--offsets is for --to jsonl; the other formats count code points")
			}
			request, err := asked.request(cmd.Flags(), out.format)
			if err != nil {
				return err
			}
			if err := out.open(); err != nil {
				return err
			}
			return t.with(cmd.Context(), []string{request.GetModel()}, func(c *client.Client) error {
				for result, err := range c.Extract(cmd.Context(), formats.ReadPaths(paths, os.Stdin, input), request) {
					if err == nil {
						err = out.add(result.Document, offsets.FromCodePoints(result.Response, result.Document.GetText(), offsetUnits[unit]), result.Failure)
					}
					if err != nil {
						return err
					}
				}
				return out.close()
			})
		},
	}
	flags := cmd.Flags()
	asked.register(flags)
	flags.Var(choice(&unit, "code-points", "utf-8", "utf-16"), "offsets", "what the offsets in jsonl count (default: code-points)")
	out.register(flags, formats.OutputFormats())
	registerInput(flags, &input)
	registerSource(flags, &input)
	t.register(flags)
	t.hardware.register(flags)
	return cmd
}

// question is the flags that say what is asked of each document.
type question struct {
	model, entities, pairs string
	threshold              float32
	explain                bool
	knowledge              knowledgeFlags
}

func (q *question) register(flags *pflag.FlagSet) {
	flags.StringVar(&q.model, "model", gateway.DefaultModel, "a model's `name` or digest")
	flags.Var(choice(&q.entities, "given", "find"), "entities", "where mentions come from (default: given where a document has them)")
	flags.Float32Var(&q.threshold, "threshold", 0, "the least `probability` to report (default: the model's own)")
	flags.Var(choice(&q.pairs, "given", "find"), "pairs", "whether the model labels the ends of a document's links, or chooses the pairs (default: find)")
	flags.BoolVar(&q.explain, "explain", false, "also list the pairs that were held back or fell below the threshold, with the reason (table and jsonl)")
	q.knowledge.register(flags)
}

func (q *question) request(flags *pflag.FlagSet, outputFormat string) (*medrelv1.ExtractRequest, error) {
	if q.explain && outputFormat != "table" && outputFormat != "jsonl" {
		return nil, errors.New("--explain is for --to table or jsonl; the other formats hold only findings")
	}
	request := &medrelv1.ExtractRequest{Model: q.model, Entities: entitySources[q.entities], Pairs: pairSources[q.pairs], Explain: q.explain, Knowledge: q.knowledge.choice()}
	if flags.Changed("threshold") {
		if request.Threshold = &q.threshold; !(q.threshold >= 0 && q.threshold <= 1) {
			return nil, errors.New("--threshold is a probability: give a number from 0 to 1")
		}
	}
	return request, nil
}

// checkInput keeps a command from waiting silently on a terminal.
func checkInput(paths []string) error {
	if len(paths) == 0 && term.IsTerminal(int(os.Stdin.Fd())) {
		return errors.New("name a file or a folder, or - to type a text")
	}
	return nil
}
