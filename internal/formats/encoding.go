package formats

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/medrel/medrel/internal/fault"
)

func encodingNamed(name string) (encoding.Encoding, error) {
	// WHATWG takes ASCII for windows-1252, which any bytes fit.
	if lower := strings.ToLower(name); lower == "" || lower == "ascii" || lower == "us-ascii" {
		return encoding.Nop, nil
	}
	named, err := htmlindex.Get(name)
	if err != nil {
		return nil, fault.InvalidRequest.Errorf("unknown encoding %.40q; use a name such as utf-8, utf-16le, windows-1252 or gb18030", name)
	}
	if named == unicode.UTF8 {
		return encoding.Nop, nil
	}
	return named, nil
}

var declaration = regexp.MustCompile(`(?is)^\s*<(?:\?xml[^>]*encoding|.*?<meta[^>]*charset)\s*=\s*["']?([\w:.-]+)`)

// declaredEncoding returns the encoding that XML or HTML names, or "". UTF-16
// does not count: a declaration that can be read here is not in it.
func declaredEncoding(start string) string {
	found := declaration.FindStringSubmatch(start)
	if found == nil || strings.HasPrefix(strings.ToLower(found[1]), "utf-16") {
		return ""
	}
	return found[1]
}

// decoderFor returns the decoder of bytes that begin with start, where a byte-order
// mark wins over the named encoding, and whether they are other than UTF-8.
func decoderFor(start string, named encoding.Encoding) (decoder transform.Transformer, converts bool) {
	utf16 := strings.HasPrefix(start, "\xff\xfe") || strings.HasPrefix(start, "\xfe\xff")
	return unicode.BOMOverride(named.NewDecoder()), utf16 || named != encoding.Nop && !strings.HasPrefix(start, "\ufeff")
}

// fits relies on a decoder marking bad bytes with U+FFFD.
func fits(text string, converted bool) bool {
	return utf8.ValidString(text) && (!converted || !strings.Contains(text, "\ufffd"))
}

// decodeText decodes a part of a file that has an encoding of its own.
func decodeText(content []byte, name string) (string, error) {
	named, err := encodingNamed(name)
	if err != nil {
		return "", err
	}
	decoder, converts := decoderFor(string(content[:min(3, len(content))]), named)
	decoded, _, err := transform.Bytes(decoder, content)
	if text := string(decoded); err == nil && fits(text, converts) {
		return text, nil
	}
	return "", fault.InvalidRequest.Errorf(misfitBytes)
}
