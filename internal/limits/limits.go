// Package limits states how large a document may be. Past a limit it is refused
// whole, never cut short.
package limits

const (
	// Characters is the most code points in a document.
	Characters = 1_000_000
	// Mentions is the most mentions in a document, given or found.
	Mentions = 50_000
	// MentionPairs is the most pairs of mentions that a document may give rise to.
	MentionPairs = 2_000_000
	// MessageBytes is the largest gRPC message, between services too.
	MessageBytes = 512 << 20
)
