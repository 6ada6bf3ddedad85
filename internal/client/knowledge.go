package client

import (
	"context"
	"errors"
	"os"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/internal/transfer"
)

// ImportKnowledge adds to the current snapshot the files that some paths name or hold.
func (c *Client) ImportKnowledge(ctx context.Context, paths ...string) (*medrelv1.ImportKnowledgeResponse, error) {
	files, err := knowledge.Files(paths...)
	if err != nil {
		return nil, err
	}
	send := func(sink transfer.Sink) error {
		for _, file := range files {
			content, err := os.Open(file.Path)
			if err != nil {
				return err
			}
			if err := errors.Join(transfer.Send(file.Name, content, sink), content.Close()); err != nil {
				return err
			}
		}
		return nil
	}
	return sendFiles(ctx, c.Knowledge.ImportKnowledge, send, func(chunk *medrelv1.FileChunk) *medrelv1.ImportKnowledgeRequest {
		return &medrelv1.ImportKnowledgeRequest{Chunk: chunk}
	})
}

// ImportKnowledgeAsset adds to the current snapshot the files of an asset.
func (c *Client) ImportKnowledgeAsset(ctx context.Context, digest string) (*medrelv1.ImportKnowledgeResponse, error) {
	return sendFiles(ctx, c.Knowledge.ImportKnowledge, func(sink transfer.Sink) error { return sink(nil) }, func(*medrelv1.FileChunk) *medrelv1.ImportKnowledgeRequest {
		return &medrelv1.ImportKnowledgeRequest{Asset: digest}
	})
}
