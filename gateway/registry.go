package gateway

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/database"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/registry"
	"github.com/medrel/medrel/internal/scratch"
	"github.com/medrel/medrel/internal/transfer"
)

// modelServer serves ModelService.
type modelServer struct {
	medrelv1.UnimplementedModelServiceServer
	registry *registry.Registry
	gateway  *Gateway
}

func (s modelServer) open(ctx context.Context, reference string) (registry.Revision, *bundle.Bundle, error) {
	found, err := s.registry.Find(ctx, reference)
	if err != nil {
		return found, nil, err
	}
	b, err := s.registry.Open(ctx, found.Digest)
	return found, b, err
}

func (s modelServer) GetModel(ctx context.Context, req *medrelv1.GetModelRequest) (*medrelv1.GetModelResponse, error) {
	found, b, err := s.open(ctx, cmp.Or(req.GetModel(), DefaultModel))
	if err != nil {
		return nil, err
	}
	model := found.Proto()
	model.Manifest = b.Manifest
	var card []byte
	if slices.Contains(b.Files(), bundle.CardFile) {
		card, err = b.Read(ctx, bundle.CardFile)
	}
	return &medrelv1.GetModelResponse{Model: model, Card: strings.ToValidUTF8(string(card), "")}, err
}

func (s modelServer) ListModels(ctx context.Context, req *medrelv1.ListModelsRequest) (*medrelv1.ListModelsResponse, error) {
	page, err := s.registry.List(ctx, req.GetName(), req.GetPageToken(), database.PageSize(req.GetPageSize()))
	reply := &medrelv1.ListModelsResponse{NextPageToken: database.NextPage(page, req.GetPageSize(), registry.Revision.String)}
	for _, revision := range page {
		reply.Models = append(reply.Models, revision.Proto())
	}
	return reply, err
}

func (s modelServer) ExportModel(req *medrelv1.ExportModelRequest, stream medrelv1.ModelService_ExportModelServer) error {
	ctx := stream.Context()
	_, b, err := s.open(ctx, req.GetModel())
	if err != nil {
		return err
	}
	if b.Manifest.GetPrivate() && !caller.From(ctx).Has(caller.Admin) {
		return fault.NotOwner.Errorf("model %.12s is private, as it holds words of its training text: to export it needs the role admin", b.Digest)
	}
	return b.Send(ctx, func(chunk *medrelv1.FileChunk) error { return stream.Send(&medrelv1.ExportModelResponse{Chunk: chunk}) })
}

func (s modelServer) ImportModel(stream medrelv1.ModelService_ImportModelServer) error {
	first, source, err := transfer.Begin(stream.Recv)
	if err != nil {
		return err
	}
	if err := registry.CheckName(first.GetName()); err != nil {
		return err
	}
	dir, remove, err := scratch.New()
	if err != nil {
		return err
	}
	defer remove()
	b, err := bundle.Receive(source, dir)
	if err != nil {
		return err
	}
	added, err := s.admit(stream.Context(), b, first.GetName(), first.GetPromote())
	if err != nil {
		return err
	}
	return stream.SendAndClose(&medrelv1.ImportModelResponse{Model: added.Proto()})
}

// admit keeps a bundle from outside only if it runs.
func (s modelServer) admit(ctx context.Context, b *bundle.Bundle, name string, promote bool) (added registry.Revision, err error) {
	if err := b.Check(); err != nil {
		return added, err
	}
	defer func() {
		if err != nil {
			s.registry.Abandon(ctx, b.Digest)
		}
	}()
	if err := s.registry.Put(ctx, b); err != nil {
		return added, err
	}
	if err := s.try(ctx, b.Digest); err != nil {
		return added, err
	}
	err = s.registry.Change(ctx, func(c registry.Change) error {
		current, err := c.Current(ctx, name)
		if err == nil {
			added, err = c.Add(ctx, name, b.Digest, promote || !current.Current)
		}
		return err
	})
	return added, err
}

func (s modelServer) PromoteModel(ctx context.Context, req *medrelv1.PromoteModelRequest) (*medrelv1.PromoteModelResponse, error) {
	if err := registry.CheckName(req.GetName()); err != nil {
		return nil, err
	}
	digest, err := s.registry.Resolve(ctx, req.GetModel())
	if err != nil {
		return nil, err
	}
	if err := s.try(ctx, digest); err != nil {
		return nil, err
	}
	promoted, err := s.registry.Add(ctx, req.GetName(), digest, true)
	return &medrelv1.PromoteModelResponse{Model: promoted.Proto()}, err
}

func (s modelServer) RollbackModel(ctx context.Context, req *medrelv1.RollbackModelRequest) (*medrelv1.RollbackModelResponse, error) {
	earlier, err := s.registry.RollBack(ctx, req.GetName(), func(earlier registry.Revision) error { return s.try(ctx, earlier.Digest) })
	return &medrelv1.RollbackModelResponse{Model: earlier.Proto()}, err
}

// try runs each part of a stored bundle, so that no name comes to stand for one that fails.
func (s modelServer) try(ctx context.Context, digest string) error {
	b, err := s.registry.Open(ctx, digest)
	if err != nil {
		return err
	}
	if err := b.Check(); err != nil {
		return err
	}
	relation := b.Manifest.GetTask().GetRelations()[0]
	pair := []*medrelv1.Mention{{Start: 0, End: 1, Type: relation.GetHeadType()}, {Start: 2, End: 3, Type: relation.GetTailType()}}
	for _, mentions := range [][]*medrelv1.Mention{nil, pair} {
		_, err := s.gateway.Extract(ctx, &medrelv1.ExtractRequest{Model: digest, Document: &medrelv1.Document{Text: "1 2", Mentions: mentions}})
		if code := status.Code(err); code == codes.Internal || code == codes.InvalidArgument {
			return fault.BadBundle.Errorf("model %.12s does not run: %s", digest, status.Convert(err).Message())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
