package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// The commands that read a corpus, and those that do not. MODEL stands for the model's name.
var (
	corpusCommands = []string{
		"convert corpus.txt --to bioc", "tokenize --vocab model/vocab.txt", "score cdr corpus.txt corpus.txt",
		"score labels corpus.txt corpus.txt", "score compare corpus.txt corpus.txt corpus.txt", "evaluate --model MODEL corpus.txt",
	}
	stateCommands = []string{"--version", "model list", "model show MODEL", "knowledge list", "job list", "asset list", "setup MODEL"}
)

// commands times whole commands besides `extract`, which wide does.
func (b bench) commands(ctx context.Context, corpus []*medrelv1.Document) (err error) {
	if b.binary, err = filepath.Abs(b.binary); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "medrel-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	run := func(line, stdin string) error {
		cmd, said := b.command(ctx, stdin, strings.Fields(strings.ReplaceAll(line, "MODEL", b.model))...), &strings.Builder{}
		cmd.Dir, cmd.Stderr = dir, said
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("medrel %s: %w: %s", line, err, said)
		}
		return nil
	}
	timeEach := func(lines []string, stdin string) error {
		for _, line := range lines {
			took, err := repeat(b.rounds, func(int) error { return run(line, stdin) })
			if err != nil {
				return err
			}
			row(line, "%.2f s", took.percentile(50).Seconds())
		}
		return nil
	}
	if err := cmp.Or(run("model export MODEL model", ""), timeEach(stateCommands, "")); err != nil {
		return err
	}
	for _, count := range []int{1, cmp.Or(b.documents, 10_000)} {
		documents := make([]*medrelv1.Document, count)
		for i := range documents {
			documents[i] = proto.CloneOf(corpus[i%len(corpus)])
			documents[i].Id = strconv.Itoa(i + 1)
		}
		text, err := pubTator(documents)
		if err != nil {
			return err
		}
		fmt.Printf("\n%d documents\n", count)
		if count > 1 {
			b.rounds = 1
		}
		if err := cmp.Or(os.WriteFile(filepath.Join(dir, "corpus.txt"), []byte(text), 0o600), timeEach(corpusCommands, jsonLines(documents))); err != nil {
			return err
		}
	}
	return nil
}
