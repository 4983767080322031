// Package metrics defines the operator's Prometheus metrics.
package metrics

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
)

const listTimeout = 5 * time.Second

func perApp(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, append([]string{"namespace", "name"}, labels...), nil)
}

var (
	ready         = perApp("appservice_ready", "1 if the app's current generation is Ready.", "phase", "reason")
	available     = perApp("appservice_available", "1 if the app has a ready pod. At 0, the reason DeploymentUnavailable says that it should have one.", "reason")
	releaseFailed = perApp("appservice_release_failed", "1 while the app's release stands failed.")
	backupSuccess = perApp("appservice_backup_last_success_timestamp_seconds", "When the app's last good backup ended.")
	backupOverdue = perApp("appservice_backup_overdue_timestamp_seconds", "When the app's next good backup is overdue.")
	processReady  = perApp("appservice_process_ready", "1 if the process is rolled out and not stopped.", "process", "reason")
	runFailed     = perApp("appservice_run_failed", "1 while a scheduled process's last run stands failed, or cannot start.", "process")
	runSuccess    = perApp("appservice_run_last_success_timestamp_seconds", "When a scheduled process last ended well.", "process")
)

// Metrics is a prometheus.Collector. Its gauges are computed from the cached AppServices
// at each scrape, so they need no updating, and a deleted app leaves no series behind.
type Metrics struct {
	apps                                                  client.Reader
	releases, repairs, isolations, applies, notifications *prometheus.CounterVec
	releaseSeconds                                        *prometheus.HistogramVec
	// unassigned holds the names of the apps that have left this shard, and that no other has taken.
	unassigned *sync.Map
}

// New returns Metrics that read AppServices from apps, which should be a cache.
func New(apps client.Reader) *Metrics {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	return &Metrics{
		apps:          apps,
		unassigned:    &sync.Map{},
		releases:      counter("appservice_releases_total", "Releases that ended, by outcome.", "namespace", "name", "outcome"),
		repairs:       counter("appservice_drift_repairs_total", "Applies that took fields back from others.", "namespace", "name", "kind"),
		isolations:    counter("appservice_pods_isolated_total", "Pods that self-healing took out of service.", "namespace", "name"),
		applies:       counter("appservice_applies_total", "Applies that were sent, or skipped as changing nothing.", "kind", "result"),
		notifications: counter("appservice_notifications_total", "Requests that have carried a notification.", "destination", "result"),
		releaseSeconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "appservice_release_duration_seconds", Help: "Time from a release's start to its end.",
			Buckets: prometheus.ExponentialBuckets(5, 2, 13),
		}, []string{"outcome"}),
	}
}

// Released counts a release that has ended.
func (m *Metrics) Released(app client.Object, outcome string, took time.Duration) {
	m.releases.WithLabelValues(app.GetNamespace(), app.GetName(), outcome).Inc()
	m.releaseSeconds.WithLabelValues(outcome).Observe(took.Seconds())
}

// Repaired counts a repair of drift.
func (m *Metrics) Repaired(app client.Object, kind string) {
	m.repairs.WithLabelValues(app.GetNamespace(), app.GetName(), kind).Inc()
}

// Isolated counts a pod taken out of service.
func (m *Metrics) Isolated(app client.Object) {
	m.isolations.WithLabelValues(app.GetNamespace(), app.GetName()).Inc()
}

// Notified counts a request to a destination.
func (m *Metrics) Notified(destination, result string) {
	m.notifications.WithLabelValues(destination, result).Inc()
}

// Applied counts the applies among some writes.
func (m *Metrics) Applied(results ...object.Result) {
	for _, result := range results {
		if result.Sent {
			m.applies.WithLabelValues(result.Kind, "sent").Inc()
		} else if result.Action == object.Unchanged {
			m.applies.WithLabelValues(result.Kind, "skipped").Inc()
		}
	}
}

// SetUnassigned starts or stops reporting an app that is in no shard's cache as not ready.
func (m *Metrics) SetUnassigned(app types.NamespacedName, unassigned bool) {
	if unassigned {
		m.unassigned.Store(app, true)
	} else {
		m.unassigned.Delete(app)
	}
}

// Forget deletes the counters of a deleted app.
func (m *Metrics) Forget(app types.NamespacedName) {
	for _, counter := range []*prometheus.CounterVec{m.releases, m.repairs, m.isolations} {
		counter.DeletePartialMatch(prometheus.Labels{"namespace": app.Namespace, "name": app.Name})
	}
}

func (m *Metrics) vectors() []prometheus.Collector {
	return []prometheus.Collector{m.releases, m.repairs, m.isolations, m.applies, m.notifications, m.releaseSeconds}
}

// Describe implements prometheus.Collector.
func (m *Metrics) Describe(out chan<- *prometheus.Desc) {
	for _, vector := range m.vectors() {
		vector.Describe(out)
	}
	for _, gauge := range []*prometheus.Desc{ready, available, releaseFailed, backupSuccess, backupOverdue, processReady, runFailed, runSuccess} {
		out <- gauge
	}
}

