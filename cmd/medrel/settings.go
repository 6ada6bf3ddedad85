package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/medrel/medrel/internal/home"
	"github.com/medrel/medrel/internal/ortlib"
	"github.com/medrel/medrel/internal/registry"
)

// settings are the flags of every command.
type settings struct {
	homeFolder  string
	onnxruntime string
}

func (s *settings) register(flags *pflag.FlagSet) {
	flags.StringVar(&s.homeFolder, "home", "", "the `folder` that holds medrel's state (default: medrel in your data folder)")
	flags.StringVar(&s.onnxruntime, "onnxruntime", "", "your own copy of the ONNX Runtime library `file`")
}

func (s *settings) home() (string, error) {
	if s.homeFolder != "" {
		return s.homeFolder, nil
	}
	return home.Default()
}

func (s *settings) openRegistry(ctx context.Context) (*registry.Registry, error) {
	folder, err := s.home()
	if err != nil {
		return nil, err
	}
	return registry.Open(ctx, folder)
}

// findRuntime returns the path of the ONNX Runtime library.
func (s *settings) findRuntime() (string, error) {
	folder, err := s.home()
	if err != nil {
		return "", err
	}
	return ortlib.Find(folder, s.onnxruntime)
}

// installRuntime is findRuntime, but downloads the library if need be.
func (s *settings) installRuntime(ctx context.Context) (string, error) {
	folder, err := s.home()
	if err != nil {
		return "", err
	}
	if s.onnxruntime != "" {
		return ortlib.Find(folder, s.onnxruntime)
	}
	return ortlib.Install(ctx, folder, os.Stderr)
}

// readEnvironment gives each flag that the command line left out the value of its variable.
func readEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		variable := "MEDREL_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := os.Getenv(variable); value != "" && !flag.Changed && err == nil {
			if err = flags.Set(flag.Name, value); err != nil {
				err = fmt.Errorf("%s: %w", variable, err)
			}
		}
	})
	return err
}
