package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"iter"
	"os"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/internal/limits"
)

// submittedBytes leaves room in a request for what surrounds a document.
const submittedBytes = limits.RequestBytes - 1<<10

func newJobSubmit(t *target) *cobra.Command {
	var (
		input     formats.ReadOptions
		asked     question
		requestID string
		format    = "jsonl"
	)
	cmd := &cobra.Command{
		Use:   "submit [FILE|DIR|-]...",
		Short: "Store documents as a job, and print its id",
		Long: "Store the documents in files, folders or standard input as a job, and print its id.\n" +
			"What cannot be read is named on standard error and left out, and the exit status is 1.",
		Example: example("medrel job submit notes/ --request-id notes-2031-03 --server medrel.example.org:50051"),
		RunE: func(cmd *cobra.Command, paths []string) error {
			request, err := asked.request(cmd.Flags(), format)
			if err = cmp.Or(err, checkInput(paths)); err != nil {
				return err
			}
			create := &medrelv1.CreateJobRequest{RequestId: cmp.Or(requestID, rand.Text()), Settings: &medrelv1.JobSettings{
				Model: request.GetModel(), Entities: request.GetEntities(), Pairs: request.GetPairs(),
				Threshold: request.Threshold, Explain: request.GetExplain(), Knowledge: request.GetKnowledge(),
			}}
			if format != "jsonl" {
				create.Settings.OutputFormat = format
			}
			return t.with(cmd.Context(), []string{request.GetModel()}, func(c *client.Client) error {
				return submitJob(cmd.Context(), c, create, formats.ReadPaths(paths, os.Stdin, input))
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&requestID, "request-id", "", "a `key` that makes the same command go on with the same job (default: a random one)")
	flags.Var(choice(&format, "jsonl", "table", "pubtator", "fhir"), "to", "the format of the results")
	asked.register(flags)
	registerInput(flags, &input)
	registerSource(flags, &input)
	return cmd
}

func submitJob(ctx context.Context, c *client.Client, create *medrelv1.CreateJobRequest, documents client.Documents) error {
	created, err := c.Jobs.CreateJob(ctx, create)
	if err != nil {
		return err
	}
	id, unread := created.GetJob().GetId(), 0
	fmt.Fprintf(os.Stderr, "Job %s: if this is cut short, run it again with --request-id %s\n", id, create.GetRequestId())
	job, err := c.SubmitJob(ctx, id, sendable(documents, func(failure error) {
		report(failure)
		unread++
	}))
	if err != nil {
		return err
	}
	if _, err := fmt.Println(id); err != nil || unread == 0 {
		return err
	}
	return fmt.Errorf("the job has %d documents, and lacks %d that could not be read", job.GetSubmitted(), unread)
}

// sendable keeps withdrawn notes, whose results retract earlier findings.
func sendable(documents client.Documents, fail func(error)) iter.Seq[*medrelv1.Document] {
	return func(yield func(*medrelv1.Document) bool) {
		for doc, err := range documents {
			if skipped, ok := errors.AsType[*formats.SkippedError](err); ok {
				if doc, err = skipped.Document, nil; formats.Withdrawn(doc) == nil {
					report(skipped)
					continue
				}
			}
			if err == nil && proto.Size(doc) > submittedBytes {
				err = fmt.Errorf("document %.200s is over the limit of %d MiB: split it", doc.GetId(), limits.RequestBytes>>20)
			}
			if err != nil {
				fail(err)
			} else if !yield(doc) {
				return
			}
		}
	}
}
