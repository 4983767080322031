package object

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
)

// Digest hashes keys and values. Digests end up in pod templates, so the bytes
// hashed depend on no map order and no encoder, and must never change.
func Digest[V string | []byte](data map[string]V) []byte {
	hash := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(data)) {
		_, _ = fmt.Fprintf(hash, "%d:%s%d:%s", len(key), key, len(data[key]), data[key])
	}
	return hash.Sum(nil)
}

// ShortHash is ten characters, as in the names of ReplicaSets.
func ShortHash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:5])
}
