package revision

import (
	"encoding/hex"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
)

// Config is what a pass knows of the data of ConfigMaps and Secrets.
type Config struct {
	// Data has an entry for each one that was read. It is nil for one that does not exist.
	Data map[object.Ref]*Data
	// Namespace salts the hashes, along with the app's name.
	Namespace string
}

// Missing is an object that pods need and that does not exist, or a Key that it lacks.
type Missing struct {
	object.Ref
	Key string
}

func (m Missing) String() string {
	if m.Key == "" {
		return m.Ref.String()
	}
	return "key " + m.Key + " of " + m.Ref.String()
}

// Missing returns what pods with these refs could not start without.
func (c Config) Missing(refs Refs) (missing []Missing) {
	for _, ref := range refs.Sorted() {
		switch data, read := c.Data[ref]; {
		case !read || !refs[ref].Required:
		case data == nil:
			missing = append(missing, Missing{Ref: ref})
		default:
			for _, key := range slices.Compact(slices.Sorted(slices.Values(refs[ref].Keys))) {
				if _, found := slices.BinarySearch(data.Keys, key); !found {
					missing = append(missing, Missing{ref, key})
				}
			}
		}
	}
	return missing
}

// A config hash is one hash of all the ConfigMaps, and then the Tag of each Secret, joined by dots.
const separator = "."

// Hash returns the config hash of refs. It returns "" if that is not known, if something
// is missing, or if the app's pods are not to restart for their config.
func (c Config) Hash(app resolve.App, refs Refs) string {
	unread := func(ref object.Ref) bool { _, read := c.Data[ref]; return !read }
	if len(refs) == 0 || !ptr.Deref(app.Spec.RestartOnConfigChange, true) || slices.ContainsFunc(refs.Sorted(), unread) || len(c.Missing(refs)) > 0 {
		return ""
	}
	parts := []string{c.digest(app, refs.ofKind("ConfigMap"))}
	for _, ref := range refs.ofKind("Secret") {
		parts = append(parts, ptr.Deref(c.Data[ref], Data{Tag: "absent"}).Tag)
	}
	return strings.Join(parts, separator)
}

func (c Config) digest(app resolve.App, refs []object.Ref) string {
	digests := map[string][]byte{"": []byte(c.Namespace + "/" + app.Name)}
	for _, ref := range refs {
		digests[ref.String()] = ptr.Deref(c.Data[ref], Data{}).Digest
	}
	return hex.EncodeToString(object.Digest(digests)[:8])
}

func (r Refs) ofKind(kind string) []object.Ref {
	return slices.DeleteFunc(r.Sorted(), func(ref object.Ref) bool { return ref.Kind != kind })
}

// Hashes returns the Hash for each process of a revision.
func (c Config) Hashes(app resolve.App, of Contents) map[string]string {
	hashes := map[string]string{}
	for process, template := range of.Templates {
		hashes[process] = c.Hash(app, TemplateRefs(app, template))
	}
	return hashes
}

// Rewrite returns a stored hash as it is written now, so that the same data compares as equal.
func (c Config) Rewrite(app resolve.App, refs Refs, stored string) string {
	now, secrets, parts := c.Hash(app, refs), refs.ofKind("Secret"), strings.Split(stored, separator)
	switch {
	case stored == "" || now == "" || len(secrets) == 0:
		return stored
	// A hash with no tags has the Secrets' digests in it, and so must not stay.
	case len(parts) == 1 && stored == c.digest(app, refs.Sorted()):
		return now
	case len(parts) == 1:
		return withSecretsOf("earlier", now)
	}
	for i, ref := range secrets {
		if data := c.Data[ref]; data != nil && i+1 < len(parts) && data.had(parts[i+1], app) {
			parts[i+1] = data.Tag
		}
	}
	return strings.Join(parts, separator)
}

// withSecretsOf returns a config hash with the Secrets of another.
func withSecretsOf(hash, other string) string {
	configMaps, _, _ := strings.Cut(hash, separator)
	return strings.Join(append([]string{configMaps}, strings.Split(other, separator)[1:]...), separator)
}

// Follow returns a stamp with its hashes rewritten. With restart, the pods also get the Secrets as they are now.
func (c Config) Follow(app resolve.App, refs Refs, stamp Stamp, restart bool) Stamp {
	stamp.Hash, stamp.Pending = c.Rewrite(app, refs, stamp.Hash), c.Rewrite(app, refs, stamp.Pending)
	now := c.Hash(app, refs)
	if rotated := withSecretsOf(stamp.Hash, now); restart && stamp.Hash != "" && now != "" && rotated != stamp.Hash {
		if stamp.Hash, stamp.Annotation = rotated, rotated; stamp.Pending != "" {
			stamp.Pending = withSecretsOf(stamp.Pending, now)
		}
	}
	return stamp
}
