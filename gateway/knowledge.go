package gateway

import (
	"context"
	"path/filepath"

	"golang.org/x/sync/semaphore"

	"github.com/medrel/medrel/gateway/jobs"
	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/assets"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/internal/rpc"
	"github.com/medrel/medrel/internal/scratch"
	"github.com/medrel/medrel/internal/transfer"
)

// Knowledge returns the digest of the snapshot that a reference stands for now, or "" for none.
func (g *Gateway) Knowledge(ctx context.Context, reference string) (string, error) {
	return g.knowledge.Resolve(ctx, reference)
}

// knowledgeServer serves KnowledgeService.
type knowledgeServer struct {
	medrelv1.UnimplementedKnowledgeServiceServer
	store  knowledge.Store
	assets assets.Store
	// importing has room for one import, which can take a gigabyte.
	importing *semaphore.Weighted
}

func (s knowledgeServer) ImportKnowledge(stream medrelv1.KnowledgeService_ImportKnowledgeServer) error {
	ctx := stream.Context()
	dir, remove, err := scratch.New()
	if err != nil {
		return err
	}
	defer remove()
	received, err := s.receive(stream, dir)
	if err != nil {
		return err
	}
	var files []knowledge.File
	for _, file := range received {
		files = append(files, knowledge.File{Name: file.GetPath(), Path: filepath.Join(dir, file.GetPath())})
	}
	if err := s.importing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.importing.Release(1)
	read, err := knowledge.Read(ctx, files)
	if err != nil {
		return err
	}
	added, err := s.store.Add(ctx, read)
	if err != nil {
		return err
	}
	rpc.Note(ctx, "knowledge_version", added.GetSnapshot().GetDigest())
	return stream.SendAndClose(added)
}

// receive writes the stream's files, or its asset's, into a folder.
func (s knowledgeServer) receive(stream medrelv1.KnowledgeService_ImportKnowledgeServer, dir string) ([]*medrelv1.File, error) {
	first, source, err := transfer.Begin(stream.Recv)
	switch {
	case err != nil:
		return nil, err
	case first.GetAsset() == "":
		return transfer.Receive(source, knowledge.Limit, transfer.Folder(dir))
	case first.GetChunk() != nil:
		return nil, fault.InvalidRequest.Errorf("send files or an asset, not both")
	}
	asset, err := s.assets.Get(stream.Context(), first.GetAsset())
	if err != nil {
		return nil, err
	}
	if asset.GetKind() != medrelv1.AssetKind_ASSET_KIND_KNOWLEDGE {
		return nil, fault.InvalidRequest.Errorf("asset %.12s is of the kind %s, not knowledge", asset.GetDigest(), assets.KindName(asset.GetKind()))
	}
	return asset.GetFiles(), s.assets.Unpack(stream.Context(), asset.ID, dir)
}

func (s knowledgeServer) ListKnowledge(ctx context.Context, _ *medrelv1.ListKnowledgeRequest) (*medrelv1.ListKnowledgeResponse, error) {
	all, err := s.store.List(ctx)
	return &medrelv1.ListKnowledgeResponse{Snapshots: all}, err
}

func (s knowledgeServer) UseKnowledge(ctx context.Context, req *medrelv1.UseKnowledgeRequest) (*medrelv1.UseKnowledgeResponse, error) {
	digest, err := s.store.Use(ctx, req.GetSnapshot())
	rpc.Note(ctx, "knowledge_version", digest)
	return &medrelv1.UseKnowledgeResponse{Digest: digest}, err
}

func (s knowledgeServer) DeleteKnowledge(ctx context.Context, req *medrelv1.DeleteKnowledgeRequest) (*medrelv1.DeleteKnowledgeResponse, error) {
	rpc.Note(ctx, "knowledge_version", req.GetSnapshot())
	return &medrelv1.DeleteKnowledgeResponse{}, s.store.Delete(ctx, req.GetSnapshot(), jobs.NoneReads)
}
