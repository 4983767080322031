package kit

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"nebula.io/appservice-operator/controllers/outbox"
)

// Credential is in the URL of each of the Destinations, and must show nowhere else.
const Credential = "s3cr3t-of-the-hook"

// Destinations returns a file in which a Receiver's URL is the destination team, and the destination hung never answers.
func Destinations(url string) string {
	return fmt.Sprintf("destinations: [{name: team, format: CloudEvents, url: '%[1]s/%[2]s'}, {name: hung, format: Slack, url: '%[1]s/hung/%[2]s'}]", url, Credential)
}

// Notification is a CloudEvent of the operator's.
type Notification struct {
	ID, Type string
	Data     struct {
		Namespace, App string
		outbox.Details
	}
}

// Receiver takes notifications, once a test serves it.
type Receiver struct {
	mu    sync.Mutex
	taken []Notification
	down  bool
}

func (r *Receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var n Notification
	err := json.NewDecoder(request.Body).Decode(&n)
	if strings.HasPrefix(request.URL.Path, "/hung/") {
		<-request.Context().Done()
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil || r.down {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	n.Type = strings.TrimPrefix(n.Type, "io.nebula.appservice.")
	r.taken = append(r.taken, n)
}

// SetDown has it answer 503, or take messages again.
func (r *Receiver) SetDown(down bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.down = down
}

// In returns what it has taken about a test's apps, of the given types or else of all.
func (r *Receiver) In(s *Space, types ...outbox.Type) []Notification {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.taken), func(n Notification) bool {
		return n.Data.Namespace != s.Name || len(types) > 0 && !slices.Contains(types, outbox.Type(n.Type))
	})
}

// AwaitEmptyOutbox waits until an app has nothing left to deliver, so that no further message of it can come.
func (s *Space) AwaitEmptyOutbox(app string) {
	s.T.Helper()
	Until(s, app+".notifications", func(g gomega.Gomega, stored *corev1.ConfigMap) {
		g.Expect(outbox.Read(stored).Pending).To(gomega.BeEmpty())
	})
}
