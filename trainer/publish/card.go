package publish

import (
	"bytes"
	"context"
	_ "embed"
	"strings"
	"text/template"

	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/trainer/recipe"
)

//go:embed card.md.tmpl
var cardText string

var markup = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", `\<`, "|", `\|`, "&", `\&`)

// A card holds no time and no comparison, so that the same training gives the same bundle.
var card = template.Must(template.New("card").Funcs(template.FuncMap{
	"text": func(s string) string { return markup.Replace(formats.OneLine(s)) },
	"indent": func(s string) string {
		return "    " + strings.NewReplacer("\r\n", "\n    ", "\r", "\n    ", "\n", "\n    ").Replace(strings.TrimSpace(s))
	},
}).Parse(cardText))

// withCard returns built as a private bundle, with a card and with its F1 figures among the scores.
func withCard(ctx context.Context, built *bundle.Bundle, r *recipe.Recipe, t trial, measured []*medrelv1.Measurement) (*bundle.Bundle, error) {
	manifest := proto.CloneOf(built.Manifest)
	manifest.Private = true
	scores := map[string]float64{}
	for _, m := range measured {
		scores[t.key+"/"+m.GetName()] = m.GetScore().GetF1()
	}
	proto.Merge(manifest, &medrelv1.Manifest{Scores: scores})

	var text bytes.Buffer
	if err := card.Execute(&text, map[string]any{
		"Name": r.Name, "Manifest": manifest, "Measured": measured, "HeldOut": r.Publish.HeldOut, "Documents": len(t.documents),
	}); err != nil {
		return nil, err
	}
	files := map[string][]byte{bundle.CardFile: text.Bytes()}
	for file := range manifest.GetChecksums() {
		var err error
		if files[file], err = built.Read(ctx, file); err != nil {
			return nil, err
		}
	}
	return bundle.New(manifest, files)
}
