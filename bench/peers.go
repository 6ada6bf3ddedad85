package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
)

const peersFolder = "bench/peers"

// peer is a running script. bench/peers/job.py has the other side of its protocol.
type peer struct {
	name     string
	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Scanner
}

// startPeer gives a script its job, and waits until it is warm.
func (c comparison) startPeer(ctx context.Context, documents []*medrelv1.Document, script string, args ...string) (p *peer, err error) {
	p = &peer{name: script, cmd: exec.CommandContext(ctx, c.python, append([]string{"-m", strings.ReplaceAll(peersFolder, "/", ".") + "." + script}, args...)...)}
	p.cmd.Env, p.cmd.Stderr = append(os.Environ(), peerEnvironment...), os.Stderr
	if p.requests, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	p.replies = bufio.NewScanner(out)
	job := map[string]any{"manifest": filepath.Join(c.folder, bundle.ManifestFile), "threads": runtime.GOMAXPROCS(0), "documents": documents}
	if err = json.NewEncoder(p.requests).Encode(job); err == nil {
		p.name, err = p.reply()
	}
	if err != nil {
		p.stop()
		return nil, fmt.Errorf("the peer %s: %w", script, err)
	}
	return p, nil
}

var peerEnvironment = []string{
	"ORT_DISABLE_TELEMETRY=1", "HF_HUB_DISABLE_TELEMETRY=1", "HF_HUB_DISABLE_PROGRESS_BARS=1", "TRANSFORMERS_VERBOSITY=error",
	// A peer's own threads share out the documents.
	"TOKENIZERS_PARALLELISM=false", "OPENBLAS_NUM_THREADS=1",
}

func (p *peer) reply() (string, error) {
	if !p.replies.Scan() {
		return "", errors.Join(errors.New("it ended without an answer"), p.replies.Err())
	}
	return p.replies.Text(), nil
}

// contender has the peer do one kind of its work.
func (p *peer) contender(work string) contender {
	return contender{p.name, func() (float64, error) {
		if _, err := fmt.Fprintln(p.requests, work); err != nil {
			return 0, err
		}
		amount, err := p.reply()
		if err != nil {
			return 0, err
		}
		return strconv.ParseFloat(amount, 64)
	}}
}

func (p *peer) stop() { _, _ = p.requests.Close(), p.cmd.Wait() }
