package main

import (
	"context"
	"errors"
	"os"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/formats"
)

// commandLine times whole commands, start-up included.
func (b bench) commandLine(ctx context.Context, documents []*medrelv1.Document) error {
	extract := func(stdin string, args ...string) error {
		cmd := b.command(ctx, stdin, append([]string{"extract", "--model", b.model, "--to", "jsonl"}, args...)...)
		cmd.Stderr = os.Stderr
		return cmd.Run()
	}
	corpus, err := pubTator(documents)
	if err != nil {
		return err
	}
	for _, source := range sources {
		took, err := repeat(b.rounds, func(int) error { return extract(corpus, "--entities", source.flag) })
		if err != nil {
			return err
		}
		row("CLI, the corpus, "+source.name, "%s", took.rate(len(documents)))
	}
	took, err := repeat(min(20, len(documents)), func(i int) error { return extract(documents[i].GetText(), "--from", "text") })
	if err != nil {
		return err
	}
	row("CLI, one document, raw text", "%s", took.latency())
	return nil
}

func pubTator(documents []*medrelv1.Document) (string, error) {
	var text strings.Builder
	writer, err := formats.NewWriter(&text, "pubtator")
	if err != nil {
		return "", err
	}
	for _, document := range documents {
		err = errors.Join(err, writer.Write(document, nil))
	}
	err = errors.Join(err, writer.Close())
	return text.String(), err
}
