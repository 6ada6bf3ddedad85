package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"github.com/medrel/medrel/gateway"
	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/trainer/evaluation"
)

// evaluateFlags is the flags of evaluate.
type evaluateFlags struct {
	model, entities string
	page            string
	except          []string
	heldOut, asJSON bool
	knowledge       knowledgeFlags
}

func newEvaluate(s *settings) *cobra.Command {
	t := &target{settings: s}
	var (
		input formats.ReadOptions
		e     evaluateFlags
	)
	cmd := &cobra.Command{
		Use:   "evaluate CORPUS",
		Short: "Score a model on an annotated corpus, with its gold entities and from raw text",
		Example: example(
			"medrel evaluate --model cdr CDR_TestSet.PubTator.txt --html report.html",
			"medrel evaluate --model timeline --held-out maccrobat2020.tar.gz",
		),
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			corpus, err := formats.ReadFile(args[0], input)
			if err != nil {
				return err
			}
			var page *renameio.PendingFile
			if e.page != "" {
				if page, err = openPage(e.page, args[0]); err != nil {
					return fmt.Errorf("--html: cannot write %s: %w", e.page, err)
				}
				defer func() { _ = page.Cleanup() }()
			}
			return t.with(cmd.Context(), []string{e.model}, func(c *client.Client) error {
				report, err := e.run(cmd.Context(), c, corpus)
				if err != nil {
					return err
				}
				return e.write(report, page)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&e.model, "model", gateway.DefaultModel, "a model's `name` or digest")
	flags.Var(choice(&e.entities, "given", "find"), "entities", "where mentions come from (default: each in turn)")
	flags.BoolVar(&e.heldOut, "held-out", false, "score only the documents of the model's data.test_ids")
	flags.StringSliceVar(&e.except, "except", nil, "the `ids` of documents to leave out")
	flags.BoolVar(&e.asJSON, "json", false, "print JSON")
	flags.StringVar(&e.page, "html", "", "also write a page with charts and the worst errors to this `file`, which quotes the corpus")
	e.knowledge.register(flags)
	registerInput(flags, &input)
	t.register(flags)
	t.hardware.register(flags)
	return cmd
}

func (e evaluateFlags) run(ctx context.Context, c *client.Client, corpus []*medrelv1.Document) (*evaluation.Report, error) {
	model, err := c.Model(ctx, e.model)
	if err != nil {
		return nil, err
	}
	var only []string
	if e.heldOut {
		if only = model.GetManifest().GetTestIds(); len(only) == 0 {
			return nil, errors.New("--held-out: the model's recipe has no data.test_ids")
		}
	}
	// The articles that are not scored are left out too, as the model may have learned from them.
	choice := knowledge.LeavingOut(e.knowledge.choice(), corpus)
	if corpus, err = client.Choose(corpus, only, e.except); err != nil {
		return nil, err
	}
	sources := []medrelv1.EntitySource{entitySources[cmp.Or(e.entities, "given")]}
	if e.entities == "" && client.FindsMentions(model.GetManifest()) {
		sources = append(sources, entitySources["find"])
	}
	return evaluation.Run(ctx, c, model, corpus, sources, choice)
}

func (e evaluateFlags) write(report *evaluation.Report, page *renameio.PendingFile) error {
	write := report.WriteText
	if e.asJSON {
		write = report.WriteJSON
	}
	if err := write(os.Stdout); err != nil || page == nil {
		return err
	}
	if err := report.WriteHTML(page); err != nil {
		return fmt.Errorf("--html: %w", err)
	}
	return page.CloseAtomicallyReplace()
}

// openPage comes before the evaluation, so that a bad path costs none. Only the
// owner may read the page, even where it replaces a file that others could.
func openPage(path, corpus string) (*renameio.PendingFile, error) {
	if old, err := os.Lstat(path); err == nil {
		if !old.Mode().IsRegular() {
			return nil, errors.New("it is not a plain file")
		}
		if read, err := os.Stat(corpus); err == nil && os.SameFile(old, read) {
			return nil, errors.New("it is the corpus")
		}
	}
	return renameio.NewPendingFile(path, renameio.WithStaticPermissions(0o600), renameio.WithTempDir(filepath.Dir(path)))
}
