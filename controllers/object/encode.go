package object

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"nebula.io/appservice-operator/controllers/internal/reuse"
)

// Digest hashes a map's keys and values. Digests end up in pod templates, where a change
// restarts pods. So the hashed bytes must never change, and they depend neither on map
// order nor on an encoder.
func Digest[V string | []byte](data map[string]V) []byte {
	hash := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(data)) {
		_, _ = fmt.Fprintf(hash, "%d:%s%d:%s", len(key), key, len(data[key]), data[key])
	}
	return hash.Sum(nil)
}

// ShortHash returns a hash of ten hex digits, short enough for the suffix of a name.
func ShortHash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:5])
}

// Hash is the ShortHash of a value's JSON with its keys sorted, so that the order of fields in Go's types plays no part.
func Hash(value any) string { return hashes.Of(Encode(value)) }

var hashes = reuse.New(2<<20, func(encoded []byte) (string, int) {
	return ShortHash(Encode(Convert[any](json.RawMessage(encoded)))), 0
})

// DecodedSize returns about how many bytes an API type takes in memory, given the length of its JSON.
func DecodedSize(length int) int { return 4 * length }

// Convert copies the fields that two API types have by the same JSON name, such as
// a piece of the spec and its apply configuration. What is unset stays unset.
func Convert[T any](value any) *T {
	converted := new(T)
	utilruntime.Must(json.Unmarshal(Encode(value), converted))
	return converted
}

// Encode returns the JSON of an API type. It panics on an error, which such types never
// cause.
func Encode(value any) []byte {
	encoded, err := json.Marshal(value)
	utilruntime.Must(err)
	return encoded
}
