package integration

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/kinds"
	"nebula.io/appservice-operator/tests/kit"
)

const adopting = "image: 'web:1', adoptionPolicy: IfUnowned, "

var missingRight = regexp.MustCompile(`you may not (patch|delete) (?:all (\w+)|(\w+)/(\S+)) in `)

// The policy repeats in CEL how children are named. This holds it to the names that the operator gives them.
func TestChartAsksAnAdopterForTheRightsToEachChild(t *testing.T) {
	t.Parallel()
	for name, spec := range map[string]string{
		"default names": `port: 80, autoscaling: {maxReplicas: 2}, disruptionBudget: {maxUnavailable: 1}, serviceAccount: {create: true},
			ingress: {hosts: [a.example.com]}, route: {parentRefs: [{name: public}]}, monitoring: {alerts: true},
			verticalAutoscaling: {mode: Recommend}, rollout: {canary: {steps: [{weight: 50}]}}`,
		"given names": `port: 80, workloadName: a, service: {name: b}, extraServices: [{name: c}], autoscaling: {name: d, maxReplicas: 2},
			disruptionBudget: {name: e, maxUnavailable: 1}, serviceAccount: {create: true}, pod: {serviceAccountName: f},
			ingress: {name: g}, extraIngresses: [{name: h}], route: {name: i, parentRefs: [{name: public}]}`,
		"processes": `network: {profile: Isolated}, processes: [
			{name: a, port: 80, autoscaling: {maxReplicas: 2}, disruptionBudget: {maxUnavailable: 1}},
			{name: b, workloadName: c, port: 80, selectorLabels: {is: b}},
			{name: d, cronJob: {schedule: '@yearly'}}, {name: e, workloadName: f, cronJob: {schedule: '@yearly'}}]`,
		"a StatefulSet": `workload: StatefulSet, service: {clusterIP: None}, storage: [{name: data, size: 1Gi}], configFiles: [{path: /a, content: a}],
			backup: {schedule: '@yearly', save: {command: [save]}, restore: {command: [restore]}}`,
		"a DaemonSet": "workload: DaemonSet",
		"a CronJob":   "cronJob: {schedule: '@yearly'}",
	} {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			author, asked := appAuthor(s), sets.New[string]()
			for {
				err := author.TryApplyAs("user", kit.Manifest("web", adopting+spec))
				if err == nil {
					break
				}
				right := missingRight.FindStringSubmatch(err.Error())
				s.Expect(right).NotTo(BeNil(), err.Error())
				verb, resource, name := right[1], right[2]+right[3], right[4]
				s.Expect(asked).NotTo(HaveKey(verb + " " + resource + "/" + name))
				asked.Insert(verb + " " + resource + "/" + name)
				grantAuthor(s, verb, resource, name)
			}
			s.Eventually(func() []string { return rightsToChildren(s) }).Should(And(Not(BeEmpty()), ConsistOf(sets.List(asked))))
		})
	}
}

func TestChartAsksAnAdopterOnlyForWhatAnUpdateAdds(t *testing.T) {
	s := parallel(t)
	author := appAuthor(s)
	const worker = "processes: [{name: worker}], "
	author.App("plain", web)
	s.Expect(author.TryApplyAs("user", kit.Manifest("plain", adopting))).To(MatchError(ContainSubstring("may not patch deployments/plain ")))

	s.App("web", adopting+worker)
	for spec, right := range map[string]string{
		worker + "port: 80":                                          "services/web",
		worker + "appServiceClassName: standard":                     "poddisruptionbudgets/web",
		"processes: [{name: worker}, {name: mail}]":                  "deployments/web-mail",
		"processes: [{name: other, workloadName: theirs}]":           "deployments/theirs",
		"processes: [{name: worker, cronJob: {schedule: '@daily'}}]": "cronjobs/web-worker",
	} {
		s.Expect(author.TryApplyAs("user", kit.Manifest("web", adopting+spec))).To(MatchError(ContainSubstring("may not patch "+right+" ")), spec)
	}
	author.App("web", strings.Replace(adopting, "web:1", "web:2", 1)+worker+"deletionPolicy: Orphan")
	kit.Until(s, "web", func(g Gomega, app *appv1.AppService) { g.Expect(app.Finalizers).NotTo(BeEmpty()) })
	s.Kubectl("scale", "appservice/web", "--replicas=2", "--as=author")
	s.Kubectl("annotate", "appservice/web", "note=mine", "--as=author")
	author.App("web", adopting)
	author.App("web", "image: 'web:1', port: 80")

	// The operator cuts this process's name and adds a hash, so a right to the uncut name must not do.
	long := strings.Repeat("a", 60)
	s.App(long, adopting+"paused: true")
	grantAuthor(s, "patch", "deployments", long+"-worker")
	s.Expect(author.TryApplyAs("user", kit.Manifest(long, adopting+worker))).To(MatchError(ContainSubstring("may not patch all deployments ")))
}

