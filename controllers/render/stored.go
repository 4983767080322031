package render

import (
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/class"
	"nebula.io/appservice-operator/controllers/history"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/preserved"
	"nebula.io/appservice-operator/controllers/record"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/restore"
)

// ClassPin returns the ConfigMap that pins an app to a revision of its class.
func ClassPin(app resolve.App, pin class.Pin) []object.Config {
	return []object.Config{stored(app, app.ClassPinName(), pin.Data(), nil).WithLabels(map[string]string{appv1.LabelClass: pin.Class})}
}

// Record returns the ConfigMap that records the release, unless r is nil.
func Record(app resolve.App, r *record.Record, kept preserved.Values) []object.Config {
	if r == nil {
		return nil
	}
	data, binaryData := r.Encode()
	configMap := stored(app, app.RecordName(), data, binaryData)
	if !r.Config.IsZero() {
		configMap.WithAnnotations(map[string]string{appv1.AnnotationConfigNamespace: kept.ConfigNamespace})
	}
	return []object.Config{configMap}
}

// History returns the ConfigMap of each entry of the app's history.
func History(app resolve.App, entries []history.Entry) (configs []object.Config) {
	for _, entry := range entries {
		data, binaryData := entry.Encode()
		configs = append(configs, stored(app, app.RevisionName(entry.Revision), data, binaryData))
	}
	return configs
}

// RestoreRecord returns the ConfigMap that names an unsettled restore, unless r is zero.
func RestoreRecord(app resolve.App, r restore.Record) []object.Config {
	if r.Job == "" {
		return nil
	}
	return []object.Config{stored(app, app.RestoreRecordName(), r.Data(), nil)}
}

// Outbox returns the ConfigMap that keeps the app's notifications, unless it has no data.
func Outbox(app resolve.App, data map[string]string) []object.Config {
	if data == nil {
		return nil
	}
	return []object.Config{stored(app, app.OutboxName(), data, nil)}
}

// stored returns a ConfigMap in which the operator stores what it must remember.
func stored(app resolve.App, name string, data map[string]string, binaryData map[string][]byte) *corev1ac.ConfigMapApplyConfiguration {
	configMap := corev1ac.ConfigMap(name, app.Namespace).WithData(data).WithBinaryData(binaryData)
	mark(app, configMap)
	return configMap
}
