package hold

import (
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/yaml"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/revision"
	"nebula.io/appservice-operator/controllers/snapshot"
)

var running = snapshot.Snapshot{Children: object.NewSet(&appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "web"}})}

func newApp(t *testing.T, name, spec string) resolve.App {
	t.Helper()
	app := &appv1.AppService{ObjectMeta: metav1.ObjectMeta{Name: name, UID: "uid"}}
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte("{image: web, "+spec+"}"), &app.Spec)).To(Succeed())
	return resolve.Resolve(app, nil)
}

func TestWhatHoldsAWholeApp(t *testing.T) {
	const invalid = "containerIndex: 5, "
	cause, velero := errors.New("cause"), snapshot.Snapshot{Unrestored: []object.Ref{{Kind: "Deployment", Name: "web"}}}
	for name, test := range map[string]struct {
		spec             string
		snap             snapshot.Snapshot
		noClass, failure error
		want             Level
	}{
		"nothing":                       {want: None},
		"stopped":                       {spec: "stopped: true", want: None},
		"paused":                        {spec: "paused: true", want: NoWrites},
		"paused and stopped":            {spec: "paused: true, stopped: true", want: NoWrites},
		"a failed read":                 {spec: "stopped: true", snap: snapshot.Snapshot{Err: cause}, want: NoWrites},
		"a failed write of the pin":     {failure: cause, want: NoWrites},
		"no class":                      {noClass: cause, want: NoWrites},
		"no class, and stopped":         {spec: "stopped: true", noClass: cause, want: StopOnly},
		"invalid":                       {spec: invalid, want: NoWrites},
		"invalid, and stopped":          {spec: invalid + "stopped: true", want: StopOnly},
		"a wait for Velero":             {snap: velero, want: NoWrites},
		"a wait for Velero, and a stop": {spec: "stopped: true", snap: velero, want: StopOnly},
	} {
		NewWithT(t).Expect(Of(newApp(t, "web", test.spec), test.snap, test.noClass, test.failure).Level).To(Equal(test.want), name)
	}
}

func TestWhatHoldsARelease(t *testing.T) {
	const gate, secret = "rollout: {autoRollback: true}, ", "envFrom: [{secretRef: {name: s}}], "
	missing := snapshot.Signals{Config: revision.Config{Data: map[object.Ref]*revision.Data{{Kind: "Secret", Name: "s"}: nil}}}
	for name, test := range map[string]struct {
		spec          string
		snap          snapshot.Snapshot
		in            snapshot.Signals
		prerequisites object.Results
		want          Hold
	}{
		"nothing":                           {spec: gate, snap: running},
		"a stale cache":                     {in: snapshot.Signals{Outdated: true}, want: Hold{Level: NoStatus}},
		"a conflict":                        {prerequisites: object.Results{{Action: object.Conflict}}, want: Hold{Level: NoStatus}},
		"a refused prerequisite":            {prerequisites: object.Results{{Action: object.Failed}}, want: Hold{Level: NoAdvance, Refused: true}},
		"missing config":                    {spec: gate + secret, snap: running, in: missing, want: Hold{Level: NoAdvance}},
		"missing config, and no gate":       {spec: secret, snap: running, in: missing, want: Hold{Level: NoAdvance, Refused: true}},
		"missing config, but old pods stay": {spec: secret + "port: 80", snap: running, in: missing},
		"missing config at the start":       {spec: gate + secret, in: missing},
		"missing config before a hook":      {spec: "hooks: {preDeploy: {command: [a]}}, " + secret, in: missing, want: Hold{Level: NoAdvance}},
		"a Secret that a volume may bring":  {spec: gate + secret + "pod: {volumes: [{name: v, csi: {driver: d}}]}", snap: running, in: missing},
		"a dependency, after the start":     {spec: "dependsOn: [{name: db}]", snap: running},
	} {
		NewWithT(t).Expect(OfRelease(newApp(t, "web", test.spec), test.snap, test.in, revision.Revision{}, test.prerequisites)).To(Equal(test.want), name)
	}
}

func TestDependencies(t *testing.T) {
	others := apps{}
	for name, spec := range map[string]string{
		"up": "dependsOn: [{name: web}]", "down": "", "back": "dependsOn: [{name: web}]", "a": "dependsOn: [{name: b}]", "b": "dependsOn: [{name: a}]",
	} {
		others[types.NamespacedName{Name: name}] = newApp(t, name, spec).AppService
	}
	others[types.NamespacedName{Name: "up"}].Status.Conditions = []metav1.Condition{{Type: appv1.ConditionAvailable, Status: metav1.ConditionTrue}}
	wait := func(dependency string) Hold {
		app := newApp(t, "web", "dependsOn: [{name: up}, {name: "+dependency+"}]")
		return OfRelease(app, snapshot.Snapshot{}, snapshot.Signals{Apps: others}, revision.Revision{}, nil)
	}
	NewWithT(t).Expect(wait("up")).To(BeZero())
	for dependency, want := range map[string]string{
		"down": "Available: down", "absent": "absent (does not exist)", "back": "web -> back -> web", "a": "Available: a",
	} {
		NewWithT(t).Expect(wait(dependency)).To(And(HaveField("Level", NoAdvance), HaveField("Message", ContainSubstring(want))))
	}
}

func TestWhatEachLevelPermits(t *testing.T) {
	existing := appsv1ac.Deployment("web", "")
	desired := []object.Config{existing, appsv1ac.Deployment("web-worker", ""), corev1ac.Service("web", "")}
	for level, want := range map[Level][]object.Config{None: desired, NoAdvance: desired, StopOnly: {existing}, NoWrites: {}, NoStatus: {}} {
		NewWithT(t).Expect(Hold{Level: level}.Permit(desired, running)).To(Equal(want))
	}
}

func TestAnAppWaitsUntilItAndItsConfigAreQuiet(t *testing.T) {
	app, start := newApp(t, "web", "envFrom: [{secretRef: {name: s}}]"), time.Unix(0, 0)
	var changes Changes
	for _, pass := range []struct {
		second int
		code   string
		want   Level
	}{
		{0, "a", None}, {1, "b", NoStatus}, {2, "b", NoStatus}, {3, "b", None},
		// Changes that never stop are waited for only so long.
		{10, "c", NoStatus}, {11, "d", NoStatus}, {12, "e", NoStatus}, {13, "f", NoStatus}, {14, "g", NoStatus},
		{15, "h", NoStatus}, {16, "i", NoStatus}, {17, "j", NoStatus}, {18, "k", NoStatus}, {19, "l", NoStatus}, {20, "l", None},
	} {
		var held Hold
		changes, held = changes.Next(app, revision.Revision{Code: pass.code}, Hold{}, start.Add(time.Duration(pass.second)*time.Second))
		NewWithT(t).Expect(held.Level).To(Equal(pass.want), "%+v", pass)
	}
}
