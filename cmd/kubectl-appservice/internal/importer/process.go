package importer

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// asProcessOf describes the workload by how it differs from an app's main process.
func (c *conversion) asProcessOf(app *appv1.AppService) appv1.Process {
	main, own := &app.Spec, &c.app.Spec
	p := appv1.Process{
		Name: processName(app, c.workload.Name, maxProcessName), Port: own.Port, Ports: own.Ports,
		Replicas: own.Replicas, Stopped: own.Stopped, Autoscaling: own.Autoscaling, DisruptionBudget: own.DisruptionBudget, CronJob: own.CronJob,
		ChildAnnotations: without(own.ChildAnnotations, main.ChildAnnotations),
	}
	inherited := merged(map[string]string{appv1.LabelApp: app.Name}, main.ChildLabels)
	p.ChildLabels = without(own.ChildLabels, inherited)
	if label, had := c.workload.typed.GetLabels()[appv1.LabelApp]; had {
		p.ChildLabels = without(merged(own.ChildLabels, map[string]string{appv1.LabelApp: label}), inherited)
	}
	defaultName := app.CronJobName(p.Name)
	if !c.isScheduled() {
		defaultName = app.ProcessName(p.Name)
		p.SelectorLabels, p.Rollout = c.selectorLabels(), ownRollout(ptr.Deref(main.Rollout, appv1.Rollout{}), ptr.Deref(own.Rollout, appv1.Rollout{}))
		p.Service = c.processService(merged(inherited, p.ChildLabels))
	} else if selector := (&conversion{app: app, name: app.Name}).selectorLabels(); selector.AsSelectorPreValidated().Matches(labels.Set(c.template().Labels)) {
		// Only so may its pods keep the labels that select the app's.
		p.SelectorLabels = selector
	}
	p.WorkloadName = ifOther(defaultName, c.workload.Name)

	overridePod(&p, app, podOf(c.template(), int(own.ContainerIndex)))
	omitWholeLists(&p, app)
	if p.Pod != nil {
		if p.Pod.Labels = without(p.Pod.Labels, p.SelectorLabels); !c.isScheduled() {
			p.Pod.Labels = without(p.Pod.Labels, c.selectedLabels())
		}
		p.Pod = nilIfEmpty(p.Pod)
	}
	return p
}

func (c *conversion) processService(inheritedLabels map[string]string) *appv1.Service {
	service := ptr.Deref(c.app.Spec.Service, appv1.Service{})
	if i := slices.IndexFunc(c.services, func(s *source[*corev1.Service]) bool { return s.Name == c.app.ServiceName() }); i >= 0 {
		service.Name = c.ownName(c.services[i].entry)
		// As an app of its own it inherited this label, which something may select it by.
		if label, had := c.services[i].typed.Labels[appv1.LabelApp]; had {
			service.Labels = without(merged(service.Labels, map[string]string{appv1.LabelApp: label}), inheritedLabels)
		}
	}
	return nilIfEmpty(&service)
}

// ownRollout spells out Kubernetes' default wherever the main process has another value.
func ownRollout(main, own appv1.Rollout) *appv1.ProcessRollout {
	return nilIfEmpty(&appv1.ProcessRollout{
		Strategy:                override(main.Strategy, own.Strategy, appsv1.DeploymentStrategy{Type: appsv1.RollingUpdateDeploymentStrategyType}),
		MinReadySeconds:         override(main.MinReadySeconds, own.MinReadySeconds, 0),
		ProgressDeadlineSeconds: override(main.ProgressDeadlineSeconds, own.ProgressDeadlineSeconds, 600),
		RevisionHistoryLimit:    override(main.RevisionHistoryLimit, own.RevisionHistoryLimit, 10),
	})
}
