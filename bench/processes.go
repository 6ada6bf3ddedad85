package main

import (
	"context"
	"errors"
	"os"
	"slices"

	"google.golang.org/grpc"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/certs/certstest"
	"github.com/medrel/medrel/internal/rpc"
)

// processes times the corpus, from raw text, through one process and through
// separate ones joined by mutual TLS. Their rounds take turns, so that a change in
// the machine's speed meets both.
func (b bench) processes(ctx context.Context, documents []*medrelv1.Document) (err error) {
	dir, err := os.MkdirTemp("", "medrel-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	issued, err := certstest.Write(dir, "medrel-gateway")
	if err != nil {
		return err
	}
	files := issued["medrel-gateway"]
	mutual := []string{"--internal-cert", files.Cert, "--internal-key", files.Key, "--internal-ca", files.CA}

	gateway := slices.Concat(mutual, []string{"--rate-limit", "0"})
	for _, service := range []string{"tokenizer", "candidates", "inference"} {
		s, failure := b.serve(ctx, service, slices.Concat(mutual, []string{"--model", b.model})...)
		if failure != nil {
			return failure
		}
		defer func() { err = errors.Join(err, s.stop()) }()
		gateway = append(gateway, "--"+service, s.Listen)
	}
	conns := map[string]*grpc.ClientConn{}
	for target, args := range map[string][]string{"gateway": gateway, "all": {"--model", b.model, "--rate-limit", "0"}} {
		s, failure := b.serve(ctx, target, args...)
		if failure != nil {
			return failure
		}
		defer func() { err = errors.Join(err, s.stop()) }()
		if conns[target], err = rpc.Dial(s.Listen, rpc.Credentials{}); err != nil {
			return err
		}
		defer conns[target].Close()
	}

	took := map[string]timings{}
	for range b.rounds {
		for _, target := range []string{"all", "gateway"} {
			round, err := repeat(1, func(int) error {
				return b.extract(ctx, conns[target], medrelv1.EntitySource_ENTITY_SOURCE_FIND, documents...)
			})
			if err != nil {
				return err
			}
			took[target] = append(took[target], round...)
			slices.Sort(took[target])
		}
	}
	one, separate := took["all"], took["gateway"]
	row("one process", "%s", one.rate(len(documents)))
	row("separate processes, mutual TLS", "%s", separate.rate(len(documents)))
	row("throughput lost", "%.1f%%", 100*(1-one.percentile(50).Seconds()/separate.percentile(50).Seconds()))
	return nil
}
