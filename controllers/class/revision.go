package class

import (
	"bytes"
	"cmp"
	"encoding/json"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/internal/reuse"
	"nebula.io/appservice-operator/controllers/object"
)

// Revision is one version of all that a class gives its apps. The zero Revision stands for none.
type Revision struct {
	// ID is a hash of JSON, which holds the defaults, and of Extras, which holds the rest of the spec but for its rollout, if there is any.
	ID, JSON, Extras string
}

// RevisionOf returns the revision that a spec asks for.
func RevisionOf(spec appv1.AppServiceClassSpec) Revision {
	// The keys are sorted, so that the order of fields in Go's types plays no part.
	sorted := func(part any) string { return string(object.Encode(object.Convert[any](part))) }
	r := Revision{JSON: sorted(cmp.Or(spec.Defaults, &appv1.ClassDefaults{}))}
	spec.Defaults, spec.Rollout = nil, nil
	if extras := sorted(spec); extras != "{}" {
		r.Extras = extras
	}
	r.ID = object.ShortHash([]byte(r.JSON + r.Extras))
	return r
}

// goodRevision returns the revision that a class's status holds.
func goodRevision(status appv1.AppServiceClassStatus) Revision {
	var spec appv1.AppServiceClassSpec
	_ = json.Unmarshal(ptr.Deref(status.GoodExtras, runtime.RawExtension{}).Raw, &spec)
	spec.Defaults = status.GoodDefaults
	return RevisionOf(spec)
}

// Spec returns the revision's contents, or nil if it has been edited by hand. They are shared: never change them.
func (r Revision) Spec() *appv1.AppServiceClassSpec {
	if object.ShortHash([]byte(r.JSON+r.Extras)) == r.ID {
		return decoded.Of([]byte(r.JSON + "\x00" + r.Extras))
	}
	return nil
}

var decoded = reuse.New(4<<20, func(encoded []byte) (*appv1.AppServiceClassSpec, int) {
	// Each part is decoded by itself, so that nothing in the defaults can pass for a companion.
	defaults, extras, _ := bytes.Cut(encoded, []byte{0})
	spec := &appv1.AppServiceClassSpec{}
	if len(extras) > 0 && json.Unmarshal(extras, spec) != nil {
		return nil, 0
	}
	if spec.Defaults = (&appv1.ClassDefaults{}); json.Unmarshal(defaults, spec.Defaults) != nil {
		return nil, 0
	}
	return spec, object.DecodedSize(len(encoded))
})

// addsCode reports whether a revision makes objects, or has something run, of its own.
func (r Revision) addsCode() bool {
	d := r.Spec().Defaults
	pod := ptr.Deref(d.Pod, appv1.ClassPod{})
	return r.Extras != "" || len(pod.InitContainers)+len(pod.ExtraContainers)+len(pod.Volumes)+len(d.Processes)+len(d.Command)+len(d.Args)+len(d.ConfigFiles) > 0 ||
		d.Hooks != nil || d.Backup != nil || d.Lifecycle != nil || cmp.Or(d.ReadinessProbe, d.LivenessProbe, d.StartupProbe) != nil
}
