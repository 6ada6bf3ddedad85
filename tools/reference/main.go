// Command reference prints the word pieces and the encoder's last hidden states
// for each text, as JSON lines, for check.py to compare with transformers.
//
//	reference ENCODER TEXT...
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/tokenizer/wordpiece"
	"github.com/medrel/medrel/trainer/learner"
	"github.com/medrel/medrel/trainer/network"
	"github.com/medrel/medrel/trainer/pretrained"
)

func main() {
	if len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "usage: reference ENCODER TEXT...")
		os.Exit(2)
	}
	if err := run(context.Background(), os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, "reference:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, name string, texts []string) error {
	encoder, err := pretrained.Load(ctx, name, pretrained.Options{Progress: os.Stderr})
	if err != nil {
		return err
	}
	tokenizer, err := wordpiece.New(encoder.Vocab, wordpiece.Options{Lowercase: encoder.Lowercase, StripAccents: encoder.StripAccents})
	if err != nil {
		return err
	}
	// The network needs heads to run, but their output is not printed.
	heads := network.NewHeads(&medrelv1.Manifest{Encoder: &medrelv1.Encoder{HiddenSize: int32(encoder.Config.HiddenSize)}}, 1, rand.New(rand.NewPCG(1, 1)))
	net, err := learner.Load(encoder.Config, network.EncoderParameters(encoder.Weights), heads)
	if err != nil {
		return err
	}
	defer net.Close()
	cls, _ := tokenizer.ID("[CLS]")
	sep, _ := tokenizer.ID("[SEP]")
	for _, text := range texts {
		ids := append(append([]int32{cls}, tokenizer.Encode(text).GetIds()...), sep)
		states, _, err := net.Graphs().Encode(ctx, ids)
		if err != nil {
			return err
		}
		if err := json.NewEncoder(os.Stdout).Encode(map[string]any{"ids": ids, "states": states.Data}); err != nil {
			return err
		}
	}
	return nil
}
