package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/registry"
	"github.com/medrel/medrel/models"
	"github.com/medrel/medrel/trainer"
)

func newSetup(s *settings) *cobra.Command {
	installer := trainer.Installer{Progress: os.Stderr}
	var (
		runtimeOnly bool
		bundles     string
	)
	cmd := &cobra.Command{
		Use:   "setup [MODEL...]",
		Short: "Install ONNX Runtime and the models that come with medrel",
		Long: "Install ONNX Runtime, through npm or pip, and build the shipped models on their encoders from the Hugging Face hub.\n" +
			"cdr-lite needs no hub. What is in place already is checked and kept. A model that you trained or chose is replaced only if you name it.",
		Example: example("medrel setup", "medrel setup cdr --encoder ./bert-base-uncased --onnxruntime ./libonnxruntime.so"),
		RunE: func(cmd *cobra.Command, names []string) error {
			ctx := caller.With(cmd.Context(), caller.Local())
			if installer.Encoder == "" {
				bundles = cmp.Or(bundles, inArchive("models"))
			}
			if bundles != "" && (len(names) > 0 || !runtimeOnly) {
				return setupFromBundles(ctx, s, bundles, names)
			}
			if installer.ReplaceOwn = len(names) > 0; !installer.ReplaceOwn && !runtimeOnly {
				names = models.Names()
			}
			return setup(ctx, s, installer, names)
		},
	}
	cmd.Flags().BoolVar(&runtimeOnly, "runtime-only", false, "install no model that is not named")
	cmd.Flags().StringVar(&installer.Encoder, "encoder", "", "a `folder` with a copy of the encoder, to use in place of the hub")
	cmd.Flags().StringVar(&bundles, "bundles", "", "a `folder` of exported models, each under its name, to register in place of building the shipped ones")
	return cmd
}

func setup(ctx context.Context, s *settings, installer trainer.Installer, names []string) (err error) {
	// An export makes many copies of an encoder, and they cost little to collect.
	debug.SetGCPercent(10)
	shipped := make([]*bundle.Bundle, len(names))
	for i, name := range names {
		if shipped[i], err = models.Open(name); err != nil {
			return err
		}
	}
	if installer.Runtime, err = s.installRuntime(ctx); err != nil {
		return err
	}
	if installer.Registry, err = s.openRegistry(ctx); err != nil {
		return err
	}
	defer installer.Registry.Close()
	for i, name := range names {
		if err := installer.Install(ctx, name, shipped[i]); err != nil {
			return fmt.Errorf("setting up %s: %w", name, err)
		}
	}
	return nil
}

// setupFromBundles registers the models of a container image. Every pod that serves the
// API runs it as it starts, so it promotes only a model that is named, or whose name is free.
func setupFromBundles(ctx context.Context, s *settings, folder string, names []string) error {
	named := len(names) > 0
	if !named {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return fmt.Errorf("--bundles: %w", err)
		}
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	if len(names) == 0 {
		return fmt.Errorf("--bundles: %s is empty; `medrel model export` writes a model there", folder)
	}
	if _, err := s.installRuntime(ctx); err != nil {
		return err
	}
	registered, err := s.openRegistry(ctx)
	if err != nil {
		return err
	}
	defer registered.Close()
	for _, name := range names {
		path := filepath.Join(folder, name)
		added, err := addBundle(ctx, registered, name, path, named)
		if err != nil {
			return fmt.Errorf("setting up %s: %w", path, err)
		}
		if !added.Current {
			fmt.Fprintf(os.Stderr, "%q keeps its model; `medrel model promote %s` puts this one in its place.\n", name, added)
		}
	}
	return nil
}

func addBundle(ctx context.Context, registered *registry.Registry, name, path string, replace bool) (added registry.Revision, err error) {
	b, err := bundle.OpenFS(os.DirFS(path))
	if err = cmp.Or(registry.CheckName(name), err); err != nil {
		return added, err
	}
	if err := registered.Put(ctx, b); err != nil {
		return added, err
	}
	err = registered.Change(ctx, func(c registry.Change) error {
		current, err := c.Current(ctx, name)
		if err == nil {
			added, err = c.Add(ctx, name, b.Digest, replace || !current.Current)
		}
		return err
	})
	return added, err
}

// setUpIfMissing runs `medrel setup` for a shipped model that is not registered.
// That is a process of its own, so that this one never holds the memory of a build.
func setUpIfMissing(ctx context.Context, s *settings, registered *registry.Registry, name string) error {
	_, err := registered.Resolve(ctx, name)
	if !errors.Is(err, fault.UnknownModel) || !slices.Contains(models.Names(), name) {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	child := exec.CommandContext(ctx, self, "setup", name, "--home="+s.homeFolder, "--onnxruntime="+s.onnxruntime)
	child.Env = append(os.Environ(), "MEDREL_DATABASE="+s.database, "MEDREL_BLOBS="+s.blobs)
	child.Stderr = os.Stderr
	if err = child.Run(); child.ProcessState != nil && child.ProcessState.ExitCode() == 1 {
		return errReported
	}
	if err != nil {
		return fmt.Errorf("running `medrel setup %s`: %w", name, err)
	}
	return nil
}
