// Package limits states how large a document may be. Past a limit it is refused
// whole, never cut short.
package limits

import (
	"unicode/utf8"

	"github.com/medrel/medrel/internal/fault"
)

const (
	// Characters is the most code points in a document.
	Characters = 1_000_000
	// Mentions is the most mentions in a document, given or found.
	Mentions = 50_000
	// MentionPairs is the most pairs of mentions that a document may give rise to.
	MentionPairs = 2_000_000
	// RequestBytes is the largest gRPC message that a caller may send.
	RequestBytes = 32 << 20
	// MessageBytes is the largest reply, and the largest message between services.
	MessageBytes = 512 << 20
)

// CheckText refuses a text of more than Characters.
func CheckText(text string) error {
	if len(text) <= Characters {
		return nil
	}
	if length := utf8.RuneCountInString(text); length > Characters {
		return fault.LimitExceeded.Errorf("the document has %d characters and the limit is %d: split it", length, Characters)
	}
	return nil
}

// CheckMentions refuses more than Mentions.
func CheckMentions(count int) error {
	if count > Mentions {
		return fault.LimitExceeded.Errorf("the document has %d mentions and the limit is %d: split it", count, Mentions)
	}
	return nil
}

// CheckReply refuses a reply of more than MessageBytes. One can be small in memory and
// huge when encoded, since relations share the sentences that they quote.
func CheckReply(bytes int) error {
	if bytes > MessageBytes {
		return fault.LimitExceeded.Errorf("the reply would be over the limit of %d MiB: split the input, raise the threshold, or leave out explain", MessageBytes>>20)
	}
	return nil
}
