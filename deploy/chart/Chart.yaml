apiVersion: v2
name: appservice-operator
description: Turns each AppService into the Kubernetes objects that run it, by server-side apply.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
