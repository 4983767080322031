package main

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

// These parts measure what the apps of one namespace cost the others.

// measureSlowNamespace times edits of one app, before and while 64 apps in another
// namespace wait for a webhook that never answers.
func measureSlowNamespace(ctx context.Context, b *bench) error {
	const slowNamespace, slowApps = "slow", 64
	var calls atomic.Int32
	webhook := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	defer webhook.Close()
	defer webhook.CloseClientConnections()
	operator, err := b.startOperator(ctx)
	if err != nil {
		return err
	}
	defer operator.Kill()
	err = errors.Join(
		b.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: slowNamespace}}),
		b.Client.Create(ctx, deploymentWebhook(slowNamespace, webhook)),
		b.Client.Create(ctx, newApp(appName(0))),
	)
	if err := errors.Join(err, b.timeEdits(ctx, "an edit, quiet")); err != nil {
		return err
	}
	for i := range slowApps {
		app := newApp(appName(i))
		app.Namespace = slowNamespace
		if err := b.Client.Create(ctx, app); err != nil {
			return err
		}
	}
	if err := b.timeEdits(ctx, "an edit beside a slow namespace"); err != nil || calls.Load() > 0 {
		return err
	}
	return errors.New("the webhook was never called")
}

func deploymentWebhook(namespace string, server *httptest.Server) client.Object {
	return &registrationv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: namespace},
		Webhooks: []registrationv1.ValidatingWebhook{{
			Name: "slow.example.com",
			ClientConfig: registrationv1.WebhookClientConfig{
				URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
			},
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: namespace}},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{registrationv1.Create},
				Rule:       registrationv1.Rule{APIGroups: []string{"apps"}, APIVersions: []string{"v1"}, Resources: []string{"deployments"}},
			}},
			SideEffects:             new(registrationv1.SideEffectClassNone),
			AdmissionReviewVersions: []string{"v1"},
		}},
	}
}

// timeEdits edits an app each second, for longer than a webhook's time-out, and times each edit until status shows it.
func (b *bench) timeEdits(ctx context.Context, name string) error {
	var seconds []float64
	for range 11 {
		time.Sleep(time.Second)
		app, began := newApp(appName(0)), time.Now()
		edit := fmt.Appendf(nil, `{"spec": {"image": "nginx:%d"}}`, began.UnixNano())
		if err := b.Client.Patch(ctx, app, client.RawPatch(types.MergePatchType, edit)); err != nil {
			return err
		}
		err := wait.PollUntilContextCancel(ctx, 10*time.Millisecond, true, func(ctx context.Context) (bool, error) {
			err := b.Client.Get(ctx, client.ObjectKeyFromObject(app), app)
			return app.Status.ObservedGeneration == app.Generation, err
		})
		if err != nil {
			return err
		}
		seconds = append(seconds, time.Since(began).Seconds())
	}
	slices.Sort(seconds)
	b.add(name+": median seconds", seconds[len(seconds)/2])
	b.add(name+": most seconds", slices.Max(seconds))
	return nil
}

// measureLargeAnswers has 30 apps with 3 selfHealing checks, each of which gets 11,000 series.
func measureLargeAnswers(ctx context.Context, b *bench) error {
	const series, period = 11_000, 20 * time.Second
	all := make([]string, series)
	for i := range all {
		all[i] = fmt.Sprintf(`{"metric":{"__name__":"errors","container":"web","instance":"10.0.%d.%d:8080","job":"pods",`+
			`"namespace":"other","pod":"other-5d9c7b6f4-%05d"},"value":[1700000000.123,"0"]}`, i/256, i%256, i)
	}
	answer := []byte(`{"status":"success","data":{"resultType":"vector","result":[` + strings.Join(all, ",") + `]}}`)
	var queries atomic.Int32
	prometheus := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		queries.Add(1)
		_, _ = w.Write(answer)
	}))
	defer prometheus.Close()

	operator, err := b.startOperator(ctx, "--self-healing", "--prometheus-url="+prometheus.URL)
	if err != nil {
		return err
	}
	b.apps, b.customize = 30, func(app *appv1.AppService) {
		app.Spec.SelfHealing = &appv1.SelfHealing{}
		for _, name := range []string{"a", "b", "c"} {
			app.Spec.SelfHealing.Checks = append(app.Spec.SelfHealing.Checks, appv1.Check{Name: name, Query: name + "_errors", Max: new(1.0)})
		}
	}
	if _, err := b.createApps(ctx, func(app *appv1.AppService) bool { return kit.Is(app, appv1.ConditionReady) }, nil); err != nil {
		return err
	}
	before, beforeErr := operator.CPUSeconds()
	queries.Store(0)
	time.Sleep(period)
	after, afterErr := operator.CPUSeconds()
	b.add("large answers: queries a second", float64(queries.Load())/period.Seconds())
	b.add("large answers: cores", (after-before)/period.Seconds())
	return errors.Join(beforeErr, afterErr, b.addPeak("large answers", operator))
}

// measureLargeFiles has 60 apps, each with 900 KB of configFiles of its own, and restarts the operator.
func measureLargeFiles(ctx context.Context, b *bench) error {
	b.apps, b.customize = 60, func(app *appv1.AppService) {
		line := fmt.Sprintf("%-59s\n", "name = "+app.Name)
		app.Spec.ConfigFiles = []appv1.ConfigFile{{Path: "/etc/app.conf", Content: strings.Repeat(line, 900_000/len(line))}}
	}
	operator, err := b.startOperator(ctx)
	if err != nil {
		return err
	}
	if _, err := b.createApps(ctx, hasStatus, nil); err != nil {
		return err
	}
	if err := b.addPeak("large files, created", operator); err != nil {
		return err
	}
	operator.Kill()

	if operator, err = b.startWithMetrics(ctx); err != nil {
		return err
	}
	err = wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		passes, _ := b.passes(ctx)
		return passes >= float64(b.apps), nil
	})
	return errors.Join(err, b.addPeak("large files, restarted", operator))
}

func (b *bench) addPeak(name string, operator *cluster.Operator) error {
	peak, err := operator.PeakMemory()
	b.add(name+": peak MiB", float64(peak)/(1<<20))
	return err
}
