package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/controllers/appservice"
	"nebula.io/appservice-operator/controllers/object"
)

const rolloutsPath = "/apis/argoproj.io/v1alpha1/namespaces/" + namespace + "/rollouts"

// rollout has the fields of Argo's Rollout that the load sets. Its own types would bring its module into ours.
type rollout struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Replicas *int32                 `json:"replicas"`
		Selector *metav1.LabelSelector  `json:"selector"`
		Template corev1.PodTemplateSpec `json:"template"`
		Strategy struct {
			Canary struct {
				MaxUnavailable int32         `json:"maxUnavailable"`
				Steps          []rolloutStep `json:"steps"`
			} `json:"canary"`
		} `json:"strategy"`
	} `json:"spec"`
}

type rolloutStep struct {
	SetWeight int32         `json:"setWeight,omitempty"`
	Pause     *rolloutPause `json:"pause,omitempty"`
}

type rolloutPause struct {
	Duration string `json:"duration"`
}

// asRollout has the pods of one of the operator's Deployments, which gives up no old pod before a new one is ready either.
func asRollout(deployment *appsv1.Deployment) rollout {
	r := rollout{TypeMeta: metav1.TypeMeta{APIVersion: "argoproj.io/v1alpha1", Kind: "Rollout"}, ObjectMeta: metav1.ObjectMeta{Name: deployment.Name}}
	r.Spec.Replicas, r.Spec.Selector, r.Spec.Template = deployment.Spec.Replicas, deployment.Spec.Selector, deployment.Spec.Template
	for _, weight := range canarySteps {
		r.Spec.Strategy.Canary.Steps = append(r.Spec.Strategy.Canary.Steps, rolloutStep{SetWeight: weight}, rolloutStep{Pause: &rolloutPause{stepHold.String()}})
	}
	return r
}

func measureArgoRelease(ctx context.Context, b *bench) error {
	argo, err := b.StartArgoRollouts(ctx, "--qps=10000", "--burst=10000", fmt.Sprint("--rollout-threads=", appservice.DefaultWorkers))
	if err != nil {
		return err
	}
	clientset, err := kubernetes.NewForConfig(b.Config)
	if err != nil {
		return err
	}
	api := clientset.RESTClient()
	return b.measureRelease(ctx, releaser{
		name: "release, Argo Rollouts", process: argo,
		passes: func(context.Context) (float64, error) {
			return float64(strings.Count(argo.Logs(), "Started syncing rollout")), nil
		},
		// The Service is the operator's too, as it makes work for the cluster whenever a pod changes.
		create: func(ctx context.Context, name string) (err error) {
			for _, child := range unownedChildren(name, oldImage) {
				if *child.GetKind() == "Deployment" {
					err = errors.Join(err, api.Post().AbsPath(rolloutsPath).Body(object.Encode(asRollout(object.Convert[appsv1.Deployment](child)))).Do(ctx).Error())
				} else {
					err = errors.Join(err, b.Client.Apply(ctx, child, client.FieldOwner("bench")))
				}
			}
			return err
		},
		release: func(ctx context.Context, name string) error {
			patch := fmt.Sprintf(`[{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": %q}]`, newImage)
			return api.Patch(types.JSONPatchType).AbsPath(rolloutsPath, name).Body([]byte(patch)).Do(ctx).Error()
		},
	})
}
