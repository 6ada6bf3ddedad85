package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"google.golang.org/grpc"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/rpc"
)

var sources = []struct {
	name, flag string
	value      medrelv1.EntitySource
}{
	{"raw text", "find", medrelv1.EntitySource_ENTITY_SOURCE_FIND},
	{"entities given", "given", medrelv1.EntitySource_ENTITY_SOURCE_GIVEN},
}

// grpc times calls to a server on loopback. The client shares its cores.
func (b bench) grpc(ctx context.Context, documents []*medrelv1.Document) error {
	s, err := b.serve(ctx, "all", "--model", b.model, "--rate-limit", "0")
	if err != nil {
		return err
	}
	if err := errors.Join(b.call(ctx, s.address, documents), s.stop()); err != nil {
		return err
	}
	row("gRPC, the server's peak memory", "%s", peakMemory(s.cmd))
	return nil
}

// server is a running `medrel serve`.
type server struct {
	cmd     *exec.Cmd
	address string
}

// serve starts a target on a free port, and waits until it takes calls.
func (b bench) serve(ctx context.Context, target string, args ...string) (server, error) {
	cmd := b.command(ctx, "", append([]string{"serve", target, "--listen", "127.0.0.1:0"}, args...)...)
	log, err := cmd.StderrPipe()
	if err != nil {
		return server{}, err
	}
	if err := cmd.Start(); err != nil {
		return server{}, err
	}
	line, _ := bufio.NewReader(log).ReadBytes('\n')
	var serving struct{ Listen string }
	if json.Unmarshal(line, &serving) != nil || serving.Listen == "" {
		_, _ = cmd.Process.Kill(), cmd.Wait()
		return server{}, fmt.Errorf("`medrel serve %s` did not start: %s", target, line)
	}
	return server{cmd, serving.Listen}, nil
}

func (s server) stop() error { return errors.Join(s.cmd.Process.Signal(os.Interrupt), s.cmd.Wait()) }

func (b bench) extract(ctx context.Context, conn *grpc.ClientConn, entities medrelv1.EntitySource, documents ...*medrelv1.Document) error {
	for result, err := range client.New(conn).Extract(ctx, client.Each(documents), &medrelv1.ExtractRequest{Model: b.model, Entities: entities}) {
		if err := cmp.Or(err, result.Failure); err != nil {
			return err
		}
	}
	return nil
}

func (b bench) call(ctx context.Context, address string, documents []*medrelv1.Document) error {
	conn, err := rpc.Dial(address, rpc.Credentials{})
	if err != nil {
		return err
	}
	defer conn.Close()
	for _, source := range sources {
		took, err := repeat(b.rounds, func(int) error { return b.extract(ctx, conn, source.value, documents...) })
		if err != nil {
			return err
		}
		row("gRPC, the corpus, "+source.name, "%s", took.rate(len(documents)))
	}
	find := medrelv1.EntitySource_ENTITY_SOURCE_FIND
	took, err := repeat(len(documents), func(i int) error { return b.extract(ctx, conn, find, documents[i]) })
	if err != nil {
		return err
	}
	row("gRPC, one document at a time, raw text", "%s", took.latency())
	return nil
}
