package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/trainer"
	"github.com/medrel/medrel/trainer/pretrained"
	"github.com/medrel/medrel/trainer/recipe"
)

// submitTraining uploads what a recipe reads, unless options name it by digest, and starts its job.
func submitTraining(ctx context.Context, c *client.Client, r *recipe.Recipe, options trainer.Options) (id string, err error) {
	if err := r.CheckPortable(); err != nil {
		return "", err
	}
	request := &medrelv1.CreateTrainingJobRequest{Recipe: r.Text, Corpus: options.Data, Encoder: options.Encoder}
	// The encoder goes first, so that a mistake in it leaves no corpus on the server.
	if r.Encoder.Vectors != "" && !bundle.IsDigest(options.Encoder) {
		vectors, err := c.Upload(ctx, medrelv1.AssetKind_ASSET_KIND_VECTORS, filepath.Base(r.Encoder.Vectors), cmp.Or(options.Encoder, options.Data), r.Encoder.Vectors)
		if err != nil {
			return "", fmt.Errorf("uploading the word vectors: %w", err)
		}
		request.Encoder = vectors.GetDigest()
	}
	if r.Encoder.Name != "" && !bundle.IsDigest(options.Encoder) {
		if request.Encoder, err = uploadEncoder(ctx, c, r.Encoder, cmp.Or(options.Encoder, r.Encoder.Name)); err != nil {
			return "", err
		}
	}
	if !bundle.IsDigest(options.Data) {
		corpus, err := c.Upload(ctx, medrelv1.AssetKind_ASSET_KIND_CORPUS, r.Name, options.Data, r.Files()...)
		if err != nil {
			return "", fmt.Errorf("uploading the corpus: %w", err)
		}
		request.Corpus = corpus.GetDigest()
		fmt.Fprintf(os.Stderr, "The server keeps the corpus until `medrel asset delete %s`.\n", corpus.GetDigest())
	}
	reply, err := c.Training.CreateTrainingJob(ctx, request)
	return reply.GetJob().GetId(), err
}

// uploadEncoder sends only the files that training reads: a hub's folder has the weights in many formats.
func uploadEncoder(ctx context.Context, c *client.Client, encoder recipe.Encoder, folder string) (digest string, err error) {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return "", errors.New("a server fetches no encoder: give --encoder a folder with a copy of it, or a digest from `medrel asset list`")
	}
	loaded, err := pretrained.Load(ctx, folder, pretrained.Options{Checksums: encoder.Checksums})
	if err != nil {
		return "", err
	}
	uploaded, err := c.Upload(ctx, medrelv1.AssetKind_ASSET_KIND_ENCODER, filepath.Base(encoder.Name), folder, slices.Sorted(maps.Keys(loaded.Checksums))...)
	return uploaded.GetDigest(), err
}
