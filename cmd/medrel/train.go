package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/metrics"
	"github.com/medrel/medrel/services/inference/onnx"
	"github.com/medrel/medrel/trainer"
	"github.com/medrel/medrel/trainer/learner"
	"github.com/medrel/medrel/trainer/publish"
	"github.com/medrel/medrel/trainer/recipe"
)

func newTrain(s *settings) *cobra.Command {
	t, options := &target{settings: s}, trainer.Options{Progress: os.Stderr}
	var (
		out    string
		detach bool
		folds  int
		device = string(onnx.CPU)
	)
	cmd := &cobra.Command{
		Use:   "train RECIPE",
		Short: "Train a model, and register it under its recipe's name",
		Long: "Train a model, evaluate it, and register it under its recipe's name. The new model's digest goes to standard output.\n" +
			"An interrupted run goes on from its last checkpoint when the same command is given again.\n" +
			"With --server the recipe's files are uploaded, and the job goes on there even if this command ends.",
		Example: example(
			"medrel train trainer/recipes/cdr-dev.yaml --data ~/corpora",
			"medrel train ward.yaml --encoder ./all-MiniLM-L6-v2 --server medrel.example:443",
		),
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := recipe.Read(args[0])
			if options.Data == "" {
				options.Data = filepath.Dir(args[0])
			}
			switch {
			case err != nil:
				return err
			case t.server == "" && detach:
				return errors.New("--detach needs --server")
			case folds != 0 && (t.server != "" || out != ""):
				return errors.New("--folds runs here and keeps no model: leave out --server and --out")
			case t.server == "":
				if options.Device, err = learner.ChooseDevice(onnx.Device(device), consoleLog()); err != nil {
					return err
				}
				home, err := s.home()
				if err != nil {
					return err
				}
				if options.Checkpoints = filepath.Join(home, "checkpoints"); folds != 0 {
					return crossValidate(cmd.Context(), r, folds, options)
				}
				return train(caller.With(cmd.Context(), caller.Local()), s, r, options, out)
			case device != string(onnx.CPU):
				return errors.New("--device is the server's to choose: give it to `medrel serve`")
			case out != "":
				return errors.New("--out is for training here: after --server, use `medrel model export`")
			}
			return t.with(cmd.Context(), nil, func(c *client.Client) error { return trainOnServer(cmd.Context(), c, r, options, detach) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Data, "data", "", "the `folder` of the recipe's corpus files, or with --server an uploaded corpus's digest (default: the recipe's folder)")
	flags.StringVar(&options.Encoder, "encoder", "", "a `folder` with a copy of the recipe's encoder, or with --server an uploaded one's digest")
	flags.StringVar(&out, "out", "", "also write the trained parameters to this `folder`, as shipped models are kept")
	flags.Var(choice(&device, onnx.Auto, onnx.CPU, onnx.CUDA), "device", "where to train")
	flags.IntVar(&folds, "folds", 0, "cross-validate on this many folds of the training data, print the scores and keep no model")
	flags.BoolVar(&detach, "detach", false, "with --server, print the job's id and do not wait")
	t.register(flags)
	return cmd
}

func trainOnServer(ctx context.Context, c *client.Client, r *recipe.Recipe, options trainer.Options, detach bool) error {
	id, err := submitTraining(ctx, c, r, options)
	if err != nil {
		return err
	}
	if detach {
		_, err = fmt.Println(id)
		return err
	}
	if err = watchTraining(ctx, c, id); ctx.Err() != nil {
		fmt.Fprintf(os.Stderr, "The job goes on: see `medrel training watch %s`, or `medrel training cancel`.\n", id)
	}
	return err
}

func crossValidate(ctx context.Context, r *recipe.Recipe, folds int, options trainer.Options) error {
	scores, err := trainer.CrossValidate(ctx, r, folds, options)
	if err != nil {
		return err
	}
	return metrics.WriteTable(os.Stdout, scores)
}

func train(ctx context.Context, s *settings, r *recipe.Recipe, options trainer.Options, out string) error {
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
	publisher, err := publish.New(models, s.serveAlone(consoleLog()), r, options.Data)
	if err != nil {
		return err
	}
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
	fmt.Fprintf(os.Stderr, "Evaluating the exported model of epoch %.0f\n", built.Manifest.GetScores()["epoch"])
	finished, measured, err := publisher.Evaluate(ctx, built)
	if err != nil {
		return err
	}
	publication, err := publisher.Publish(ctx, finished, measured, nil)
	if err != nil {
		return err
	}
	return errors.Join(printPublication(publication), run.Forget())
}
