package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/services/inference/onnx"
	"github.com/medrel/medrel/trainer"
	"github.com/medrel/medrel/trainer/recipe"
)

func newTrain(s *settings) *cobra.Command {
	options := trainer.Options{Progress: os.Stderr}
	var out string
	cmd := &cobra.Command{
		Use:   "train RECIPE",
		Short: "Train a model, and register it under its recipe's name",
		Long: "Train a model, and register it under its recipe's name. The new model's digest goes to standard output.\n" +
			"An interrupted run goes on from its last checkpoint when the same command is given again.",
		Example: "  medrel train trainer/recipes/cdr-dev.yaml --data ~/corpora",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return train(cmd.Context(), s, args[0], options, out) },
	}
	cmd.Flags().StringVar(&options.Data, "data", "", "the `folder` of the recipe's corpus files (default: the recipe's own)")
	cmd.Flags().StringVar(&options.Encoder, "encoder", "", "a `folder` with a copy of the recipe's encoder, to use in place of the hub")
	cmd.Flags().StringVar(&out, "out", "", "also write the trained parameters to this `folder`, as shipped models are kept")
	return cmd
}

func train(ctx context.Context, s *settings, path string, options trainer.Options, out string) error {
	r, err := recipe.Read(path)
	if err != nil {
		return err
	}
	if options.Data == "" {
		options.Data = filepath.Dir(path)
	}
	home, err := s.home()
	if err != nil {
		return err
	}
	options.Checkpoints = filepath.Join(home, "checkpoints")

	// All that the end of a long run needs is tried before it begins.
	if out != "" {
		if err := bundle.CheckDir(out); err != nil {
			return err
		}
	}
	models, err := s.openRegistry(ctx)
	if err != nil {
		return err
	}
	defer models.Close()
	run, err := trainer.NewRun(ctx, r, options)
	if err != nil {
		return err
	}
	defer run.Close()
	runtime, err := s.installRuntime(ctx)
	if err != nil {
		return err
	}
	if err := onnx.Load(runtime); err != nil {
		return err
	}

	trained, err := run.Train(ctx)
	if err != nil {
		return err
	}
	built, err := trainer.Build(ctx, trained, run.Encoder, runtime)
	if err != nil {
		return err
	}
	if out != "" {
		if err := trained.WriteDir(ctx, out); err != nil {
			return err
		}
	}
	if err := models.Publish(ctx, r.Name, built); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Registered the model of epoch %.0f as %q.\n", built.Manifest.GetScores()["epoch"], r.Name)
	fmt.Println(built.Digest)
	return run.Forget()
}
