package previews

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/manifest"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/ownership"
	"nebula.io/appservice-operator/controllers/revision"
)

func isConfig(file manifest.Object) bool {
	return file.APIVersion == "v1" && (file.Kind == "ConfigMap" || file.Kind == "Secret")
}

func changedKeys(ctx context.Context, s *connection.Session, namespace string, file manifest.Object) (keys []string, digest *revision.Data, _ error) {
	kind := file.GroupVersionKind()
	wanted, live, earlier := kinds.New(kind), kinds.New(kind), kinds.New(kind)
	if err := file.Decode(wanted); err != nil && file.Kind == "Secret" {
		// The decoder's own words may quote a value.
		return nil, nil, errors.New("it is no valid Secret: check its fields' names, that data is in base64, and that stringData holds strings")
	} else if err != nil {
		return nil, nil, err
	}
	if err := s.Get(ctx, client.ObjectKey{Namespace: namespace, Name: file.Name}, live); client.IgnoreNotFound(err) != nil {
		return nil, nil, err
	}
	// An object that kubectl has not applied has no such annotation.
	_ = json.Unmarshal([]byte(live.GetAnnotations()[corev1.LastAppliedConfigAnnotation]), earlier)
	before, after, applied := dataOf(live), dataOf(live), dataOf(earlier)
	maps.DeleteFunc(after, func(key string, _ []byte) bool {
		_, wasApplied := applied[key]
		return wasApplied || isAppliedByServer(live, key)
	})
	maps.Copy(after, dataOf(wanted))
	if secret, isSecret := wanted.(*corev1.Secret); isSecret {
		for key, value := range secret.StringData {
			after[key] = []byte(value)
		}
	}
	for _, key := range slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after)) {
		was, existed := before[key]
		if is, exists := after[key]; exists != existed || !bytes.Equal(was, is) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys), digestOf(after, wanted, live), nil
}

// digestOf returns the digest that a ConfigMap or a Secret would have with some data.
func digestOf(data map[string][]byte, wanted, live client.Object) *revision.Data {
	file, isConfigMap := wanted.(*corev1.ConfigMap)
	if !isConfigMap {
		return revision.DataOf(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{UID: live.GetUID()}, Data: data})
	}
	stored, _ := live.(*corev1.ConfigMap)
	after := &corev1.ConfigMap{Data: map[string]string{}, BinaryData: map[string][]byte{}}
	for key, value := range data {
		if _, isText := file.Data[key]; !isText && (file.BinaryData[key] != nil || stored.BinaryData[key] != nil) {
			after.BinaryData[key] = value
		} else {
			after.Data[key] = string(value)
		}
	}
	return revision.DataOf(after)
}

// isAppliedByServer reports whether a key came from a server-side apply, so that the next would remove it if the file lacks it.
func isAppliedByServer(live client.Object, key string) bool {
	return slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Operation == metav1.ManagedFieldsOperationApply &&
			(ownership.Owns(live, entry.Manager, "data", key) || ownership.Owns(live, entry.Manager, "binaryData", key))
	})
}

func dataOf(config client.Object) map[string][]byte {
	data := map[string][]byte{}
	switch config := config.(type) {
	case *corev1.Secret:
		maps.Copy(data, config.Data)
	case *corev1.ConfigMap:
		maps.Copy(data, config.BinaryData)
		for key, value := range config.Data {
			data[key] = []byte(value)
		}
	}
	return data
}
