package cluster

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"os"
	"path"
	"slices"
	"sync"
	"time"
)

const (
	auditLogFile = "audit.log"
	operatorUser = "system:serviceaccount:" + Namespace + ":" + ServiceAccount

	auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived, ResponseStarted]
rules:
  - {level: Request, users: ["` + operatorUser + `"], verbs: [patch, delete]}
  - {level: Metadata, users: ["` + operatorUser + `"]}
`
)

// Request is one request by the chart's ServiceAccount, as the API server recorded it.
type Request struct {
	// Verb is RBAC's: get, list, watch, create, update, patch, delete. An apply is a patch.
	Verb string
	// Resource is empty for a request that names none, such as discovery.
	Resource    string
	Subresource string
	Namespace   string
	Name        string
	// Query has an apply's fieldManager and force. The audit log does not keep the content type.
	Query url.Values
	// Code is the response's HTTP status.
	Code int
	// Time is when the server received the request.
	Time time.Time
	// Body is the JSON of a patch, or of a delete's DeleteOptions. It is nil for other verbs.
	Body []byte
}

// Target names the resource, such as deployments or appservices/status.
func (r Request) Target() string { return path.Join(r.Resource, r.Subresource) }

// auditEvent is the part of audit.k8s.io/v1 Event that a Request needs.
type auditEvent struct {
	Verb       string `json:"verb"`
	RequestURI string `json:"requestURI"`
	ObjectRef  struct {
		Resource    string `json:"resource"`
		Subresource string `json:"subresource"`
		Namespace   string `json:"namespace"`
		Name        string `json:"name"`
	} `json:"objectRef"`
	ResponseStatus struct {
		Code int `json:"code"`
	} `json:"responseStatus"`
	RequestObject json.RawMessage `json:"requestObject"`
	Received      time.Time       `json:"requestReceivedTimestamp"`
}

// auditLog is what has been read so far. Tests poll it, and it grows large.
type auditLog struct {
	sync.Mutex
	read     int64
	requests []Request
}

// configureAudit writes the audit policy and returns the API server's flags for it.
func (c *Cluster) configureAudit() ([]string, error) {
	policy := c.path("audit-policy.yaml")
	return []string{
		"--audit-policy-file=" + policy,
		"--audit-log-path=" + c.path(auditLogFile),
		"--audit-log-mode=blocking",
		"--audit-log-maxsize=100000", // megabytes: never rotate, as Requests reads one file
	}, os.WriteFile(policy, []byte(auditPolicy), 0o600)
}

// Requests returns what the chart's ServiceAccount has sent, in the order in which the requests ended.
// A watch is listed only once it has closed, and a write a moment after its effect can be seen.
func (c *Cluster) Requests() ([]Request, error) {
	if !c.options.Audit {
		return nil, errors.New("requests are recorded only with Options.Audit")
	}
	c.audit.Lock()
	defer c.audit.Unlock()
	file, err := os.Open(c.path(auditLogFile))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	log, err := io.ReadAll(io.NewSectionReader(file, c.audit.read, math.MaxInt64))
	if err != nil {
		return nil, err
	}
	for line := range bytes.Lines(log) {
		if !bytes.HasSuffix(line, []byte("\n")) {
			break // still being written
		}
		c.audit.read += int64(len(line))
		var event auditEvent
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, fmt.Errorf("read the audit log: %w", err)
		}
		uri, err := url.ParseRequestURI(event.RequestURI)
		if err != nil {
			return nil, fmt.Errorf("read the audit log: %w", err)
		}
		c.audit.requests = append(c.audit.requests, Request{
			Verb:        event.Verb,
			Resource:    event.ObjectRef.Resource,
			Subresource: event.ObjectRef.Subresource,
			Namespace:   event.ObjectRef.Namespace,
			Name:        event.ObjectRef.Name,
			Query:       uri.Query(),
			Code:        event.ResponseStatus.Code,
			Time:        event.Received,
			Body:        event.RequestObject,
		})
	}
	return slices.Clone(c.audit.requests), nil
}
