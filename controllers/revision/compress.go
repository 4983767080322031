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

	"nebula.io/appservice-operator/controllers/object"
)

const (
	// maxCompressed leaves room for the rest in a ConfigMap, which holds 1 MiB.
	maxCompressed = 880 << 10
	// maxExpanded keeps a hand-made ConfigMap from taking the operator's memory.
	maxExpanded = 32 << 20
)

// A gzip.Writer is over a megabyte, and every pass of a recorded app needs one.
var compressors = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// Compress returns the contents as gzipped JSON, without config hashes. It leaves the files out
// if there is no room for them. Their ConfigMap is then kept, but cannot be made again.
func (c Contents) Compress() []byte {
	c = Revision{Contents: c}.Stamped(nil).Contents
	writer, _ := compressors.Get().(*gzip.Writer)
	defer compressors.Put(writer)
	for {
		var out bytes.Buffer
		writer.Reset(&out)
		utilruntime.Must(errors.Join(json.NewEncoder(writer).Encode(c), writer.Close()))
		if out.Len() <= maxCompressed || c.Files == nil {
			return out.Bytes()
		}
		c.Files = nil
	}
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

// Decompress undoes Compress. It returns nil for bytes that are no revision.
func Decompress(compressed []byte) *Contents {
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	contents := &Contents{}
	if err != nil || json.NewDecoder(io.LimitReader(reader, maxExpanded)).Decode(contents) != nil || contents.Main() == nil {
		return nil
	}
	for _, template := range contents.Templates {
		if template == nil || template.Spec == nil {
			return nil
		}
	}
	return contents
}
