package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"nebula.io/appservice-operator/tests/cluster"
	"nebula.io/appservice-operator/tests/kit"
)

const (
	quiet       = 2 * time.Second
	idlePeriod  = 15 * time.Second
	secretUsers = 10
)

// measureRequests counts what the operator sends, by the API server's audit log.
func measureRequests(ctx context.Context, b *bench) error {
	operator, err := b.startOperator(ctx)
	if err != nil {
		return err
	}
	sent, err := b.sentDuring(ctx, quiet, func() error { _, err := b.createApps(ctx, hasStatus, nil); return err })
	if err != nil {
		return err
	}
	writes := len(slices.DeleteFunc(slices.Clone(sent), kit.IsRead))
	b.add("writes per new app", float64(writes)/float64(b.apps))
	b.add("reads past the cache, in all", float64(len(sent)-writes))
	if i := slices.IndexFunc(sent, kit.IsRead); i >= 0 {
		fmt.Fprintf(os.Stderr, "  the first: %s %s %s\n", sent[i].Verb, sent[i].Resource, sent[i].Name)
	}

	if sent, err = b.sentDuring(ctx, idlePeriod, func() error { return nil }); err != nil {
		return err
	}
	b.add(fmt.Sprintf("requests in %s of no change", idlePeriod), float64(len(sent)))

	operator.Kill()
	return errors.Join(b.measureRestart(ctx), b.measureSecretChange(ctx))
}

// sentDuring returns the requests, watches aside, from the start of act until a period of silence.
func (b *bench) sentDuring(ctx context.Context, silence time.Duration, act func() error) (sent []cluster.Request, err error) {
	began := time.Now()
	if err := act(); err != nil {
		return nil, err
	}
	err = untilSteady(ctx, silence, func() (float64, error) {
		all, err := b.Requests()
		sent = slices.DeleteFunc(all, func(r cluster.Request) bool { return r.Time.Before(began) || r.Verb == "watch" })
		return float64(len(sent)), err
	})
	return sent, err
}

func (b *bench) patchSpec(ctx context.Context, name, spec string) error {
	return b.Client.Patch(ctx, newApp(name), client.RawPatch(types.MergePatchType, []byte(`{"spec": `+spec+`}`)))
}

func (b *bench) setNewImage(ctx context.Context, name string) error {
	return b.patchSpec(ctx, name, `{"image": "`+newImage+`"}`)
}

// measureRestart edits an app that a restarted operator, which applies everything
// again, has not come to yet.
func (b *bench) measureRestart(ctx context.Context) error {
	const image = "nginx:edited"
	var edited time.Time
	sent, err := b.sentDuring(ctx, quiet, func() (err error) {
		if _, err := b.startWithMetrics(ctx); err != nil {
			return err
		}
		err = wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(ctx context.Context) (bool, error) {
			passes, _ := b.passes(ctx)
			return passes >= float64(b.apps)/20, nil
		})
		edited = time.Now()
		return errors.Join(err, b.patchSpec(ctx, appName(b.apps-1), `{"image": "`+image+`"}`))
	})
	sent = slices.DeleteFunc(sent, kit.IsRead)
	i := slices.IndexFunc(sent, func(r cluster.Request) bool {
		return r.Resource == "deployments" && strings.Contains(string(r.Body), image)
	})
	if err != nil || i < 0 {
		return errors.Join(err, errors.New("the edit was not applied"))
	}
	backlog, latency := sent[len(sent)-1].Time.Sub(sent[0].Time), sent[i].Time.Sub(edited)
	b.add("backlog after a restart: seconds", backlog.Seconds())
	b.add("an edit meanwhile: seconds", latency.Seconds())
	b.add("an edit meanwhile: share of the backlog", latency.Seconds()/backlog.Seconds())
	return nil
}

func (b *bench) measureSecretChange(ctx context.Context) error {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "shared"}, StringData: map[string]string{"a": "1"}}
	_, err := b.sentDuring(ctx, quiet, func() error {
		err := b.Client.Create(ctx, secret)
		for i := range secretUsers {
			err = errors.Join(err, b.patchSpec(ctx, appName(i), `{"envFrom": [{"secretRef": {"name": "shared"}}]}`))
		}
		return err
	})
	before, beforeErr := b.passes(ctx)
	sent, changeErr := b.sentDuring(ctx, quiet, func() error {
		secret.StringData = map[string]string{"a": "2"}
		return b.Client.Update(ctx, secret)
	})
	after, afterErr := b.passes(ctx)
	written := sets.New[string]()
	for _, request := range slices.DeleteFunc(sent, kit.IsRead) {
		written.Insert(request.Name)
	}
	b.add(fmt.Sprintf("a Secret of %d apps changed: passes", secretUsers), after-before)
	b.add(fmt.Sprintf("a Secret of %d apps changed: apps written", secretUsers), float64(written.Len()))
	return errors.Join(err, beforeErr, changeErr, afterErr)
}

func (b *bench) startWithMetrics(ctx context.Context) (_ *cluster.Operator, err error) {
	if b.metrics, err = cluster.FreeAddress(); err != nil {
		return nil, err
	}
	return b.startOperator(ctx, "--metrics-bind-address="+b.metrics)
}

// passes returns how many passes the operator has made.
func (b *bench) passes(ctx context.Context) (float64, error) {
	return b.metric(ctx, "controller_runtime_reconcile_total", "appservice")
}

// metric sums those series of one of the operator's counters that have all the given label values.
func (b *bench) metric(ctx context.Context, name string, values ...string) (total float64, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+b.metrics+"/metrics", nil)
	if err != nil {
		return 0, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(response.Body)
	for _, metric := range families[name].GetMetric() {
		has := sets.New[string]()
		for _, label := range metric.GetLabel() {
			has.Insert(label.GetValue())
		}
		if has.HasAll(values...) {
			total += metric.GetCounter().GetValue()
		}
	}
	return total, err
}
