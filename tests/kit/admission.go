package kit

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	"github.com/onsi/gomega"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// MutateDeployments has admission change every Deployment written in the namespace.
func (s *Space) MutateDeployments(mutate func(*appsv1.Deployment)) {
	s.T.Helper()
	s.Admit("deployments", func(request admission.Request) admission.Response {
		deployment := &appsv1.Deployment{}
		if err := json.Unmarshal(request.Object.Raw, deployment); err != nil {
			return admission.Errored(http.StatusBadRequest, err)
		}
		mutate(deployment)
		mutated, err := json.Marshal(deployment)
		if err != nil {
			return admission.Errored(http.StatusInternalServerError, err)
		}
		return admission.PatchResponseFromRaw(request.Object.Raw, mutated)
	})
}

// Admit puts a webhook, served on loopback, before the writes of one resource in
// the namespace. It returns once the API server calls it.
func (s *Space) Admit(resource string, admit func(admission.Request) admission.Response) {
	s.T.Helper()
	const probeResource = "podtemplates"
	var called atomic.Bool
	server := httptest.NewTLSServer(&admission.Webhook{Handler: admission.HandlerFunc(
		func(_ context.Context, request admission.Request) admission.Response {
			if request.Resource.Resource == probeResource {
				called.Store(true)
				return admission.Allowed("")
			}
			return admit(request)
		})})
	s.T.Cleanup(server.Close)

	configuration := &registrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{GenerateName: s.Name},
		Webhooks: []registrationv1.MutatingWebhook{{
			Name: "policy.example.com",
			ClientConfig: registrationv1.WebhookClientConfig{
				URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
			},
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: s.Name}},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{registrationv1.Create, registrationv1.Update},
				Rule:       registrationv1.Rule{APIGroups: []string{"*"}, APIVersions: []string{"*"}, Resources: []string{resource, probeResource}},
			}},
			SideEffects:             new(registrationv1.SideEffectClassNone),
			AdmissionReviewVersions: []string{"v1"},
		}},
	}
	s.Expect(s.Env.Client.Create(s.T.Context(), configuration)).To(gomega.Succeed())
	s.T.Cleanup(func() { s.Expect(s.Env.Client.Delete(context.Background(), configuration)).To(gomega.Succeed()) })
	s.Eventually(func() bool {
		// Invalid, but admission comes before validation.
		_ = s.Env.Client.Create(s.T.Context(), &corev1.PodTemplate{ObjectMeta: metav1.ObjectMeta{Namespace: s.Name, Name: "probe"}}, client.DryRunAll)
		return called.Load()
	}).Should(gomega.BeTrue())
}
