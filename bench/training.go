package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// training times the first epoch of a recipe.
func (b bench) training(ctx context.Context, recipe, data string) error {
	rates, memory, err := b.epochs(ctx, 1, recipe, data)
	if err == nil {
		row("training, first epoch", "%.0f tokens/s, peak memory %s", rates[0], memory)
	}
	return err
}

var epochRate = regexp.MustCompile(`^epoch \d+/.* (\d+) tokens/s`)

// epochs stops a run once it reports the rates of n epochs. Its home is thrown away.
func (b bench) epochs(ctx context.Context, n int, recipe, data string) (rates []float64, memory string, err error) {
	home, err := os.MkdirTemp("", "medrel-bench")
	if err != nil {
		return nil, "", err
	}
	defer os.RemoveAll(home)
	cmd := b.command(ctx, "", "train", recipe, "--data", data, "--home", home)
	log, err := cmd.StderrPipe()
	if err != nil {
		return nil, "", err
	}
	if err := cmd.Start(); err != nil {
		return nil, "", err
	}
	last := ""
	for lines := bufio.NewScanner(log); len(rates) < n && lines.Scan(); {
		last = lines.Text()
		if match := epochRate.FindStringSubmatch(last); match != nil {
			rate, _ := strconv.ParseFloat(match[1], 64)
			rates = append(rates, rate)
		}
	}
	_, _ = cmd.Process.Kill(), cmd.Wait()
	if len(rates) < n {
		return nil, "", fmt.Errorf("training ended before epoch %d: %s", n, last)
	}
	return rates, peakMemory(cmd), nil
}

// learningRecipe takes an encoder, a LoRA rank, a precision and the epochs. Its other settings are in peers/train.py too.
const learningRecipe = `name: bench
task: {name: cid, entity_types: [Chemical, Disease], relations: [{label: CID, head: Chemical, tail: Disease}]}
data: {train: [corpus.txt]}
encoder: {name: %q, lora_rank: %d, dropout: 0.1}
training: {precision: %s, epochs: %d, batch_size: 2, clip_norm: 1, average_epochs: 0, threshold: 0.5}
`

const (
	learningDocuments = 4
	// oneWindow is a length of text that fits BERT's 512 pieces.
	oneWindow = 1600
	loraRank  = 16
)

// learning compares training with PyTorch's. The contenders take no turns, since
// together they would not fit in memory. A first epoch, which compiles, is not timed.
func (c comparison) learning(ctx context.Context, documents []*medrelv1.Document) error {
	documents = slices.DeleteFunc(slices.Clone(documents), func(d *medrelv1.Document) bool { return len(d.GetText()) > oneWindow })
	documents = documents[:min(len(documents), learningDocuments)]
	corpus, err := pubTator(documents)
	if err != nil {
		return err
	}
	dir := filepath.Dir(c.folder)
	if err := os.WriteFile(filepath.Join(dir, "corpus.txt"), []byte(corpus), 0o600); err != nil {
		return err
	}
	own := func(rank int, precision string) (float64, error) {
		recipe, text := filepath.Join(dir, "recipe.yaml"), fmt.Sprintf(learningRecipe, c.bundle.Manifest.GetEncoder().GetName(), rank, precision, 1+c.rounds)
		if err := os.WriteFile(recipe, []byte(text), 0o600); err != nil {
			return 0, err
		}
		rates, _, err := c.epochs(ctx, 1+c.rounds, recipe, dir)
		if err != nil {
			return 0, err
		}
		return median(rates[1:]), nil
	}

	fmt.Printf("\nTraining on %d documents, two a step\n", len(documents))
	precisions, torch := []string{"fp32", "bf16"}, []float64{}
	for _, precision := range precisions {
		p, err := c.startPeer(ctx, documents, "train", precision)
		if err != nil {
			return err
		}
		rates, err := c.race([]contender{p.contender("epoch")})
		if p.stop(); err != nil {
			return err
		}
		row(p.name, "%6.0f tokens/s", rates[0])
		torch = append(torch, rates[0])
	}
	for _, precision := range precisions {
		full, err := own(0, precision)
		if err != nil {
			return err
		}
		row("medrel "+precision, "%6.0f tokens/s   %.2fx PyTorch fp32, %.2fx PyTorch bf16", full, full/torch[0], full/torch[1])
		lora, err := own(loraRank, precision)
		if err != nil {
			return err
		}
		row(fmt.Sprintf("medrel %s, LoRA of rank %d", precision, loraRank), "%6.0f tokens/s   %.2fx full fine-tuning", lora, lora/full)
	}
	return nil
}
