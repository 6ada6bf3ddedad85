package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/internal/limits"
)

// lastSentence ends each long text. Its relation is found only if all was read.
const lastSentence = "We conclude that the patient's hepatitis was induced by nitrofurantoin."

// long times single texts made of different abstracts, up to the limit and past it.
func (b bench) long(ctx context.Context, paths []string) error {
	var abstracts []string
	for doc, err := range formats.ReadPaths(paths, nil, formats.ReadOptions{}) {
		if err != nil {
			return err
		}
		abstracts = append(abstracts, doc.GetText())
	}
	all := []rune(strings.Join(abstracts, "\n\n"))
	if len(all) < limits.Characters {
		return fmt.Errorf("-long needs %d characters, and its files have %d", limits.Characters, len(all))
	}
	s, err := b.withServer(ctx, []string{b.model}, func(_ server, conn *grpc.ClientConn) error { return b.callLong(ctx, conn, all) })
	if err == nil {
		row("the server's peak memory", "%s", peakMemory(s.cmd))
	}
	return err
}

func (b bench) callLong(ctx context.Context, conn *grpc.ClientConn, all []rune) error {
	extract := func(characters int) (*medrelv1.ExtractResponse, error) {
		text := string(all[:characters-2-utf8.RuneCountInString(lastSentence)]) + "\n\n" + lastSentence
		return medrelv1.NewExtractionServiceClient(conn).Extract(ctx, &medrelv1.ExtractRequest{Model: b.model, Document: &medrelv1.Document{Text: text}})
	}
	for _, characters := range []int{limits.Characters / 10, limits.Characters} {
		took, err := repeat(b.rounds, func(int) error {
			response, err := extract(characters)
			if !slices.ContainsFunc(response.GetRelations(), func(r *medrelv1.Relation) bool { return r.GetEvidence()[0].GetText() == lastSentence }) {
				return cmp.Or(err, errors.New("the relation in the last sentence was not found"))
			}
			return nil
		})
		if err != nil {
			return err
		}
		row(fmt.Sprintf("one text of %d characters", characters), "%.2f s", took.percentile(50).Seconds())
	}
	began := time.Now()
	if _, err := extract(limits.Characters + 1); status.Code(err) != codes.InvalidArgument {
		return fmt.Errorf("a text past the limit was not refused as such: %w", err)
	}
	row("one character more", "refused in %s", time.Since(began).Round(time.Millisecond))
	return nil
}
