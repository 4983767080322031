package object

import (
	"bytes"
	"crypto/sha256"
	"testing"
)

func TestDigestHashesFixedBytes(t *testing.T) {
	for want, data := range map[string]map[string]string{
		"":              nil,
		"1:a1:x1:b2:yz": {"b": "yz", "a": "x"},
		"2:ab0:":        {"ab": ""},
		"1:a1:b":        {"a": "b"},
	} {
		if sum := sha256.Sum256([]byte(want)); !bytes.Equal(Digest(data), sum[:]) {
			t.Errorf("Digest(%v) is not the SHA-256 of %q", data, want)
		}
	}
}
