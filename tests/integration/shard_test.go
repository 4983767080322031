package integration

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/controllers/ownership"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

// runningShard is an operator for the apps that have one value of the shard label, or none.
type runningShard struct {
	*cluster.Operator
	metricsAddress string
}

func shardSelector(name string) string {
	if name == "" {
		return "!" + appv1.LabelShard
	}
	return appv1.LabelShard + "=" + name
}

func startShard(s *kit.Space, name string) runningShard {
	address, err := cluster.FreeAddress()
	s.Expect(err).NotTo(HaveOccurred())
	return runningShard{metricsAddress: address, Operator: env.StartOperatorFor(s.T, "--watch-label-selector="+shardSelector(name),
		"--watch-namespaces="+s.Name, "--leader-elect", "--leader-election-namespace="+cluster.Namespace,
		"--metrics-bind-address="+address, "--prometheus-url="+prometheus.URL, "--self-healing")}
}

func (r runningShard) metrics(ctx context.Context) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+r.metricsAddress+"/metrics", nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func appInShard(s *kit.Space, name, shard, spec string) {
	s.Apply(fmt.Sprintf("{apiVersion: app.nebula.io/v1, kind: AppService, metadata: {name: %s, labels: {%s: %s}}, spec: {%s}}", name, appv1.LabelShard, shard, spec))
}

func setShard(s *kit.Space, name, shard string) {
	kit.Edit(s, name, func(app *appv1.AppService) {
		if app.Labels = nil; shard != "" {
			app.Labels = map[string]string{appv1.LabelShard: shard}
		}
	})
}

// moveToShard returns once the shard has taken the app, and all its children have followed.
func moveToShard(s *kit.Space, name, shard string) {
	s.T.Helper()
	setShard(s, name, shard)
	kit.Until(s, name, func(g Gomega, app *appv1.AppService) {
		g.Expect(app.Annotations).To(HaveKeyWithValue(appv1.AnnotationTakenBy, shardSelector(shard)))
	})
	awaitChildrenIn(s, name, shard)
}

func awaitChildrenIn(s *kit.Space, name, shard string) {
	s.T.Helper()
	s.Eventually(func(g Gomega) {
		for _, child := range appliedChildren(s, name) {
			g.Expect(child.GetLabels()[appv1.LabelShard]).To(Equal(shard), "%s %s", child.GetKind(), child.GetName())
		}
	}).Should(Succeed())
}

func appliedChildren(s *kit.Space, app string) (children []unstructured.Unstructured) {
	for _, kind := range kinds.Children {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		children = append(children, kit.List(s, list, client.MatchingLabels{appv1.LabelName: app}).Items...)
	}
	return slices.DeleteFunc(children, func(child unstructured.Unstructured) bool {
		return ownership.Applied(&child, appv1.FieldManager, "") == nil
	})
}

// childContents returns all of an app's children that a move must leave alone.
func childContents(s *kit.Space, app string) map[string]any {
	contents := map[string]any{}
	for _, child := range appliedChildren(s, app) {
		labels := child.GetLabels()
		delete(labels, appv1.LabelShard)
		contents[child.GetKind()+"/"+child.GetName()] = []any{
			child.GetUID(), labels, child.GetAnnotations(), child.GetOwnerReferences(), child.Object["spec"], child.Object["data"], child.Object["binaryData"],
		}
	}
	return contents
}

func requestsIn(s *kit.Space, keep func(cluster.Request) bool) []cluster.Request {
	requests, err := env.Requests()
	s.Expect(err).NotTo(HaveOccurred())
	return slices.DeleteFunc(requests, func(r cluster.Request) bool { return r.Namespace != s.Name || !keep(r) })
}

