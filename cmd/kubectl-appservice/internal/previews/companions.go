package previews

import (
	"fmt"

	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
)

// makers says which app makes each object, by its namespace, group, kind and name.
type makers map[string]maker

type maker struct {
	app         string
	isCompanion bool
}

// claim notes an app's children, and finds a companion that has the name of another child.
func (m makers) claim(app resolve.App, children []object.Config) error {
	for _, child := range children {
		ref, key := object.RefOf(child), fmt.Sprint(app.Namespace, "/", object.GVK(child).GroupKind(), "/", *child.GetName())
		if first, taken := m[key]; taken && (first.isCompanion || ref.IsCompanion()) {
			return fmt.Errorf("app %s makes %s already: give the class's companion another name, with $(app.name) in it", first.app, ref)
		}
		m[key] = maker{app.Name, ref.IsCompanion()}
	}
	return nil
}

// checkCompanionFields finds a mistyped field in a companion of a kind that the plugin has a type for.
func checkCompanionFields(app resolve.App) error {
	for _, companion := range app.Companions {
		written := manifest.Object{JSON: object.Encode(companion)}
		written.SetGroupVersionKind(object.GVK(companion))
		err := written.CheckServed()
		if typed := kinds.New(object.GVK(companion)); typed != nil && err == nil {
			err = written.Decode(typed)
		}
		if err != nil {
			return fmt.Errorf("companion %s: %w", object.RefOf(companion), err)
		}
	}
	return nil
}
