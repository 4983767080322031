package revision

import (
	"maps"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// Stamps holds a Stamp for each process that refers to a ConfigMap or a Secret.
type Stamps map[string]Stamp

// Stamp says which version of their config one process's pods have. Users' clusters store it.
type Stamp struct {
	// Hash is of the data, or empty if that is not known.
	Hash string `json:"hash,omitempty"`
	// Annotation is the config hash in the pod template. It is empty for the data that
	// the workload began with, so that an app can be adopted with no restart.
	Annotation string `json:"annotation,omitempty"`
	// Pending is the hash of data that arrived together with the current release. That
	// data is part of the release, so the good pods do not restart for it.
	Pending string `json:"arrived,omitempty"`
}

// Set leaves an empty Stamp out.
func (s Stamps) Set(process string, stamp Stamp) {
	if s[process] = stamp; stamp == (Stamp{}) {
		delete(s, process)
	}
}

// HasConfigMapsOf reports whether the two differ in nothing but Secrets.
func (s Stamps) HasConfigMapsOf(other Stamps) bool {
	return maps.EqualFunc(s, other, func(a, b Stamp) bool { return withSecretsOf(a.Hash, b.Hash) == b.Hash })
}

// HasSecretsOf reports whether the pods have the Secrets of those hashes that are known.
func (s Stamps) HasSecretsOf(hashes map[string]string) bool {
	for process, hash := range hashes {
		if own := s[process].Hash; hash != "" && withSecretsOf(own, hash) != own {
			return false
		}
	}
	return true
}

// SameAs reports whether pods would keep running if they went from one to the other.
func (s Stamps) SameAs(other Stamps) bool {
	for _, stamps := range []Stamps{s, other} {
		for process := range stamps {
			if s[process].Annotation != other[process].Annotation {
				return false
			}
		}
	}
	return true
}

// WithoutPending returns a copy that notes no pending data.
func (s Stamps) WithoutPending() Stamps {
	plain := Stamps{}
	for process, stamp := range s {
		plain.Set(process, Stamp{Hash: stamp.Hash, Annotation: stamp.Annotation})
	}
	return plain
}

// Stamped returns the revision with the config hashes of stamps in its pod templates. The ID stays as it is.
func (r Revision) Stamped(stamps Stamps) Revision {
	r.Templates = maps.Clone(r.Templates)
	for process, template := range r.Templates {
		if value := stamps[process].Annotation; value != ConfigAnnotation(template) {
			template = CopyMetadata(template)
			if delete(template.Annotations, appv1.AnnotationConfigHash); value != "" {
				template.WithAnnotations(map[string]string{appv1.AnnotationConfigHash: value})
			}
			r.Templates[process] = template
		}
	}
	return r
}

// IDWith returns the ID that the revision would have had, had it begun with stamps.
func (r Revision) IDWith(stamps Stamps) string {
	for process, template := range r.Templates {
		if stamps[process].Annotation != ConfigAnnotation(template) {
			return r.Stamped(stamps).Templates.Hash()
		}
	}
	return r.ID
}

// ConfigAnnotation returns the config hash in a pod template, or "".
func ConfigAnnotation(template *Template) string {
	if template.ObjectMetaApplyConfiguration == nil {
		return ""
	}
	return template.Annotations[appv1.AnnotationConfigHash]
}
