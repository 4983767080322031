package object

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf8"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// maxImplicitKey is how far YAML looks for the colon after a key. A longer key must follow a "?".
const maxImplicitKey = 1024

// EncodeForApply returns the body of an apply patch. The API server reads that as YAML, in which JSON
// does not always mean the same. The result is still JSON, unless it has a very long key.
func EncodeForApply(value any) []byte {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	// Six bytes for each "<" could take a ConfigMap over the limit of a request.
	encoder.SetEscapeHTML(false)
	utilruntime.Must(encoder.Encode(value))

	rest, patch, isJSON := buffer.Bytes(), make([]byte, 0, buffer.Len()), true
	for quote := bytes.IndexByte(rest, '"'); quote >= 0; quote = bytes.IndexByte(rest, '"') {
		patch = append(patch, rest[:quote]...)
		start := len(patch)
		patch, rest = appendString(patch, rest[quote:])
		if rest[0] == ':' && len(patch)-start > maxImplicitKey {
			patch, isJSON = slices.Insert(patch, start, '?', ' '), false
		}
	}
	if patch = append(patch, rest...); !isJSON {
		// The audit log takes whatever starts with a brace for JSON.
		return append([]byte("---\n"), patch...)
	}
	return patch
}

// appendString moves the JSON string at the start of text to patch, and escapes what YAML
// would refuse, or take for a line break or a byte order mark.
func appendString(patch, text []byte) (_, rest []byte) {
	patch, text = append(patch, '"'), text[1:]
	for text[0] != '"' {
		r, size := utf8.DecodeRune(text)
		switch {
		case r == '\\':
			size = 2
			patch = append(patch, text[:size]...)
		case r >= 0x7f && r <= 0x9f, r == 0x2028, r == 0x2029, r == 0xfeff, r == 0xfffe, r == 0xffff:
			patch = fmt.Appendf(patch, `\u%04x`, r)
		default:
			patch = append(patch, text[:size]...)
		}
		text = text[size:]
	}
	return append(patch, '"'), text[1:]
}