// Collect implements prometheus.Collector.
func (m *Metrics) Collect(out chan<- prometheus.Metric) {
	for _, vector := range m.vectors() {
		vector.Collect(out)
	}
	ctx, cancel := context.WithTimeout(context.Background(), listTimeout)
	defer cancel()
	var apps appv1.AppServiceList
	if err := m.apps.List(ctx, &apps, client.UnsafeDisableDeepCopy); err != nil {
		out <- prometheus.NewInvalidMetric(ready, err)
	}
	for i := range apps.Items {
		// An app that has come back must not have two series.
		m.unassigned.Delete(client.ObjectKeyFromObject(&apps.Items[i]))
		CollectApp(out, &apps.Items[i])
	}
	for key := range m.unassigned.Range {
		app, _ := key.(types.NamespacedName)
		out <- prometheus.MustNewConstMetric(ready, prometheus.GaugeValue, 0, app.Namespace, app.Name, string(appv1.PhaseDegraded), appv1.ReasonUnassigned)
	}
}

// CollectApp sends the series that an app's status gives.
func CollectApp(out chan<- prometheus.Metric, app *appv1.AppService) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, append([]string{app.Namespace, app.Name}, labels...)...)
	}
	if c := meta.FindStatusCondition(app.Status.Conditions, appv1.ConditionReady); c != nil && c.ObservedGeneration == app.Generation {
		gauge(ready, oneIf(c.Status == metav1.ConditionTrue), string(app.Status.Phase), c.Reason)
	} else {
		gauge(ready, 0, string(appv1.PhasePending), "NotObserved")
	}
	// An edit that the operator has not seen yet does not end an outage, so the generation plays no part.
	if c := meta.FindStatusCondition(app.Status.Conditions, appv1.ConditionAvailable); c != nil {
		reason := c.Reason
		if c.Status != metav1.ConditionTrue && app.DeletionTimestamp != nil {
			reason = appv1.ReasonTerminating
		}
		gauge(available, oneIf(c.Status == metav1.ConditionTrue), reason)
	}
	for _, process := range app.Status.Processes {
		gauge(processReady, oneIf(process.Ready), process.Name, cmp.Or(process.Reason, appv1.ReasonRolledOut))
		if strings.HasPrefix(process.Workload, string(appv1.WorkloadCronJob)+"/") {
			gauge(runFailed, oneIf(process.FailedJob != ""), process.Name)
		}
		if process.LastSuccess != nil {
			gauge(runSuccess, float64(process.LastSuccess.Unix()), process.Name)
		}
	}
	if release := app.Status.Release; release != nil {
		gauge(releaseFailed, oneIf(release.Stage == appv1.StageFailed || release.Stage == appv1.StagePostDeploy && hookHasFailed(app.Status)))
	}
	if backup := app.Status.Backup; backup != nil {
		for desc, at := range map[*prometheus.Desc]*metav1.Time{backupSuccess: backup.LastSuccess, backupOverdue: backup.OverdueAfter} {
			if at != nil {
				gauge(desc, float64(at.Unix()))
			}
		}
	}
}

// hookHasFailed looks among the warnings too, as a worse fault can be Ready's reason.
func hookHasFailed(status appv1.AppServiceStatus) bool {
	ready := meta.FindStatusCondition(status.Conditions, appv1.ConditionReady)
	return ready != nil && ready.Reason == appv1.ReasonHookFailed ||
		slices.ContainsFunc(status.Warnings, func(w appv1.Warning) bool { return w.Reason == appv1.ReasonHookFailed })
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

var (
	classApps   = prometheus.NewDesc("appservice_class_apps", "The apps of a class, by where they stand in its rollout.", []string{"class", "state"}, nil)
	classHalted = prometheus.NewDesc("appservice_class_halted", "1 while a class's rollout is halted by an app that it broke.", []string{"class"}, nil)
)

// Classes is a prometheus.Collector of the status of the classes that it returns, which should be cached.
type Classes func(context.Context) ([]appv1.AppServiceClass, error)

// Describe implements prometheus.Collector.
func (Classes) Describe(out chan<- *prometheus.Desc) {
	out <- classApps
	out <- classHalted
}

// Collect implements prometheus.Collector.
func (list Classes) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), listTimeout)
	defer cancel()
	classes, err := list(ctx)
	if err != nil {
		out <- prometheus.NewInvalidMetric(classHalted, err)
	}
	for i := range classes {
		name, status := classes[i].Name, &classes[i].Status
		out <- prometheus.MustNewConstMetric(classHalted, prometheus.GaugeValue, oneIf(status.Phase == appv1.ClassHalted), name)
		for state, count := range map[string]int32{
			"updated": status.Updated, "updating": status.Updating, "waiting": status.Waiting, "failed": status.Failed, "skipped": status.Skipped,
		} {
			out <- prometheus.MustNewConstMetric(classApps, prometheus.GaugeValue, float64(count), name, state)
		}
	}
}
