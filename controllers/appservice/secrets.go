package appservice

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/hold"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/render"
	"nebula.io/appservice-operator/controllers/resolve"
	"nebula.io/appservice-operator/controllers/snapshot"
	"nebula.io/appservice-operator/controllers/ssa"
)

// A generated Secret is no child: it is applied once, and never again. One pass makes it and does no more. The
// next notes on the AppService that it exists, before any pod can read it. From then on it is never made again.
//
// Server-side apply has no "set if absent", so the apply has the precondition that makes it create-only, and a conflict
// counts as success. A Secret is taken to be missing, and the note to lack it, only on the API server's word.

const defaultSecretLength = 32

// lostSecretError means that a Secret is missing whose value may be in use.
type lostSecretError struct{ name, why string }

func (e *lostSecretError) Error() string {
	return fmt.Sprintf("Secret %[1]s does not exist, and is not generated, as %[2]s. Restore it, or give it a value yourself: "+
		"kubectl create secret generic %[1]s --from-literal=%[3]s=VALUE", e.name, e.why, appv1.GeneratedSecretKey)
}

// madeSecrets returns the app's AnnotationGenerated. A name stays when its entry goes, as the Secret does.
func madeSecrets(found snapshot.Secrets) string {
	names := strings.FieldsFunc(found.Made, func(r rune) bool { return r == ',' })
	for _, secret := range found.Present {
		names = append(names, secret.Name)
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ",")
}

// whyLost says why a missing Secret may have had a value, or returns "".
func whyLost(app resolve.App, snap snapshot.Snapshot, secret appv1.GeneratedSecret) string {
	switch {
	case slices.Contains(strings.Split(snap.Secrets.Made, ","), secret.Name):
		return "it has had a value before"
	case app.Labels[appv1.LabelVeleroRestore] != "":
		return "the app is restored from a backup, whose data may need the value that it had"
	case snap.Secrets.OlderClaim != "":
		return "the app has a claim that is older than itself, " + snap.Secrets.OlderClaim + ", whose data may need an earlier value"
	}
	return ""
}

// generateSecrets makes those that have never existed, and holds the app until it has them all.
func (p Pass) generateSecrets(ctx context.Context, app resolve.App, snap snapshot.Snapshot, held hold.Hold) hold.Hold {
	if held.Level >= hold.StopOnly {
		return hold.Hold{}
	}
	// The pods' config hash is made from the cache, and would otherwise change under them.
	awaitCache := hold.Hold{Level: hold.NoStatus, Until: snap.Now.Add(time.Second)}
	if snap.Secrets.Uncached {
		return awaitCache
	}
	var faults []error
	for _, secret := range snap.Secrets.Present {
		if secret.App != "" && secret.App != app.Name {
			faults = append(faults, fmt.Errorf("Secret %s: %w", app.SecretName(secret.GeneratedSecret), //nolint:staticcheck // Secret is a kind
				&ssa.NameTakenError{Why: fmt.Sprintf("its label %s gives it to %q", appv1.LabelName, secret.App)}))
		}
	}
	made := false
	for _, secret := range snap.Secrets.Absent {
		if why := whyLost(app, snap, secret); why != "" {
			faults = append(faults, &lostSecretError{app.SecretName(secret), why})
		} else if err := p.generate(ctx, app, secret); err != nil {
			faults = append(faults, &object.ChildError{Ref: object.Ref{Kind: "Secret", Name: app.SecretName(secret)}, Err: err})
		} else {
			made = true
		}
	}
	if made {
		return awaitCache
	} else if len(faults) > 0 {
		return hold.Hold{Level: hold.NoAdvance, Refused: true, Err: faults[0]}
	}
	return hold.Hold{}
}

func (p Pass) generate(ctx context.Context, app resolve.App, secret appv1.GeneratedSecret) error {
	var random strings.Builder
	length := int(ptr.Deref(secret.Length, defaultSecretLength))
	for random.Len() < length {
		random.WriteString(rand.Text())
	}
	value := random.String()[:length]
	err := p.Applier.ApplyOnce(ctx, render.GeneratedSecret(app, secret, value))
	if refusal, is := errors.AsType[*apierrors.StatusError](err); is {
		// An admission policy may quote what it refuses.
		refusal.ErrStatus.Message = strings.NewReplacer(value, "***", base64.StdEncoding.EncodeToString([]byte(value)), "***").Replace(refusal.ErrStatus.Message)
	}
	return err
}
