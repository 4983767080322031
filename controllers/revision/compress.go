package revision

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"nebula.io/appservice-operator/controllers/internal/reuse"
	"nebula.io/appservice-operator/controllers/object"
)

const (
	// maxCompressed leaves room for the rest in a ConfigMap, which holds 1 MiB.
	maxCompressed = 880 << 10
	// maxExpanded keeps a hand-made ConfigMap from taking the operator's memory.
	maxExpanded = 32 << 20
)

// Each budget holds the revisions of a thousand releases at once, unless those are large.
var (
	gzipped   = reuse.New(4<<20, compress)
	gunzipped = reuse.New(8<<20, decompress)
)

// A gzip.Writer is over a megabyte.
var compressors = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// Compress returns the contents as gzipped JSON, without config hashes. It leaves the files out
// if there is no room for them. Their ConfigMap is then kept, but cannot be made again.
func (c Contents) Compress() []byte {
	c = Revision{Contents: c}.Stamped(nil).Contents
	if whole := gzipped.Of(object.Encode(c)); len(whole) <= maxCompressed || c.Files == nil {
		return whole
	}
	c.Files = nil
	return gzipped.Of(object.Encode(c))
}

func compress(text []byte) (_ []byte, size int) {
	writer, _ := compressors.Get().(*gzip.Writer)
	defer compressors.Put(writer)
	var out bytes.Buffer
	writer.Reset(&out)
	// Stored revisions end in a line break. Without it, each would be written again after an upgrade.
	_, err := writer.Write(append(text, '\n'))
	utilruntime.Must(errors.Join(err, writer.Close()))
	return out.Bytes(), out.Cap()
}

// TooLarge says why a ConfigMap could not hold the contents, or returns "".
func (c Contents) TooLarge() string {
	c.Files = nil
	switch size := len(object.Encode(c)); {
	case size < maxCompressed/2:
		return ""
	case size > maxExpanded/2:
		return fmt.Sprintf("its pod templates take %d MiB, over the limit of %d", size>>20, maxExpanded/2>>20)
	}
	if size := len(c.Compress()); size > maxCompressed {
		return fmt.Sprintf("its pod templates take %d KiB when compressed, over the limit of %d", size>>10, maxCompressed>>10)
	}
	return ""
}

// Decompress undoes Compress. It returns nil for bytes that are no revision. The result is shared: never change it.
func Decompress(compressed []byte) *Contents { return gunzipped.Of(compressed) }

func decompress(compressed []byte) (_ *Contents, size int) {
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, 0
	}
	contents, decoder := &Contents{}, json.NewDecoder(io.LimitReader(reader, maxExpanded))
	if decoder.Decode(contents) != nil || contents.Main() == nil {
		return nil, 0
	}
	for _, template := range contents.Templates {
		if template == nil || template.Spec == nil {
			return nil, 0
		}
	}
	return contents, object.DecodedSize(int(decoder.InputOffset()))
}
