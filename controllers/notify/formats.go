package notify

import (
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode"

	"k8s.io/apimachinery/pkg/types"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/outbox"
)

type format struct {
	contentType string
	encode      func(app types.NamespacedName, m outbox.Message) []byte
	// pause is the time between two messages.
	pause time.Duration
}

// formats are by their names in lower case.
var formats = map[string]format{
	"slack":       {"application/json", toSlack, time.Second},
	"cloudevents": {"application/cloudevents+json", toCloudEvent, 0},
}

// slackEscaper keeps users' text from mentioning people, or from hiding a link's address.
var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func toSlack(app types.NamespacedName, m outbox.Message) []byte {
	lines := []string{oneLine(app.String() + " " + m.Summary)}
	for _, line := range [][2]string{
		{"Image", m.Image}, {"Release", m.Release}, {"Started by", strings.Join(m.Triggers, ", ")}, {"Who", m.By}, {"Change-cause", m.ChangeCause},
		{"Ended by", m.EndedBy}, {"Cause", strings.Trim(m.Reason+": "+m.Cause, ": ")}, {"Next", m.Next},
	} {
		if line[1] != "" {
			lines = append(lines, line[0]+": "+oneLine(line[1]))
		}
	}
	return object.Encode(struct {
		Text        string `json:"text"`
		Markdown    bool   `json:"mrkdwn"`
		UnfurlLinks bool   `json:"unfurl_links"`
		UnfurlMedia bool   `json:"unfurl_media"`
	}{Text: slackEscaper.Replace(strings.Join(lines, "\n"))})
}

// oneLine keeps users' text from passing for another line of the message, or from reordering its own.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Bidi_Control) }), " ")
}

// cloudEvent is CloudEvents 1.0 in its structured JSON form.
type cloudEvent struct {
	SpecVersion string    `json:"specversion"`
	ID          string    `json:"id"`
	Source      string    `json:"source"`
	Type        string    `json:"type"`
	Subject     string    `json:"subject"`
	Time        time.Time `json:"time"`
	ContentType string    `json:"datacontenttype"`
	Data        eventData `json:"data"`
}

type eventData struct {
	Namespace string `json:"namespace"`
	App       string `json:"app"`
	outbox.Details
}

func toCloudEvent(app types.NamespacedName, m outbox.Message) []byte {
	source := fmt.Sprintf("/apis/%s/namespaces/%s/appservices/%s", appv1.SchemeGroupVersion, app.Namespace, app.Name)
	if m.Class != "" {
		// Receivers drop repeats by the source and the ID, so all the class's apps must give the same.
		source = fmt.Sprintf("/apis/%s/appserviceclasses/%s", appv1.SchemeGroupVersion, url.PathEscape(m.Class))
	}
	m.Summary = app.String() + " " + m.Summary
	return object.Encode(cloudEvent{
		SpecVersion: "1.0", ID: m.ID, Source: source, Type: "io.nebula.appservice." + string(m.Type), Subject: app.String(), Time: m.Time,
		ContentType: "application/json", Data: eventData{app.Namespace, app.Name, m.Details},
	})
}
