// Package admission holds the optional webhooks. The operator needs neither: they
// only tell users sooner, and fill in a platform team's defaults.
package admission

import (
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// Setup serves both webhooks from the manager's webhook server.
func Setup(mgr manager.Manager, defaults *Defaults) error {
	// Uncached, as the object that an app is about to meet may carry none of our labels.
	api, err := client.New(mgr.GetConfig(), client.Options{HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper()})
	if err != nil {
		return fmt.Errorf("making the webhooks' client: %w", err)
	}
	server := mgr.GetWebhookServer()
	server.Register("/mutate-appservice", &admission.Webhook{Handler: defaults})
	server.Register("/validate-appservice", admission.WithValidator[*appv1.AppService](mgr.GetScheme(), validator{api}))
	return mgr.AddReadyzCheck("webhooks", server.StartedChecker())
}
