package formats

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strconv"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
)

// biocPart is a document, a passage or a sentence, from either XML or JSON.
type biocPart struct {
	ID          scalar           `json:"id"`
	Infons      infons           `json:"infons"`
	Offset      int32            `json:"offset"`
	Text        string           `json:"text"`
	Passages    []biocPart       `json:"passages"`
	Sentences   []biocPart       `json:"sentences"`
	Annotations []biocAnnotation `json:"annotations"`
	Relations   []biocRelation   `json:"relations"`
}

type biocAnnotation struct {
	ID        scalar         `json:"id"`
	Infons    infons         `json:"infons"`
	Text      string         `json:"text"`
	Locations []biocLocation `json:"locations"`
}

type biocLocation struct {
	Offset int32 `json:"offset"`
	Length int32 `json:"length"`
}

type biocRelation struct {
	ID     scalar     `json:"id"`
	Infons infons     `json:"infons"`
	Nodes  []biocNode `json:"nodes"`
}

type biocNode struct {
	RefID scalar `json:"refid"`
	Role  string `json:"role"`
}

type infons map[string]scalar

// take removes the keys, and returns the first value that any of them had.
func (i infons) take(keys ...string) (value string) {
	for _, key := range keys {
		if value == "" {
			value = strings.TrimSpace(string(i[key]))
		}
		delete(i, key)
	}
	return value
}

// rest returns what has not been taken, as attributes.
func (i infons) rest() (attributes map[string]string) {
	for key, value := range i {
		setAttribute(&attributes, strings.TrimPrefix(key, attributePrefix), string(value))
	}
	return attributes
}

// scalar is a JSON value as text. Of an object it is the "identifier", which is
// how PubTator 3 states the end of a relation.
type scalar string

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (s *scalar) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == '{' {
		var object struct {
			Identifier jsontext.Value `json:"identifier"`
		}
		err := json.UnmarshalDecode(decoder, &object)
		*s = scalar(jsonText(object.Identifier))
		return err
	}
	value, err := decoder.ReadValue()
	*s = scalar(jsonText(value))
	return err
}

func readBioC(src *source) documents {
	if head, err := src.head(); err == nil && jsonStart.Match(head) {
		return readJSON(src)
	}
	return xmlDocuments(src, func(e *element) (*medrelv1.Document, error) {
		var p biocParser
		part := p.part(e)
		if p.badNumber {
			return &medrelv1.Document{Id: string(part.ID)}, fault.InvalidMention.Errorf("an offset or a length is not a whole number")
		}
		return biocDocument(&part, src.opts)
	}, "document")
}

type biocParser struct{ badNumber bool }

func (p *biocParser) number(written string) int32 {
	n, err := strconv.ParseInt(strings.TrimSpace(written), 10, 32)
	p.badNumber = p.badNumber || err != nil
	return int32(n)
}

func (p *biocParser) part(e *element) biocPart {
	part := biocPart{Infons: infonsOf(e)}
	for _, child := range e.children {
		switch child.name {
		case "id":
			part.ID = scalar(strings.TrimSpace(child.text()))
		case "offset":
			part.Offset = p.number(child.text())
		case "text":
			part.Text = child.text()
		case "passage":
			part.Passages = append(part.Passages, p.part(child))
		case "sentence":
			part.Sentences = append(part.Sentences, p.part(child))
		case "annotation":
			a := biocAnnotation{ID: scalar(child.attribute("id")), Infons: infonsOf(child), Text: child.first("text").text()}
			for at := range child.all("location") {
				a.Locations = append(a.Locations, biocLocation{p.number(at.attribute("offset")), p.number(at.attribute("length"))})
			}
			part.Annotations = append(part.Annotations, a)
		case "relation":
			r := biocRelation{ID: scalar(child.attribute("id")), Infons: infonsOf(child)}
			for node := range child.all("node") {
				r.Nodes = append(r.Nodes, biocNode{scalar(node.attribute("refid")), node.attribute("role")})
			}
			part.Relations = append(part.Relations, r)
		}
	}
	return part
}

func infonsOf(e *element) infons {
	all := infons{}
	for infon := range e.all("infon") {
		all[infon.attribute("key")] = scalar(infon.text())
	}
	return all
}
