package formats

import (
	"io"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/limits"
)

func isProse(head []byte) bool { return unreadKind(head) == "" }

// readPlainText reads a file as one document.
func readPlainText(src *source) (*medrelv1.Document, error) {
	content, err := io.ReadAll(io.LimitReader(src, textBytes+1))
	switch text := string(content); {
	case err != nil:
		return nil, fileError(src.name, err)
	case len(text) > textBytes || limits.CheckText(text) != nil:
		return nil, src.refuse(fault.LimitExceeded, 0, "", textTooLong)
	case !src.fits(text):
		return nil, src.refuse(fault.InvalidRequest, src.firstMisfitLine(text), "", misfitBytes)
	default:
		return &medrelv1.Document{Text: text}, nil
	}
}
