package releases

import (
	"context"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	authenticationv1client "k8s.io/client-go/kubernetes/typed/authentication/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/cmd/kubectl-appservice/internal/connection"
	"nebula.io/appservice-operator/controllers/object"
)

// annotate gives the operator a command about an app or a class, and says who gives it. An empty value takes the command back.
func annotate(ctx context.Context, s *connection.Session, about client.Object, key, value string) error {
	var patch struct {
		Metadata struct {
			// A merge patch removes the keys whose value is null.
			Annotations map[string]*string `json:"annotations"`
		} `json:"metadata"`
	}
	annotations := map[string]*string{key: nil, appv1.SignatureOf(key): nil}
	if patch.Metadata.Annotations = annotations; value != "" {
		annotations[key] = &value
		// A command must work in an emergency, even unsigned.
		if user, err := currentUser(ctx, s); err != nil {
			s.Terminal.Remark("Your name is not recorded, as the cluster does not give it: %v", err)
		} else {
			annotations[appv1.SignatureOf(key)] = new(value + " " + user)
		}
	}
	patched, _ := about.DeepCopyObject().(client.Object)
	return s.Patch(ctx, patched, client.RawPatch(types.MergePatchType, object.Encode(patch)))
}

// currentUser asks as `kubectl auth whoami` does.
func currentUser(ctx context.Context, s *connection.Session) (string, error) {
	authentication, err := authenticationv1client.NewForConfig(s.Config)
	if err != nil {
		return "", err
	}
	review, err := authentication.SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	if err != nil {
		return "", err
	}
	return review.Status.UserInfo.Username, nil
}
