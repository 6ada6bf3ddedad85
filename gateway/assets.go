package gateway

import (
	"context"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/assets"
	"github.com/medrel/medrel/internal/database"
	"github.com/medrel/medrel/internal/rpc"
	"github.com/medrel/medrel/internal/transfer"
)

// assetServer serves AssetService.
type assetServer struct {
	medrelv1.UnimplementedAssetServiceServer
	store assets.Store
}

func (s assetServer) UploadAsset(stream medrelv1.AssetService_UploadAssetServer) error {
	first, source, err := transfer.Begin(stream.Recv)
	if err != nil {
		return err
	}
	uploaded, err := s.store.Upload(stream.Context(), first.GetKind(), first.GetName(), source)
	if err != nil {
		return err
	}
	rpc.Note(stream.Context(), "asset", uploaded.GetDigest())
	return stream.SendAndClose(&medrelv1.UploadAssetResponse{Asset: uploaded.Asset})
}

func (s assetServer) GetAsset(ctx context.Context, req *medrelv1.GetAssetRequest) (*medrelv1.GetAssetResponse, error) {
	found, err := s.store.Get(ctx, req.GetDigest())
	return &medrelv1.GetAssetResponse{Asset: found.Asset}, err
}

func (s assetServer) ListAssets(ctx context.Context, req *medrelv1.ListAssetsRequest) (*medrelv1.ListAssetsResponse, error) {
	page, err := s.store.List(ctx, req.GetPageToken(), database.PageSize(req.GetPageSize()))
	reply := &medrelv1.ListAssetsResponse{NextPageToken: database.NextPage(page, req.GetPageSize(), func(c assets.Copy) string { return c.ID })}
	for _, found := range page {
		reply.Assets = append(reply.Assets, found.Asset)
	}
	return reply, err
}

func (s assetServer) DeleteAsset(ctx context.Context, req *medrelv1.DeleteAssetRequest) (*medrelv1.DeleteAssetResponse, error) {
	rpc.Note(ctx, "asset", req.GetDigest())
	return &medrelv1.DeleteAssetResponse{}, s.store.Delete(ctx, req.GetDigest(), req.GetOwner())
}
