package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"regexp"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// commandLine times whole commands, start-up included.
func (b bench) commandLine(ctx context.Context, documents []*medrelv1.Document) error {
	extract := func(stdin string, args ...string) error {
		cmd := b.command(ctx, stdin, append([]string{"extract", "--model", b.model, "--to", "jsonl"}, args...)...)
		cmd.Stderr = os.Stderr
		return cmd.Run()
	}
	for _, source := range sources {
		took, err := repeat(b.rounds, func(int) error { return extract("", b.corpus, "--entities", source.flag) })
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

var trainingRate = regexp.MustCompile(`^epoch 1/.* (\d+ tokens/s)`)

// training stops a run once it reports its first epoch. Its home is thrown away.
func (b bench) training(ctx context.Context, recipe, data string) error {
	home, err := os.MkdirTemp("", "medrel-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	cmd := b.command(ctx, "", "train", recipe, "--data", data, "--home", home)
	log, err := cmd.StderrPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	last := ""
	for lines := bufio.NewScanner(log); !trainingRate.MatchString(last) && lines.Scan(); {
		last = lines.Text()
	}
	_, _ = cmd.Process.Kill(), cmd.Wait()
	rate := trainingRate.FindStringSubmatch(last)
	if rate == nil {
		return fmt.Errorf("training ended before its first epoch: %s", last)
	}
	row("training, first epoch", "%s, peak memory %s", rate[1], peakMemory(cmd))
	return nil
}
