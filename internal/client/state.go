package client

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/assets"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/rpc"
	"github.com/medrel/medrel/internal/scratch"
	"github.com/medrel/medrel/internal/transfer"
)

// AllPages returns the items of every page of a list.
func AllPages[Page interface{ GetNextPageToken() string }, Item any](get func(token string) (Page, error), items func(Page) []Item) ([]Item, error) {
	var all []Item
	for token := ""; ; {
		page, err := get(token)
		if err != nil {
			return nil, err
		}
		all = append(all, items(page)...)
		if token = page.GetNextPageToken(); token == "" {
			return all, nil
		}
	}
}

// sendFiles makes one call of a stream of files. If files fails the call is
// cancelled, so that the server takes no part of them for the whole.
func sendFiles[Request, Reply any](
	ctx context.Context, open func(context.Context, ...grpc.CallOption) (grpc.ClientStreamingClient[Request, Reply], error),
	files func(transfer.Sink) error, wrap func(*medrelv1.FileChunk) *Request,
) (reply *Reply, err error) {
	err = rpc.Patiently(ctx, func() error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stream, err := open(ctx)
		if err != nil {
			return err
		}
		// When the server has ended the stream, only its reply says why.
		if err := files(func(chunk *medrelv1.FileChunk) error { return stream.Send(wrap(chunk)) }); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		reply, err = stream.CloseAndRecv()
		return err
	})
	return reply, err
}

// Upload sends the files that entries name or hold in dir. An encoder or the like
// that the server has already is not sent again, nor is the caller's own corpus stored twice.
func (c *Client) Upload(ctx context.Context, kind medrelv1.AssetKind, label, dir string, entries ...string) (*medrelv1.Asset, error) {
	paths, err := transfer.List(dir, entries...)
	if err != nil {
		return nil, err
	}
	files := func(sink transfer.Sink) error { return transfer.SendFiles(dir, paths, sink) }
	if kind != medrelv1.AssetKind_ASSET_KIND_CORPUS {
		listed, err := transfer.Describe(files, assets.Limit)
		if err != nil {
			return nil, err
		}
		if known, err := c.Assets.GetAsset(ctx, &medrelv1.GetAssetRequest{Digest: assets.Digest(kind, listed)}); fault.ReasonOf(err) != fault.UnknownAsset {
			return known.GetAsset(), err
		}
	}
	reply, err := sendFiles(ctx, c.Assets.UploadAsset, files, func(chunk *medrelv1.FileChunk) *medrelv1.UploadAssetRequest {
		return &medrelv1.UploadAssetRequest{Kind: kind, Name: label, Chunk: chunk}
	})
	return reply.GetAsset(), err
}

// ImportModel adds a bundle to a name's revisions.
func (c *Client) ImportModel(ctx context.Context, name string, b *bundle.Bundle, promote bool) (*medrelv1.Model, error) {
	files := func(sink transfer.Sink) error { return b.Send(ctx, sink) }
	reply, err := sendFiles(ctx, c.Models.ImportModel, files, func(chunk *medrelv1.FileChunk) *medrelv1.ImportModelRequest {
		return &medrelv1.ImportModelRequest{Name: name, Promote: promote, Chunk: chunk}
	})
	return reply.GetModel(), err
}

// ExportModel writes a model as the folder dir, once all of it is verified.
func (c *Client) ExportModel(ctx context.Context, model, dir string) error {
	if err := bundle.CheckDir(dir); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := c.Models.ExportModel(ctx, &medrelv1.ExportModelRequest{Model: model})
	if err != nil {
		return err
	}
	_, source, err := transfer.Begin(stream.Recv)
	if err != nil {
		return err
	}
	received, remove, err := scratch.New()
	if err != nil {
		return err
	}
	defer remove()
	b, err := bundle.Receive(source, received)
	if err != nil {
		return err
	}
	return b.WriteDir(ctx, dir)
}

// WatchTraining tells changed of each change in a job, and returns the job once it
// has ended. After a first answer, it waits out any restart of the servers.
func (c *Client) WatchTraining(ctx context.Context, id string, changed func(*medrelv1.TrainingJob)) (job *medrelv1.TrainingJob, err error) {
	err = follow(ctx, false, func(ctx context.Context) (grpc.ServerStreamingClient[medrelv1.WatchTrainingJobResponse], error) {
		return c.Training.WatchTrainingJob(ctx, &medrelv1.WatchTrainingJobRequest{Id: id})
	}, func(change *medrelv1.WatchTrainingJobResponse) error {
		job = change.GetJob()
		changed(job)
		return nil
	})
	return job, err
}