func TestThreeShardsDivideTheApps(t *testing.T) {
	s := alone(t)
	ctx := t.Context()
	s.Expect(env.ProvideVolumes(ctx, 2, "/simulated")).To(Succeed())
	// The apps of a cluster that is about to be sharded.
	s.ReadyApp("full", s.EveryFeature())
	s.ReadyApp("lost", web)
	s.ReadyApp("early", web)
	s.ReadyApp("quiet", web)
	s.Expect(operator.Stop()).To(Succeed())
	s.Expect(requestsIn(s, func(r cluster.Request) bool { return r.Name == "quiet" && r.Subresource != "status" })).To(
		ConsistOf(HaveField("Code", http.StatusCreated), HaveField("Code", http.StatusCreated)), "without shards, nothing is read or annotated")
	setShard(s, "early", "typo")
	rest, a, b := startShard(s, ""), startShard(s, "a"), startShard(s, "b")

	t.Log("An app that is relabelled to a shard that does not exist is reported later, and a new one never gets a status")
	moveToShard(s, "lost", "a")
	setShard(s, "lost", "typo")
	appInShard(s, "new", "typo", web)

	moveToShard(s, "quiet", "a")
	quietMoved := time.Now()

	t.Log("An app waits for one in another shard, and its policy follows that one's labels")
	appInShard(s, "front", "a", web+", dependsOn: [{name: db}], network: {profile: Isolated, allowTo: [{app: db}]}")
	s.Await("front", appv1.ReasonWaitingForDependency)
	appInShard(s, "db", "b", "image: db:1, port: 5432, selectorLabels: {tier: data}, workload: StatefulSet, storage: [{name: data, size: 1Gi, mountPath: /data, perPod: true}]")
	s.Await("front", appv1.ReasonRolledOut)
	s.Expect(kit.Get[*networkingv1.NetworkPolicy](s, "front").Spec.Egress).To(ContainElement(
		HaveField("To", ContainElement(HaveField("PodSelector.MatchLabels", HaveKeyWithValue("tier", "data"))))))
	s.Expect(requestsIn(s, func(r cluster.Request) bool {
		return r.Verb == "list" && r.Query.Get("labelSelector") == appv1.LabelName+"=db"
	})).To(BeEmpty(), "a new app has no children to look for")

	t.Log("A move changes only a label of each child, even where no pass applies them")
	s.Kubectl("patch", "appservice/full", "--type=merge", "-p", `{"spec": {"paused": true}}`)
	s.Await("full", appv1.ReasonPaused)
	contents := childContents(s, "full")
	for _, shard := range []string{"a", "b", ""} {
		moveToShard(s, "full", shard)
		s.Expect(childContents(s, "full")).To(Equal(contents))
		if shard == "b" {
			// A label that someone else owns too must go all the same.
			s.Expect(s.TryApplyAs("someone", "{apiVersion: v1, kind: Service, metadata: {name: full, labels: {"+appv1.LabelShard+": b}}}")).To(Succeed())
		}
	}
	t.Log("A child comes back that another shard took in a move which was called off")
	s.Kubectl("label", "ingress/full", appv1.LabelShard+"=a")
	awaitChildrenIn(s, "full", "")
	s.Kubectl("patch", "appservice/full", "--type=merge", "-p", `{"spec": {"paused": false}}`)
	s.Await("full", appv1.ReasonRolledOut)

	t.Log("A release goes on from where it was")
	gated := func(image string) string {
		return canaried(image, "steps: [{weight: 10}, {weight: 50}]") + ", hooks: {preDeploy: {command: [migrate]}}"
	}
	s.ReadyApp("web", gated("web:1"))
	s.App("web", gated("web:2"))
	atStep(s, 1, appv1.ReasonAwaitingPromotion)
	pods, jobs := s.PodUIDs(client.MatchingLabels{"app": "web"}), jobsCreated(s)
	for _, shard := range []string{"b", "a", "b", "a"} {
		setShard(s, "web", shard)
	}
	moveToShard(s, "web", "b")
	s.Plugin("promote", "web")
	atStep(s, 2, appv1.ReasonAwaitingPromotion)
	s.Expect(s.PodUIDs()).To(ContainElements(pods))
	moveToShard(s, "web", "a")
	s.Plugin("promote", "web")
	s.Await("web", appv1.ReasonRolledOut)
	kit.Gone[*appsv1.Deployment](s, "web-canary")
	s.Expect(jobsCreated(s)).To(Equal(jobs))
	s.Expect(s.TryPlugin(kit.Manifest("web", gated("web:2")), "diff", "-f", "-")).To(HaveField("Code", 0))

	t.Log("A shard that is down does not hold its apps")
	s.Expect(b.Stop()).To(Succeed())
	contents = childContents(s, "db")
	moveToShard(s, "db", "a")
	s.Expect(childContents(s, "db")).To(And(Equal(contents), HaveKey("PersistentVolumeClaim/data-db-0")))
	b = startShard(s, "b")

	t.Log("The apps that no shard takes are not Ready, until one does")
	kit.Until(s, "early", hasCause(appv1.ReasonUnassigned, "correct its labels"))
	lost := kit.Until(s, "lost", hasCause(appv1.ReasonUnassigned, "correct its labels"))
	s.Expect(kit.Is(lost, appv1.ConditionAvailable)).To(BeTrue())
	s.Expect(kit.Get[*appv1.AppService](s, "new").Status.Conditions).To(BeEmpty())
	s.Eventually(a.metrics).WithArguments(ctx).Should(MatchRegexp(`appservice_ready{name="lost",.*reason="Unassigned"} 0`))
	setShard(s, "lost", "a")
	setShard(s, "early", "b")
	s.Await("lost", appv1.ReasonRolledOut)
	s.Await("early", appv1.ReasonRolledOut)

	t.Log("The shard that an app has left forgets it, and leaves its status alone")
	asksIfTaken := func(r cluster.Request) bool {
		return r.Verb == "get" && r.Resource == "appservices" && r.Name == "quiet" && r.Time.After(quietMoved)
	}
	s.Eventually(func() []cluster.Request { return requestsIn(s, asksIfTaken) }).ShouldNot(BeEmpty())
	s.AwaitSilence()
	for _, version := range history.In(s.Name) {
		if kit.Condition(version, appv1.ConditionReady).Reason == appv1.ReasonUnassigned {
			s.Expect(version.Name).To(BeElementOf("lost", "early"))
		}
	}
	s.Expect(s.Events(appv1.EventDriftRepaired)).To(BeEmpty())
	s.Expect(a.metrics(ctx)).To(And(ContainSubstring(`appservice_ready{name="web"`), Not(ContainSubstring("Unassigned"))))
	s.Expect(rest.metrics(ctx)).To(And(ContainSubstring(`appservice_ready{name="full"`), Not(ContainSubstring(`name="web"`))))
	s.Expect(b.metrics(ctx)).To(And(ContainSubstring(`appservice_ready{name="early"`), Not(ContainSubstring(`name="web"`))))

	t.Log("Each shard has a Lease, and watches only its own apps and their children")
	var leases coordinationv1.LeaseList
	s.Expect(env.Client.List(ctx, &leases, client.InNamespace(cluster.Namespace))).To(Succeed())
	s.Expect(slices.DeleteFunc(leases.Items, func(lease coordinationv1.Lease) bool { return *lease.Spec.HolderIdentity == "" })).To(HaveLen(3))
	for _, shard := range []runningShard{rest, a, b} {
		s.Expect(shard.Stop()).To(Succeed())
		s.Expect(shard.Logs()).NotTo(ContainSubstring("forbidden"))
	}
	s.Eventually(func(g Gomega) {
		watches := map[string][]string{}
		for _, r := range requestsIn(s, func(r cluster.Request) bool { return r.Verb == "watch" }) {
			watches[r.Resource] = append(watches[r.Resource], r.Query.Get("labelSelector"))
		}
		apps := []string{shardSelector(""), shardSelector("a"), shardSelector("b")}
		children := []string{appv1.LabelName + "," + apps[0], appv1.LabelName + "," + apps[1], appv1.LabelName + "," + apps[2]}
		for resource, selectors := range watches {
			want := children
			switch resource {
			case "appservices":
				// The watch with no selector is of the names and versions of what apps refer to.
				want = slices.Concat(apps, []string{""})
			case "configmaps":
				want = slices.Concat(children, []string{""})
			case "secrets":
				want = []string{""}
			case "jobs":
				want = []string{appv1.LabelName}
			case "pods", "replicasets":
				want = []string{appv1.LabelTrack}
			}
			g.Expect(slices.Compact(slices.Sorted(slices.Values(selectors)))).To(ConsistOf(want), resource)
		}
		g.Expect(watches).To(HaveLen(len(kinds.Children) + 4))
	}).Should(Succeed())
}
