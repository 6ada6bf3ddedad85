package publish

import (
	"context"

	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/card"
)

// withCard returns built as a private bundle, with a card and with its F1 figures among the scores.
func withCard(ctx context.Context, built *bundle.Bundle, t trial, measured []*medrelv1.Measurement) (*bundle.Bundle, error) {
	manifest := proto.CloneOf(built.Manifest)
	manifest.Private = true
	scores := map[string]float64{}
	for _, m := range measured {
		scores[t.key+"/"+m.GetName()] = m.GetScore().GetF1()
	}
	proto.Merge(manifest, &medrelv1.Manifest{Scores: scores})

	text, err := card.Write(manifest, card.Trial{Documents: len(t.documents), Measured: measured})
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{bundle.CardFile: []byte(text)}
	for file := range manifest.GetChecksums() {
		if files[file], err = built.Read(ctx, file); err != nil {
			return nil, err
		}
	}
	return bundle.New(manifest, files)
}
