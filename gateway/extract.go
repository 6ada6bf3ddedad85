package gateway

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/intake"
	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/internal/limits"
	"github.com/medrel/medrel/internal/rpc"
)

// Extract answers a request for a document or a file.
func (g *Gateway) Extract(ctx context.Context, req *medrelv1.ExtractRequest) (*medrelv1.ExtractResponse, error) {
	return g.With(nil)(ctx, req)
}

// With returns an Extract that looks up the model and the knowledge that each request names.
// Given a model, it uses that and needs no database: a request's snapshot is then a whole digest, or empty for none.
func (g *Gateway) With(model *medrelv1.Model) intake.Extract {
	single := intake.Wrap(func(ctx context.Context, one *medrelv1.ExtractRequest) (*medrelv1.ExtractResponse, error) {
		return g.extractDocument(ctx, model, one)
	})
	// Each of a file's documents is audited, and counts against the caller's rate.
	several := intake.Wrap(func(ctx context.Context, one *medrelv1.ExtractRequest) (response *medrelv1.ExtractResponse, err error) {
		err = rpc.Document(ctx, func(ctx context.Context) (err error) {
			response, err = g.extractDocument(ctx, model, one)
			return err
		})
		return response, err
	})
	return func(ctx context.Context, req *medrelv1.ExtractRequest) (*medrelv1.ExtractResponse, error) {
		if req.GetFile().GetMultiple() {
			return several(ctx, req)
		}
		return single(ctx, req)
	}
}

// extractDocument takes one document through the services, all on one version of its model and its knowledge.
func (g *Gateway) extractDocument(ctx context.Context, model *medrelv1.Model, req *medrelv1.ExtractRequest) (*medrelv1.ExtractResponse, error) {
	doc := req.GetDocument()
	if id := doc.GetId(); id != "" {
		// An id should not identify a patient, but may.
		rpc.Note(ctx, "document", fmt.Sprintf("%.8x", sha256.Sum256([]byte(id))))
	}
	find, err := findsMentions(req)
	if err != nil {
		return nil, err
	}
	pinned := knowledge.LeavingOut(req.GetKnowledge(), []*medrelv1.Document{doc})
	if model == nil {
		if model, err = g.Model(ctx, req.GetModel()); err != nil {
			return nil, err
		}
		if pinned.Snapshot, err = g.Knowledge(ctx, pinned.GetSnapshot()); err != nil {
			return nil, err
		}
	}
	rpc.Note(ctx, "model_version", model.GetVersion())
	response, err := g.extract(ctx, model, pinned, req, find)
	if fault.ReasonOf(err) == fault.UnknownModel {
		return nil, fmt.Errorf("a service lacks model %.12s, which the gateway has: give them all one registry", model.GetVersion())
	}
	return response, err
}

func (g *Gateway) extract(
	ctx context.Context, model *medrelv1.Model, pinned *medrelv1.KnowledgeChoice, req *medrelv1.ExtractRequest, find bool,
) (*medrelv1.ExtractResponse, error) {
	doc, version := req.GetDocument(), model.GetVersion()
	tokens, err := g.tokenizer.Tokenize(ctx, &medrelv1.TokenizeRequest{ModelVersion: version, Text: doc.GetText(), TitleEnd: doc.GetTitleEnd()})
	if err != nil {
		return nil, err
	}
	var (
		paired *medrelv1.GenerateResponse
		scores []*medrelv1.CandidateScore
	)
	// The encoder's states die with their replica, so the document starts again on another.
	err = rpc.Failover(ctx, func(ctx context.Context) (err error) {
		paired, scores, err = g.infer(ctx, version, pinned, req, tokens, find)
		return err
	})
	if err != nil {
		return nil, err
	}
	response := respond(req, model, tokens.GetSentences(), paired, scores)
	if response.KnowledgeVersion = paired.GetKnowledgeVersion(); response.GetKnowledgeVersion() != "" {
		rpc.Note(ctx, "knowledge_version", response.GetKnowledgeVersion())
	}
	return response, nil
}

func findsMentions(req *medrelv1.ExtractRequest) (bool, error) {
	doc := req.GetDocument()
	switch given := len(doc.GetMentions()); {
	case req.GetEntities() == medrelv1.EntitySource_ENTITY_SOURCE_FIND:
		return true, nil
	case req.GetEntities() == medrelv1.EntitySource_ENTITY_SOURCE_GIVEN && given == 0 && doc.GetText() != "":
		return false, fault.InvalidMention.Errorf("entities are to be given, but the document has no mentions: add them, or let the model find them")
	default:
		return given == 0, limits.CheckMentions(given)
	}
}

// infer returns a document's candidates and their scores.
func (g *Gateway) infer(
	ctx context.Context, version string, pinned *medrelv1.KnowledgeChoice, req *medrelv1.ExtractRequest, tokens *medrelv1.TokenizeResponse, find bool,
) (paired *medrelv1.GenerateResponse, scores []*medrelv1.CandidateScore, err error) {
	doc := req.GetDocument()
	generate := func(mentions []*medrelv1.Mention) (*medrelv1.GenerateResponse, error) {
		return g.candidates.Generate(ctx, &medrelv1.GenerateRequest{
			ModelVersion: version, Knowledge: pinned, Sentences: tokens.GetSentences(), PieceStarts: tokens.GetPieces().GetStarts(), Link: find,
			PieceIds:   tokens.GetPieces().GetIds(),
			GivenPairs: req.GetPairs() == medrelv1.PairSource_PAIR_SOURCE_GIVEN,
			Document:   &medrelv1.Document{Text: doc.GetText(), TitleEnd: doc.GetTitleEnd(), Mentions: mentions, Links: doc.GetLinks()},
		})
	}
	// Given mentions are paired first, so that bad ones, or no pairs, cost no encoder pass.
	if !find {
		if paired, err = generate(doc.GetMentions()); err != nil || len(paired.GetCandidates()) == 0 {
			return paired, nil, err
		}
	}

	streamCtx, release := context.WithCancel(ctx)
	defer release()
	stream, err := g.inference.Infer(streamCtx)
	if err != nil {
		return nil, nil, err
	}
	encode := &medrelv1.EncodeStep{ModelVersion: version, Pieces: tokens.GetPieces(), FindMentions: find}
	reply, err := step(stream, &medrelv1.InferRequest{Step: &medrelv1.InferRequest_Encode{Encode: encode}})
	if err != nil {
		return nil, nil, err
	}
	if find {
		if paired, err = generate(reply.GetEncoded().GetMentions()); err != nil {
			return nil, nil, err
		}
	}
	relate := &medrelv1.RelateStep{Sentences: tokens.GetSentences(), Mentions: paired.GetMentions(), Candidates: paired.GetCandidates()}
	if reply, err = step(stream, &medrelv1.InferRequest{Step: &medrelv1.InferRequest_Relate{Relate: relate}}); err != nil {
		return nil, nil, err
	}
	// The stream is read to its end, so that it counts as a success and not as cancelled.
	if stream.CloseSend() == nil {
		_, _ = stream.Recv()
	}
	return paired, reply.GetRelated().GetScores(), nil
}

func step(stream medrelv1.InferenceService_InferClient, request *medrelv1.InferRequest) (*medrelv1.InferResponse, error) {
	// When the server has ended the stream, only Recv says why.
	if err := stream.Send(request); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return stream.Recv()
}