// A policy may ask the authorizer only 28 times, and shares that budget with all else that it computes.
func TestChartAsksTheAdopterOfTheLargestAppForWholeKinds(t *testing.T) {
	s := parallel(t)
	many := func(count int, format string) string {
		var items []string
		for i := range count {
			items = append(items, fmt.Sprintf(format, i))
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	largest := func(prefix string) string {
		return kit.Manifest("web", adopting+strings.ReplaceAll(`paused: true, workload: StatefulSet, port: 80,
			serviceAccount: {create: true}, pod: {serviceAccountName: @}, route: {name: @, parentRefs: [{name: public}]}, network: {profile: Isolated},
			processes: `+many(64, "{name: @%d, port: 80, selectorLabels: {is: @%[1]d}, autoscaling: {maxReplicas: 2}, disruptionBudget: {maxUnavailable: 1}}")+`,
			extraServices: `+many(32, "{name: @%d}")+", extraIngresses: "+many(64, "{name: @%d}")+", storage: "+many(32, "{name: @%d, size: 1Gi}"), "@", prefix))
	}
	s.Apply(largest("a"))
	everyKind := strings.Replace(largest("b"), "paused: true", `paused: true, configFiles: [{path: /a, content: a}], monitoring: {alerts: true},
		verticalAutoscaling: {mode: Recommend}, backup: {schedule: '@yearly', save: {command: [save]}}`, 1)
	s.Expect(appAuthor(s).TryApplyAs("user", everyKind)).To(MatchError(ContainSubstring("may not patch all deployments ")))
	s.Apply(everyKind)
}

// appAuthor returns the namespace as a user sees it who may write only AppServices.
func appAuthor(s *kit.Space) *kit.Space {
	s.T.Helper()
	for _, verb := range []string{"get", "create", "patch"} {
		grantAuthor(s, verb, "appservices", "")
	}
	config := rest.CopyConfig(s.Env.Config)
	config.Impersonate.UserName = "author"
	impersonating, err := client.NewWithWatch(config, client.Options{Scheme: kinds.Scheme, Mapper: s.Env.Client.RESTMapper()})
	s.Expect(err).NotTo(HaveOccurred())
	author := *s
	author.Env = &kit.Env{Cluster: s.Env.Cluster, Client: impersonating}
	return &author
}

// grantAuthor gives that user one right, to one object or with no name to all, and waits until it holds.
func grantAuthor(s *kit.Space, verb, resource, name string) {
	s.T.Helper()
	group := appv1.SchemeGroupVersion.Group
	if i := slices.IndexFunc(resourcesOfKinds(s), func(r metav1.GroupResource) bool { return r.Resource == resource }); i >= 0 {
		group = resourcesOfKinds(s)[i].Group
	}
	role := &rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Namespace: s.Name, GenerateName: "author-"}, Rules: []rbacv1.PolicyRule{
		{Verbs: []string{verb}, APIGroups: []string{group}, Resources: []string{resource, resource + "/scale"}, ResourceNames: strings.Fields(name)},
	}}
	s.Expect(s.Env.Client.Create(s.T.Context(), role)).To(Succeed())
	s.Expect(s.Env.Client.Create(s.T.Context(), &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Name, Name: role.Name},
		RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: role.Name}, Subjects: []rbacv1.Subject{{Kind: "User", Name: "author"}},
	})).To(Succeed())
	s.Eventually(func() (bool, error) {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: "author", ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: s.Name, Verb: verb, Group: group, Resource: resource, Name: name},
		}}
		err := s.Env.Client.Create(s.T.Context(), review)
		return review.Status.Allowed, err
	}).Should(BeTrue())
}

// resourcesOfKinds has an entry for each of kinds.Children.
func resourcesOfKinds(s *kit.Space) (resources []metav1.GroupResource) {
	for _, kind := range kinds.Children {
		mapping, err := s.Env.Client.RESTMapper().RESTMapping(kind.GroupKind())
		s.Expect(err).NotTo(HaveOccurred())
		resources = append(resources, metav1.GroupResource(mapping.Resource.GroupResource()))
	}
	return resources
}

// rightsToChildren lists what it takes to change and delete those of the namespace's children that could have been adopted.
func rightsToChildren(s *kit.Space) (rights []string) {
	for i, resource := range resourcesOfKinds(s) {
		children := &metav1.PartialObjectMetadataList{}
		children.SetGroupVersionKind(kinds.Children[i].GroupVersion().WithKind(kinds.Children[i].Kind + "List"))
		for _, child := range kit.List(s, children, client.HasLabels{appv1.LabelName}).Items {
			switch object := resource.Resource + "/" + child.Name; {
			case strings.HasPrefix(object, "configmaps/web-files-"):
				rights = append(rights, "patch configmaps/", "delete configmaps/")
			case resource.Resource == "persistentvolumeclaims":
				rights = append(rights, "patch "+object)
			case !slices.Contains([]string{"configmaps", "jobs", "prometheusrules"}, resource.Resource):
				rights = append(rights, "patch "+object, "delete "+object)
			}
		}
	}
	return rights
}
