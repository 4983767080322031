package revision

import (
	"cmp"
	"encoding/hex"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/resolve"
)

// Config is what a pass knows of the data of ConfigMaps and Secrets.
type Config struct {
	// Digests has an entry for each one that was read. It is nil for one that does not exist.
	Digests map[object.Ref][]byte
	// Namespace salts the hashes, along with the app's name, so that equal secrets do not show as equal hashes.
	Namespace string
}

// Digest returns that of the data of a ConfigMap or a Secret.
func Digest(config metav1.Object) []byte {
	if configMap, ok := config.(*corev1.ConfigMap); ok {
		return append(object.Digest(configMap.Data), object.Digest(configMap.BinaryData)...)
	}
	secret, _ := config.(*corev1.Secret)
	return object.Digest(secret.Data)
}

// Missing returns those of refs that are required and do not exist.
func (c Config) Missing(refs Refs) []object.Ref {
	return slices.DeleteFunc(refs.Sorted(), func(ref object.Ref) bool {
		digest, read := c.Digests[ref]
		return !refs[ref] || !read || digest != nil
	})
}

// Hash returns one hash of the data of refs. It returns "" if that is not known, if a
// required one is missing, or if the app's pods are not to restart for their config.
func (c Config) Hash(app resolve.App, refs Refs) string {
	if len(refs) == 0 || !ptr.Deref(app.Spec.RestartOnConfigChange, true) {
		return ""
	}
	digests := map[string][]byte{"": []byte(c.Namespace + "/" + app.Name)}
	for ref, required := range refs {
		digest, read := c.Digests[ref]
		if !read || required && digest == nil {
			return ""
		}
		digests[ref.String()] = digest
	}
	return hex.EncodeToString(object.Digest(digests)[:8])
}

// Hashes returns the Hash for each process of a revision.
func (c Config) Hashes(app resolve.App, of Contents) map[string]string {
	hashes := map[string]string{}
	for process, template := range of.Templates {
		hashes[process] = c.Hash(app, TemplateRefs(app, template))
	}
	return hashes
}

// ConfigMarks returns the first and the current hash of a process's config, which its workload has as annotations.
func (r Revision) ConfigMarks(app resolve.App, kept preserved.Values, p resolve.Process) (baseline, current string) {
	if len(ProcessRefs(app, p)) == 0 {
		return "", ""
	}
	if live := kept.Workloads[p.Workload]; live != nil {
		baseline, current = live.ConfigBaseline, live.ConfigHash
	} else if kept.GoodConfigHash != "" && p.IsMain() {
		// The baseline went with the Deployment. Any but the current one gives the same template, and so no release.
		baseline, current = "lost", kept.GoodConfigHash
	}
	// While something is missing the old hash stays: new pods could not start.
	current = cmp.Or(r.ConfigHashes[p.Name], current)
	return cmp.Or(baseline, current), cmp.Or(current, baseline)
}
