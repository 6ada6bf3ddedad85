package gateway

import (
	"cmp"
	"context"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/card"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/database"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/registry"
	"github.com/medrel/medrel/internal/rpc"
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
	rpc.Note(ctx, "model_version", found.Digest)
	b, err := s.registry.Open(ctx, found.Digest)
	return found, b, err
}

func (s modelServer) GetModel(ctx context.Context, req *medrelv1.GetModelRequest) (*medrelv1.GetModelResponse, error) {
	found, b, err := s.open(ctx, cmp.Or(req.GetModel(), DefaultModel))
	if err != nil {
		return nil, err
	}
	model := found.Proto()
	model.Manifest = proto.CloneOf(b.Manifest)
	model.Manifest.CorpusArticles = nil // They may be the ids of notes.
	var stored []byte
	if slices.Contains(b.Files(), bundle.CardFile) {
		if stored, err = b.Read(ctx, bundle.CardFile); err != nil {
			return nil, err
		}
	}
	text, err := card.Of(b.Manifest, stored)
	return &medrelv1.GetModelResponse{Model: model, Card: text, Status: s.status(ctx, b.Digest)}, err
}

// status is nil if the inference service is down, since models are managed without it.
func (s modelServer) status(ctx context.Context, digest string) *medrelv1.ModelStatus {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	reply, _ := s.gateway.inference.GetModelStatus(ctx, &medrelv1.GetModelStatusRequest{ModelVersion: digest})
	return reply.GetStatus()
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
		return fault.RoleMissing.Errorf("model %.12s is private, as it holds words of its training text: to export it needs the role admin", b.Digest)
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
	return stream.SendAndClose(&medrelv1.ImportModelResponse{Model: changed(stream.Context(), added)})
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
	if err := s.try(ctx, b); err != nil {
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
	if err := s.tryStored(ctx, digest); err != nil {
		return nil, err
	}
	promoted, err := s.registry.Add(ctx, req.GetName(), digest, true)
	if err != nil {
		return nil, err
	}
	return &medrelv1.PromoteModelResponse{Model: changed(ctx, promoted)}, nil
}

func (s modelServer) RollbackModel(ctx context.Context, req *medrelv1.RollbackModelRequest) (*medrelv1.RollbackModelResponse, error) {
	earlier, err := s.registry.RollBack(ctx, req.GetName(), func(earlier registry.Revision) error { return s.tryStored(ctx, earlier.Digest) })
	if err != nil {
		return nil, err
	}
	return &medrelv1.RollbackModelResponse{Model: changed(ctx, earlier)}, nil
}

// changed puts a revision in the audit record, and returns it for the reply.
func changed(ctx context.Context, revision registry.Revision) *medrelv1.Model {
	rpc.Note(ctx, "revision", revision.String())
	return revision.Proto()
}

// tryStored also reads all of a bundle: a trial uses what is loaded already, and only this machine's graphs.
func (s modelServer) tryStored(ctx context.Context, digest string) error {
	b, err := s.registry.Open(ctx, digest)
	if err != nil {
		return err
	}
	if err := b.Check(); err != nil {
		return err
	}
	if err := b.Verify(ctx); err != nil {
		return err
	}
	return s.try(ctx, b)
}

// try runs each part of a bundle, so that no name comes to stand for one that fails.
func (s modelServer) try(ctx context.Context, b *bundle.Bundle) error {
	for _, request := range trials(b.Manifest) {
		request.Model = b.Digest
		_, err := s.gateway.Extract(ctx, request)
		if code := status.Code(err); code == codes.Internal || code == codes.InvalidArgument {
			return fault.BadBundle.Errorf("model %.12s does not run: %s", b.Digest, status.Convert(err).Message())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// trials returns requests that between them use all of a model.
func trials(manifest *medrelv1.Manifest) []*medrelv1.ExtractRequest {
	const text = "1 2"
	task := manifest.GetTask()
	relation, anyType := task.GetRelations()[0], task.GetEntityTypes()[0]
	given := &medrelv1.ExtractRequest{Document: &medrelv1.Document{Text: text, Mentions: []*medrelv1.Mention{
		{Id: "head", Start: 0, End: 1, Type: cmp.Or(relation.GetHeadType(), anyType)},
		{Id: "tail", Start: 2, End: 3, Type: cmp.Or(relation.GetTailType(), anyType)},
	}}}
	if task.GetRelatesMentions() {
		given.Pairs = medrelv1.PairSource_PAIR_SOURCE_GIVEN
		given.Document.Links = []*medrelv1.Link{{Type: relation.GetLabel(), FromId: "head", ToId: "tail"}}
	}
	if !client.FindsMentions(manifest) {
		return []*medrelv1.ExtractRequest{given}
	}
	return []*medrelv1.ExtractRequest{given, {Document: &medrelv1.Document{Text: text}}}
}
