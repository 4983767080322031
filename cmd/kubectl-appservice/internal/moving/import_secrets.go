package moving

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/importer"
)

const (
	// unconfiguredHost is what client-go falls back to when there is no kubeconfig.
	unconfiguredHost = "http://localhost:8080"
	secretTimeout    = 10 * time.Second
)

// liveSecrets connects only once it is asked for a Secret. If the cluster does not answer, it is not asked again.
func liveSecrets(ctx context.Context, p *connection.Plugin) importer.SecretReader {
	connect := sync.OnceValues(p.Connect)
	var unanswered error
	return func(namespace, name string) (map[string][]byte, error) {
		s, err := connect()
		if err = cmp.Or(err, unanswered); err != nil {
			return nil, err
		}
		if s.Config.Host == unconfiguredHost {
			return nil, errors.New("no cluster is configured")
		}
		ctx, cancel := context.WithTimeout(ctx, secretTimeout)
		defer cancel()
		namespace = cmp.Or(namespace, s.Namespace)
		switch secret, err := s.Core.Secrets(namespace).Get(ctx, name, metav1.GetOptions{}); {
		case err == nil:
			return secret.Data, nil
		case apierrors.IsNotFound(err):
			return nil, fmt.Errorf("not found in namespace %s", namespace)
		case apierrors.IsForbidden(err):
			return nil, fmt.Errorf("you may not read them in namespace %s", namespace)
		default:
			if _, isTransport := errors.AsType[*url.Error](err); isTransport {
				unanswered = err
			}
			return nil, err
		}
	}
}
