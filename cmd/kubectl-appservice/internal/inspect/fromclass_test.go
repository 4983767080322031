package inspect

import (
	"testing"

	. "github.com/onsi/gomega"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/class"
)

func TestAnAppsOwnDestinationsAreNotFromItsClass(t *testing.T) {
	app := &appv1.AppService{Spec: appv1.AppServiceSpec{Notify: []string{"team"}}}
	pin := class.Pin{Class: "c", Revision: class.RevisionOf(appv1.AppServiceClassSpec{Defaults: &appv1.ClassDefaults{Notify: []string{"audit"}}})}
	NewWithT(t).Expect(reportClass(app, pin).Values).To(Equal(map[string]string{"spec.notify[audit]": `"audit"`}))
}
