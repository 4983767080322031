package terminal

import (
	"crypto/rand"
	"io"
	"strings"

	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
)

// colourMark stands for the start of a colour's escape sequence until the text is written. It is
// random, so that no text from a cluster or a file can hold it.
var colourMark = rand.Text()

// escaping writes each invisible character as its escape sequence, so that no text can command the terminal or hide other text.
type escaping struct{ out io.Writer }

func (e escaping) Write(text []byte) (int, error) {
	if _, err := io.WriteString(e.out, strings.ReplaceAll(manifest.ShowInvisible(string(text)), colourMark, "\x1b[")); err != nil {
		return 0, err
	}
	return len(text), nil
}
