package preserved

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
)

func TestConfigHashesKeepTheNamespaceThatTheyWereSaltedWith(t *testing.T) {
	app := resolve.Resolve(&appv1.AppService{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web"}}, nil)
	from := func(name, manager string) metav1.ObjectMeta {
		return metav1.ObjectMeta{
			Name: name, Annotations: map[string]string{appv1.AnnotationConfigNamespace: "origin"},
			ManagedFields: []metav1.ManagedFieldsEntry{{Manager: manager, Operation: metav1.ManagedFieldsOperationApply}},
		}
	}
	for name, test := range map[string]struct {
		live object.Set
		want string
	}{
		"a new app":                {nil, app.Namespace},
		"an earlier operator's":    {object.NewSet(&appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: app.Name}}), app.Namespace},
		"the main workload":        {object.NewSet(&appsv1.Deployment{ObjectMeta: from(app.Name, "velero")}), "origin"},
		"only a process":           {object.NewSet(&appsv1.Deployment{ObjectMeta: from(app.Name+"-worker", appv1.FieldManager)}), "origin"},
		"a copy that someone made": {object.NewSet(&appsv1.Deployment{ObjectMeta: from("copy", "kubectl")}), app.Namespace},
	} {
		NewWithT(t).Expect(From(app, test.live, "", time.Time{}).ConfigNamespace).To(Equal(test.want), name)
	}
}
