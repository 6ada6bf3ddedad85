package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protojson"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/services/tokenizer/sentences"
)

// twentyPages is in characters.
const twentyPages = 60_000

// abstracts is how many are timed. In some of them a model finds no pair, and does next to nothing.
const abstracts = 9

type input struct {
	name      string
	documents []*medrelv1.Document
	// singly says that each document is sent alone, and the median is taken.
	singly bool
}

// wideInputs makes raw texts of each size from a corpus.
func wideInputs(corpus []*medrelv1.Document, many, rounds int) []input {
	var lines []string
	long := ""
	for _, doc := range corpus {
		text := []rune(doc.GetText())
		for _, s := range sentences.Split(doc.GetText(), int(doc.GetTitleEnd())) {
			lines = append(lines, string(text[s.GetStart():s.GetEnd()]))
		}
		if utf8.RuneCountInString(long) < twentyPages {
			long += doc.GetText() + "\n\n"
		}
	}
	named := func(name string, singly bool, texts ...string) input {
		in := input{name: name, singly: singly}
		for i, text := range texts {
			in.documents = append(in.documents, &medrelv1.Document{Id: "n" + strconv.Itoa(i), Text: text})
		}
		return in
	}
	bySize := slices.SortedFunc(slices.Values(corpus), func(a, b *medrelv1.Document) int { return len(a.GetText()) - len(b.GetText()) })
	var middling []string
	for i := range abstracts {
		middling = append(middling, bySize[(len(bySize)/2+i)%len(bySize)].GetText())
	}
	return []input{
		named("a line", true, slices.Repeat(lines[:1], rounds)...),
		named("an abstract", true, middling...),
		named("20 pages", true, slices.Repeat([]string{long}, rounds)...),
		named(fmt.Sprint(many, " lines"), false, slices.Repeat(lines, 1+many/len(lines))[:many]...),
	}
}

func (in input) time(ctx context.Context, send func(context.Context, []*medrelv1.Document) error) (timings, error) {
	if !in.singly {
		return repeat(1, func(int) error { return send(ctx, in.documents) })
	}
	return repeat(len(in.documents), func(i int) error { return send(ctx, in.documents[i:i+1]) })
}

// wide times each model through each interface, on inputs of each size.
func (b bench) wide(ctx context.Context, corpus []*medrelv1.Document) error {
	inputs := wideInputs(corpus, cmp.Or(b.documents, 10_000), b.rounds)
	_, err := b.withServer(ctx, b.models, func(s server, conn *grpc.ClientConn) error {
		for _, b.model = range b.models {
			fmt.Printf("\n%-14s%10s%10s%10s%10s%10s   (seconds)\n", b.model, "CLI", "gRPC", "stream", "JSON", "job")
			to := interfaces{b, s, conn}
			for _, in := range inputs {
				fmt.Printf("%-14s", in.name)
				for _, send := range []func(context.Context, []*medrelv1.Document) error{to.cli, to.calls, to.stream, to.json, to.job} {
					took, err := in.time(ctx, send)
					if err != nil {
						return err
					}
					fmt.Printf("%10.3f", took.percentile(50).Seconds())
				}
				fmt.Println()
			}
		}
		return nil
	})
	return err
}

// interfaces each take some documents to their last result, and fail if one does.
type interfaces struct {
	bench
	server server
	conn   *grpc.ClientConn
}

func jsonLines(documents []*medrelv1.Document) string {
	var lines strings.Builder
	for _, doc := range documents {
		lines.WriteString(protojson.MarshalOptions{}.Format(doc) + "\n")
	}
	return lines.String()
}

func (to interfaces) cli(ctx context.Context, documents []*medrelv1.Document) error {
	cmd := to.command(ctx, jsonLines(documents), "extract", "--model", to.model, "--from", "jsonl", "--to", "jsonl")
	cmd.Stderr = os.Stderr
	return cmd.Run()
}

func (to interfaces) calls(ctx context.Context, documents []*medrelv1.Document) error {
	return to.extract(ctx, to.conn, medrelv1.EntitySource_ENTITY_SOURCE_FIND, documents...)
}

func failureOf(response *medrelv1.ExtractResponse) error {
	if failure := response.GetFailure(); failure != nil {
		return errors.New(failure.GetMessage())
	}
	return nil
}

func (to interfaces) stream(ctx context.Context, documents []*medrelv1.Document) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := medrelv1.NewExtractionServiceClient(to.conn).ExtractStream(ctx)
	if err != nil {
		return err
	}
	go func() {
		for _, doc := range documents {
			// Recv says why a send failed.
			_ = stream.Send(&medrelv1.ExtractRequest{Model: to.model, Document: doc})
		}
	}()
	for range documents {
		response, err := stream.Recv()
		if err = cmp.Or(err, failureOf(response)); err != nil {
			return err
		}
	}
	return nil
}

func (to interfaces) json(ctx context.Context, documents []*medrelv1.Document) error {
	group, ctx := errgroup.WithContext(ctx)
	callers := 4 * runtime.GOMAXPROCS(0)
	group.SetLimit(callers)
	web := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: callers}}
	defer web.CloseIdleConnections()
	for _, doc := range documents {
		group.Go(func() error {
			body, err := protojson.Marshal(&medrelv1.ExtractRequest{Model: to.model, Document: doc})
			if err != nil {
				return err
			}
			request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+to.server.HTTP+"/v1/extract", bytes.NewReader(body))
			if err != nil {
				return err
			}
			request.Header.Set("Content-Type", "application/json")
			response, err := web.Do(request)
			if err != nil {
				return err
			}
			defer response.Body.Close()
			if body, err = io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
				return errors.New(string(body))
			}
			return err
		})
	}
	return group.Wait()
}

func (to interfaces) job(ctx context.Context, documents []*medrelv1.Document) error {
	c := client.New(to.conn)
	created, err := c.Jobs.CreateJob(ctx, &medrelv1.CreateJobRequest{RequestId: rand.Text(), Settings: &medrelv1.JobSettings{Model: to.model}})
	if err != nil {
		return err
	}
	id := created.GetJob().GetId()
	if _, err = c.SubmitJob(ctx, id, slices.Values(documents)); err == nil {
		err = c.JobResults(ctx, id, false, func(r *medrelv1.ExportResultsResponse) error { return failureOf(r.GetResult()) })
	}
	_, undeleted := c.Jobs.DeleteJob(ctx, &medrelv1.DeleteJobRequest{Id: id})
	return errors.Join(err, undeleted)
}
