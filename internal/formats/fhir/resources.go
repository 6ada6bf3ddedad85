package fhir

// The parts of R4's resources that medrel writes.

type bundle struct {
	ResourceType string  `json:"resourceType"`
	Type         string  `json:"type"`
	Entry        []entry `json:"entry"`
}

type entry struct {
	FullURL  string  `json:"fullUrl,omitempty"`
	Resource any     `json:"resource,omitzero"`
	Request  request `json:"request"`
}

type request struct {
	Method string `json:"method"`
	URL    string `json:"url"`
}

type meta struct {
	Tag []coding `json:"tag"`
}

type coding struct {
	System  string `json:"system"`
	Code    string `json:"code"`
	Display string `json:"display,omitempty"`
}

type concept struct {
	Coding []coding `json:"coding,omitempty"`
	Text   string   `json:"text,omitempty"`
}

type extension struct {
	URL       string      `json:"url"`
	Extension []extension `json:"extension,omitempty"`
	Integer   *int32      `json:"valueInteger,omitzero"`
	Decimal   *float32    `json:"valueDecimal,omitzero"`
	String    string      `json:"valueString,omitempty"`
}

type substance struct {
	ResourceType string  `json:"resourceType"`
	ID           string  `json:"id"`
	Code         concept `json:"code"`
}

type adverseEvent struct {
	ResourceType  string          `json:"resourceType"`
	ID            string          `json:"id"`
	Meta          meta            `json:"meta"`
	Contained     []substance     `json:"contained"`
	Extension     []extension     `json:"extension"`
	Actuality     string          `json:"actuality"`
	Event         concept         `json:"event"`
	Subject       *Reference      `json:"subject"`
	Encounter     *Reference      `json:"encounter,omitzero"`
	RecordedDate  string          `json:"recordedDate,omitempty"`
	SuspectEntity []suspectEntity `json:"suspectEntity"`
}

type suspectEntity struct {
	Instance  Reference   `json:"instance"`
	Causality []causality `json:"causality"`
}

type causality struct {
	Assessment concept `json:"assessment"`
}

type provenance struct {
	ResourceType string      `json:"resourceType"`
	ID           string      `json:"id"`
	Meta         meta        `json:"meta"`
	Target       []Reference `json:"target"`
	Recorded     string      `json:"recorded"`
	Agent        []agent     `json:"agent"`
	Entity       []origin    `json:"entity"`
}

type agent struct {
	Type concept   `json:"type"`
	Who  Reference `json:"who"`
}

type origin struct {
	Role string     `json:"role"`
	What *Reference `json:"what"`
}
