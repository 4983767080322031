package reuse

import (
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAResultIsComputedAgainOnlyOnceItHasMadeRoom(t *testing.T) {
	large := strings.Repeat("x", 3*overhead)
	for name, test := range map[string]struct{ inputs, computed []string }{
		"the same input":              {[]string{"a", "a", "a"}, []string{"a"}},
		"as many as fit":              {[]string{"a", "b", "a", "b"}, []string{"a", "b"}},
		"the least recent makes room": {[]string{"a", "b", "a", "c", "a", "b"}, []string{"a", "b", "c", "b"}},
		"one over the whole budget":   {[]string{"a", large, large, "a"}, []string{"a", large, large}},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			var computed []string
			upper := New(2*(overhead+1), func(input []byte) (string, int) {
				computed = append(computed, string(input))
				return strings.ToUpper(string(input)), len(input)
			})
			for _, input := range test.inputs {
				g.Expect(upper.Of([]byte(input))).To(Equal(strings.ToUpper(input)))
			}
			g.Expect(computed).To(Equal(test.computed))
		})
	}
}

func TestCallersWithTheSameInputAtOnceTakeItsRoomOnce(t *testing.T) {
	const callers, budget = 3, 10 * overhead
	var computing, done sync.WaitGroup
	computing.Add(callers)
	length := New(budget, func(input []byte) (int, int) {
		computing.Done()
		computing.Wait()
		return len(input), 0
	})
	for range callers {
		done.Go(func() { length.Of([]byte("a")) })
	}
	done.Wait()
	NewWithT(t).Expect(length.room).To(Equal(budget - overhead))
}
