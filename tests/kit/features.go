package kit

// EveryFeature returns the spec of an app that uses all that the operator offers,
// and makes what it refers to.
func (s *Space) EveryFeature() string {
	s.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: "1"}}`)
	s.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: token}, stringData: {token: hunter2}}`)
	return `image: nginx:1.25, replicas: 2, port: 80,
		env: [{name: B, value: b}, {name: A, value: $(B)}, {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}],
		envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: token}}],
		resources: {requests: {cpu: "0.1", memory: 1024Mi}},
		pod: {labels: {team: a}, annotations: {note: b}, securityContext: {}, volumes: [{name: tmp, emptyDir: {}}],
			initContainers: [{name: init, image: "busybox:1"}], extraContainers: [{name: side, image: "busybox:1"}]},
		childLabels: {team: a}, childAnnotations: {note: b},
		serviceAccount: {create: true, annotations: {role: x}},
		service: {type: NodePort}, extraServices: [{name: pods, clusterIP: None}],
		configFiles: [{path: /etc/a.conf, content: a}],
		ingress: {hosts: [` + s.Name + `.example.com], tlsSecretName: tls},
		route: {parentRefs: [{name: public}], hostnames: [a.example.com]},
		autoscaling: {minReplicas: 2, maxReplicas: 4, targetCPUUtilization: 50, behavior: {scaleDown: {stabilizationWindowSeconds: 60}}},
		disruptionBudget: {maxUnavailable: 1},
		network: {profile: Isolated, allowFrom: [{app: other, ports: [{port: 80}]}], allowTo: [{cidr: 192.0.2.0/24}]},
		storage: [{name: data, size: 1Gi, mountPath: /data, accessModes: [ReadWriteMany]}],
		monitoring: {alerts: true}, verticalAutoscaling: {mode: Recommend},
		selfHealing: {checks: [{name: up, query: up, min: 1}]},
		backup: {schedule: "@yearly", save: {command: [save]}, restore: {command: [restore]}},
		hooks: {preDeploy: {command: [migrate]}},
		rollout: {revisionHistoryLimit: 5, autoRollback: true, canary: {steps: [{weight: 50, hold: 0s}]}}`
}
