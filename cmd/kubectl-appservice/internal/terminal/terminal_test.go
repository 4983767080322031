package terminal

import (
	"bufio"
	"fmt"
	"os"
	"testing"

	"github.com/creack/pty"
	. "github.com/onsi/gomega"
	"k8s.io/cli-runtime/pkg/genericiooptions"
)

func TestOnlyOurOwnColoursReachATerminal(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("TERM", "xterm")
	t.Setenv("NO_COLOR", "")
	g.Expect(os.Unsetenv("NO_COLOR")).To(Succeed())
	screen, tty, err := pty.Open()
	g.Expect(err).NotTo(HaveOccurred())
	defer screen.Close()
	defer tty.Close()
	terminal, shown := New(genericiooptions.IOStreams{Out: tty, ErrOut: tty}), bufio.NewReader(screen)

	_, _ = fmt.Fprintln(terminal.Out, terminal.Colourize(Red, "a\x1b[8m\u202e\r\x9b"))
	g.Expect(shown.ReadString('\n')).To(Equal("\x1b[31m" + `a\x1b[8m\u202e\r` + "\ufffd\x1b[0m\r\n"))
	terminal.Remark("%s", "é\u009b")
	g.Expect(shown.ReadString('\n')).To(Equal(`é\u009b` + "\r\n"))
}
