// Package intake stands between callers and the extraction of one document. It
// reads their files, skips withdrawn notes, converts offsets and writes output
// formats, alike for single calls, streams and jobs.
package intake

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/internal/limits"
	"github.com/medrel/medrel/internal/offsets"
)

// mostDocuments is how many one file may hold. All their results are in one reply.
const mostDocuments = 1000

// Extract answers one request.
type Extract func(context.Context, *medrelv1.ExtractRequest) (*medrelv1.ExtractResponse, error)

// Wrap returns an Extract that takes any valid request. It calls extract only with
// a document in code points, and never changes a request.
func Wrap(extract Extract) Extract {
	return func(ctx context.Context, req *medrelv1.ExtractRequest) (*medrelv1.ExtractResponse, error) {
		if format := req.GetOutputFormat(); format != "" {
			if _, err := formats.NewWriter(io.Discard, format); err != nil {
				return nil, err
			}
		}
		if req.GetFile() != nil {
			return extractFile(ctx, extract, req)
		}
		doc, err := offsets.ToCodePoints(req.GetDocument(), req.GetOffsetUnit())
		if err != nil {
			return nil, err
		}
		return answer(ctx, extract, req, item{doc: doc, skipped: formats.Withdrawn(doc)})
	}
}

// item is one document of a request, or what stands in its place.
type item struct {
	doc     *medrelv1.Document
	skipped *formats.SkippedError
	failure error
}

func extractFile(ctx context.Context, extract Extract, req *medrelv1.ExtractRequest) (*medrelv1.ExtractResponse, error) {
	items, err := readFile(ctx, req.GetFile())
	if err != nil {
		return nil, err
	}
	if !req.GetFile().GetMultiple() {
		return answer(ctx, extract, req, items[0])
	}
	all, bytes := &medrelv1.ExtractResponse{}, 0
	for _, it := range items {
		result, err := answer(ctx, extract, req, it)
		if status.Code(err) == codes.InvalidArgument {
			result = Failed(it.doc.GetId(), err)
		} else if err != nil { // which the documents after it would meet too
			return nil, err
		}
		all.Results, bytes = append(all.Results, result), bytes+proto.Size(result)
		if err := limits.CheckReply(bytes); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// readFile returns at least one item. It reads all before any is extracted, so that a file past a limit costs little.
func readFile(ctx context.Context, file *medrelv1.InputFile) (items []item, err error) {
	bytes := 0
	for doc, err := range formats.ReadUpload(file) {
		it := item{doc: doc, failure: err}
		if skipped, ok := errors.AsType[*formats.SkippedError](err); ok {
			it = item{doc: skipped.Document, skipped: skipped}
		}
		items, bytes = append(items, it), bytes+proto.Size(doc)
		switch {
		case ctx.Err() != nil:
			return nil, status.FromContextError(ctx.Err()).Err()
		case len(items) > 1 && !file.GetMultiple() && items[0].failure != nil:
			return nil, items[0].failure
		case len(items) > 1 && !file.GetMultiple():
			return nil, fault.InvalidRequest.Errorf("the file holds more than one document: set file.multiple, and read the response's results")
		case len(items) > mostDocuments || bytes > limits.RequestBytes:
			return nil, fault.LimitExceeded.Errorf("the file is over the limit of %d documents or %d MiB of them: send it in parts", mostDocuments, limits.RequestBytes>>20)
		}
	}
	if len(items) == 0 {
		return nil, fault.InvalidRequest.Errorf("the file holds no documents")
	}
	return items, nil
}

func answer(ctx context.Context, extract Extract, req *medrelv1.ExtractRequest, it item) (result *medrelv1.ExtractResponse, err error) {
	switch {
	case it.failure != nil:
		return nil, it.failure
	case it.skipped != nil:
		result = it.skipped.Response()
	default:
		if result, err = extract(ctx, forDocument(req, it.doc)); err != nil {
			return nil, err
		}
		if err := limits.CheckReply(proto.Size(result)); err != nil {
			return nil, err
		}
		result.Source, result.Notices = it.doc.GetSource(), slices.Concat(it.doc.GetNotices(), result.GetNotices())
		if it.doc.GetTextDerived() || req.GetFile() != nil {
			result.Text = new(it.doc.GetText())
		}
	}
	if req.GetOutputFormat() != "" {
		if err := addOutput(it.doc, result, req.GetOutputFormat()); err != nil {
			return nil, err
		}
	}
	return offsets.FromCodePoints(result, it.doc.GetText(), req.GetOffsetUnit()), nil
}

// forDocument returns a request with the settings of req, whatever fields those are, and only doc to read.
func forDocument(req *medrelv1.ExtractRequest, doc *medrelv1.Document) *medrelv1.ExtractRequest {
	own := &medrelv1.ExtractRequest{}
	for field, value := range req.ProtoReflect().Range {
		own.ProtoReflect().Set(field, value)
	}
	own.Document, own.File, own.OffsetUnit, own.OutputFormat = doc, nil, medrelv1.OffsetUnit_OFFSET_UNIT_UNSPECIFIED, ""
	return own
}

func addOutput(doc *medrelv1.Document, result *medrelv1.ExtractResponse, format string) error {
	var output strings.Builder
	w, err := formats.NewWriter(&output, format)
	if err != nil {
		return err
	}
	if err := w.Write(doc, result); err != nil {
		return err
	}
	if err := w.Close(); err != nil {
		return err
	}
	if result.Output = new(output.String()); w.Omitted() != "" {
		result.Notices = append(result.Notices, w.Omitted())
	}
	return nil
}

// Failed returns the result that stands, among several, for a document that failed with err.
func Failed(documentID string, err error) *medrelv1.ExtractResponse {
	s := status.Convert(err)
	failure := &medrelv1.Failure{Code: int32(s.Code()), Reason: string(fault.ReasonOf(err)), Message: s.Message()}
	return &medrelv1.ExtractResponse{DocumentId: documentID, Failure: failure}
}

// Refused is Failed for a whole request.
func Refused(req *medrelv1.ExtractRequest, err error) *medrelv1.ExtractResponse {
	return Failed(cmp.Or(req.GetDocument().GetId(), req.GetFile().GetName()), err)
}
