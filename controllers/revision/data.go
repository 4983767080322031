package revision

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/ownership"
	"nebula.io/appservice-operator/controllers/resolve"
)

// Data is what is kept of a ConfigMap or a Secret. It holds no value.
type Data struct {
	// Digest confirms a guess at the values, so that of a Secret must never be written anywhere.
	Digest []byte
	// Keys are sorted.
	Keys    []string
	Created time.Time
	// Manager is the field manager that has last written the data.
	Manager string
	// Tag stands for a Secret's values in public. It is keyed with the Secret's UID, which is random,
	// and which only those can read who can read the values too. So there is no key to keep, or to lose.
	Tag string
	// App is the one that its label names, if any.
	App string
	// EarlierTags are those that the same values had before the Secret was deleted and made again.
	EarlierTags []string
}

const (
	// A Tag begins with so many characters that depend on the UID alone.
	uidLength = 4
	// maxEarlierTags need only outlast the passes that store the new one.
	maxEarlierTags = 8
)

// DataOf returns the Data of a ConfigMap or a Secret.
func DataOf(config metav1.Object) *Data {
	data := &Data{App: config.GetLabels()[appv1.LabelName], Created: config.GetCreationTimestamp().Time, Manager: ownership.LastManager(config, "data")}
	switch config := config.(type) {
	case *corev1.Secret:
		data.Digest, data.Keys = object.Digest(config.Data), slices.Sorted(maps.Keys(config.Data))
		mac := hmac.New(sha256.New, []byte(config.UID))
		mac.Write(data.Digest)
		data.Tag = object.ShortHash([]byte(config.UID))[:uidLength] + hex.EncodeToString(mac.Sum(nil)[:6])
	case *corev1.ConfigMap:
		data.Keys = slices.AppendSeq(slices.Collect(maps.Keys(config.Data)), maps.Keys(config.BinaryData))
		slices.Sort(data.Keys)
		// What the operator stores changes with each release, and so would start the next.
		if isStored := !ptr.Deref(config.Immutable, false) && config.Labels[appv1.LabelCompanion] == "" && ownership.Applied(config, appv1.FieldManager, "") != nil; !isStored {
			data.Digest = append(object.Digest(config.Data), object.Digest(config.BinaryData)...)
		}
	}
	return data
}

// Succeeding returns the Data as that of an object which has taken another's name. earlier may be nil.
func (d *Data) Succeeding(earlier *Data) *Data {
	if earlier == nil || !bytes.Equal(earlier.Digest, d.Digest) {
		return d
	}
	next := *d
	if next.EarlierTags = earlier.EarlierTags; earlier.Tag != d.Tag {
		next.EarlierTags = append([]string{earlier.Tag}, earlier.EarlierTags[:min(len(earlier.EarlierTags), maxEarlierTags)]...)
	}
	return &next
}

// had reports whether a tag is known to stand for the same values. A Secret that Velero
// has restored along with an app has a new UID, and the values that the app's pods had.
func (d *Data) had(tag string, app resolve.App) bool {
	restored := app.Labels[appv1.LabelVeleroRestore] != "" && !d.Created.After(app.CreationTimestamp.Time)
	return slices.Contains(d.EarlierTags, tag) || restored && len(tag) == len(d.Tag) && tag[:uidLength] != d.Tag[:uidLength]
}
