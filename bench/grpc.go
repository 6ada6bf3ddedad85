package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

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
	server := b.command(ctx, "", "serve", "--listen", "127.0.0.1:0", "--model", b.model)
	log, err := server.StderrPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	line, _ := bufio.NewReader(log).ReadString('\n')
	if address, ok := strings.CutPrefix(strings.TrimSpace(line), "Serving gRPC on "); ok {
		err = b.call(ctx, address, documents)
	} else {
		err = fmt.Errorf("the server did not start: %s", line)
	}
	if err := cmp.Or(err, errors.Join(server.Process.Signal(os.Interrupt), server.Wait())); err != nil {
		return err
	}
	row("gRPC, the server's peak memory", "%s", peakMemory(server))
	return nil
}

func (b bench) call(ctx context.Context, address string, documents []*medrelv1.Document) error {
	conn, err := rpc.Dial(address)
	if err != nil {
		return err
	}
	defer conn.Close()
	extract := func(entities medrelv1.EntitySource, documents ...*medrelv1.Document) error {
		for result, err := range client.New(conn).Extract(ctx, client.Each(documents), &medrelv1.ExtractRequest{Model: b.model, Entities: entities}) {
			if err := cmp.Or(err, result.Failure); err != nil {
				return err
			}
		}
		return nil
	}
	for _, source := range sources {
		took, err := repeat(b.rounds, func(int) error { return extract(source.value, documents...) })
		if err != nil {
			return err
		}
		row("gRPC, the corpus, "+source.name, "%s", took.rate(len(documents)))
	}
	find := medrelv1.EntitySource_ENTITY_SOURCE_FIND
	took, err := repeat(len(documents), func(i int) error { return extract(find, documents[i]) })
	if err != nil {
		return err
	}
	row("gRPC, one document at a time, raw text", "%s", took.latency())

	var long []string
	for _, doc := range documents[:min(40, len(documents))] {
		long = append(long, doc.GetText())
	}
	text := strings.Join(long, "\n\n")
	if took, err = repeat(b.rounds, func(int) error { return extract(find, &medrelv1.Document{Text: text}) }); err != nil {
		return err
	}
	row(fmt.Sprintf("gRPC, one text of %d characters", len([]rune(text))), "%s", took.latency())
	return nil
}
