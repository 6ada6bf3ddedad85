package fhir

import (
	"net/url"
	"regexp"
	"strings"
)

// Identifier is FHIR's data type of that name, as far as medrel uses it.
type Identifier struct {
	System   string     `json:"system,omitempty"`
	Value    string     `json:"value,omitempty"`
	Assigner *Reference `json:"assigner,omitempty"`
}

// Token writes an identifier as a Source has it.
func (i Identifier) Token() string {
	if i.Value == "" {
		return ""
	}
	return i.System + "|" + i.Value
}

// Reference is FHIR's data type of that name.
type Reference struct {
	Reference  string     `json:"reference,omitempty"`
	Type       string     `json:"type,omitempty"`
	Identifier Identifier `json:"identifier,omitzero"`
	Display    string     `json:"display,omitempty"`
}

var (
	literal  = regexp.MustCompile(`^((?:https?://[^\s|?#]+/)?([A-Z][A-Za-z]+)/[A-Za-z0-9.-]{1,64})(?:/_history/[^/]+)?$`)
	absolute = regexp.MustCompile(`^(https?://[^\s|]+|urn:[a-z0-9-]+:[^\s|]+)$`)
	plainID  = regexp.MustCompile(`^[A-Za-z0-9.-]{1,64}$`)
)

// Token writes a reference as a Source has it. It is empty if the reference is to
// another kind of resource, or means nothing outside the resource that holds it.
func (r Reference) Token(kind string) string {
	if r.Type != "" && r.Type != kind {
		return ""
	}
	if found := literal.FindStringSubmatch(r.Reference); found != nil {
		if found[2] != kind {
			return ""
		}
		return found[1]
	}
	if query, ok := strings.CutPrefix(r.Reference, kind+"?identifier="); ok {
		if token, err := url.PathUnescape(query); err == nil {
			return token
		}
	}
	if id, ok := strings.CutPrefix(r.Reference, kind+"/"); ok { // an id that FHIR's own rules forbid
		return id
	}
	if token := r.Identifier.Token(); token != "" || !absolute.MatchString(r.Reference) {
		return token
	}
	return "urn:ietf:rfc:3986|" + r.Reference
}

// referenceTo is the reverse of Token. A bare value is an identifier, never a
// resource's id, so that a record number cannot point at another patient.
func referenceTo(kind, token string) *Reference {
	if token = strings.TrimSpace(token); token == "" {
		return nil
	}
	if found := literal.FindStringSubmatch(token); found != nil && (kind == "" || found[2] == kind) {
		return &Reference{Reference: found[1]}
	}
	system, value, qualified := strings.Cut(token, "|")
	if !qualified || clean(value) == "" {
		system, value = "", token
	}
	id := Identifier{Value: clean(value)}
	if absolute.MatchString(system) {
		id.System = system
	} else if clean(system) != "" {
		id.Assigner = &Reference{Display: clean(system)}
	}
	return &Reference{Type: kind, Identifier: id}
}

// clean makes a FHIR string, which has no control characters and no space at its ends.
func clean(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r < ' ' {
			return ' '
		}
		return r
	}, text))
}
