package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/services/tokenizer/wordpiece"
)

// comparison is a bench with its model exported, for the peers to read.
type comparison struct {
	bench
	folder string
	bundle *bundle.Bundle
}

var comparisons = map[string]func(comparison, context.Context, []*medrelv1.Document) error{
	"extraction": comparison.onCPU, "cuda": comparison.onCUDA,
	"overhead": comparison.overhead, "tokenizer": comparison.tokenizer, "training": comparison.learning,
}

func (b bench) compare(ctx context.Context, documents []*medrelv1.Document) error {
	for _, name := range b.compared {
		if comparisons[name] == nil {
			return fmt.Errorf("-compare has no part %q", name)
		}
	}
	dir, err := os.MkdirTemp("", "medrel-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	c := comparison{bench: b, folder: filepath.Join(dir, "model")}
	if output, err := b.command(ctx, "", "model", "export", b.model, c.folder).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	if c.bundle, err = bundle.OpenFS(os.DirFS(c.folder)); err != nil {
		return err
	}
	fmt.Printf("%s and the peers are on %s\n", b.model, c.bundle.Manifest.GetEncoder().GetName())
	for _, name := range b.compared {
		if err := comparisons[name](c, ctx, documents); err != nil {
			return err
		}
	}
	return nil
}

// perPair is the peer that works as the paper does, and so finds no mentions.
const perPair = "per_pair"

func (c comparison) onCPU(ctx context.Context, documents []*medrelv1.Document) error {
	return c.extraction(ctx, documents, perPair, "pipeline_torch", "pipeline_onnx", "own_graphs")
}

func (c comparison) onCUDA(ctx context.Context, documents []*medrelv1.Document) error {
	c.env = []string{"MEDREL_DEVICE=cuda"}
	return c.extraction(ctx, documents, "pipeline_cuda")
}

// extraction races the models, through gRPC, against some peers.
func (c comparison) extraction(ctx context.Context, documents []*medrelv1.Document, scripts ...string) error {
	var peers []*peer
	for _, script := range scripts {
		p, err := c.startPeer(ctx, documents, script)
		if err != nil {
			return err
		}
		defer p.stop()
		peers = append(peers, p)
	}
	models := append([]string{c.model}, c.models...)
	_, err := c.withServer(ctx, models, func(_ server, conn *grpc.ClientConn) error {
		for _, source := range sources {
			contenders, err := c.ownContenders(ctx, conn, models, source, documents)
			if err != nil {
				return err
			}
			own := len(contenders)
			for i, p := range peers {
				if scripts[i] != perPair || source.value != medrelv1.EntitySource_ENTITY_SOURCE_FIND {
					contenders = append(contenders, p.contender(source.flag))
				}
			}
			fmt.Printf("\n%d documents, %s\n", len(documents), source.name)
			if err := c.printRace("documents", own, contenders); err != nil {
				return err
			}
		}
		return nil
	})
	return err
}

// printRace prints each contender's rate, and how much faster than it the first few, medrel's own, are.
func (c comparison) printRace(unit string, own int, contenders []contender) error {
	rates, err := c.race(contenders)
	for i, rate := range rates {
		cells := []string{fmt.Sprintf("%11.2f %s/s", rate, unit)}
		for j := 0; j < own && i >= own; j++ {
			cells = append(cells, fmt.Sprintf("%s: %.2fx", contenders[j].name, rates[j]/rate))
		}
		row(contenders[i].name, "%s", strings.Join(cells, "   "))
	}
	return err
}

func (c comparison) tokenizer(ctx context.Context, documents []*medrelv1.Document) error {
	vocab, err := c.bundle.Read(ctx, bundle.VocabFile)
	if err != nil {
		return err
	}
	encoder := c.bundle.Manifest.GetEncoder()
	tokenizer, err := wordpiece.New(vocab, wordpiece.Options{Lowercase: encoder.GetLowercase(), StripAccents: encoder.GetStripAccents()})
	if err != nil {
		return err
	}
	p, err := c.startPeer(ctx, documents, "tokenizer")
	if err != nil {
		return err
	}
	defer p.stop()
	// The collector gets no second core either.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	own := func() (pieces float64, _ error) {
		for _, document := range documents {
			pieces += float64(len(tokenizer.Encode(document.GetText()).GetIds()))
		}
		return pieces, nil
	}
	fmt.Println("\nWord pieces with their offsets, on one thread")
	return c.printRace("pieces", 1, []contender{{"medrel", own}, p.contender("encode")})
}

// overhead is the share of a call, as its caller sees it, that is not spent inside ONNX Runtime.
func (c comparison) overhead(ctx context.Context, documents []*medrelv1.Document) error {
	// On one core no two runs overlap, so their times add up.
	c.env = []string{"GOMAXPROCS=1"}
	_, err := c.withServer(ctx, []string{c.model}, func(s server, conn *grpc.ClientConn) error {
		fmt.Printf("\n%d documents through gRPC, one at a time on one core\n", len(documents))
		for _, source := range sources {
			before, err := s.runSeconds(ctx)
			if err != nil {
				return err
			}
			began := time.Now()
			for _, document := range documents {
				if err := c.extract(ctx, conn, source.value, document); err != nil {
					return err
				}
			}
			took := time.Since(began).Seconds()
			after, err := s.runSeconds(ctx)
			if err != nil {
				return err
			}
			row("outside ONNX Runtime, "+source.name, "%.1f%% of %.1f ms", 100*(1-(after-before)/took), 1e3*took/float64(len(documents)))
		}
		return nil
	})
	return err
}

var runMetric = regexp.MustCompile(`(?m)^medrel_inference_run_seconds_total (.+)$`)

func (s server) runSeconds(ctx context.Context) (float64, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+s.Health+"/metrics", nil)
	if err != nil {
		return 0, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err
	}
	match := runMetric.FindSubmatch(page)
	if match == nil {
		return 0, fmt.Errorf("the server's metrics have no %s", runMetric)
	}
	return strconv.ParseFloat(string(match[1]), 64)
}
