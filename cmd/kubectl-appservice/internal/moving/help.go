package moving

const importHelp = `Print AppServices for Deployments, StatefulSets, DaemonSets and CronJobs, with their Services and,
where they fit, their autoscalers, budgets, Ingresses, routes and hook Jobs. Nothing is changed
until you apply them. With -f or -k, no cluster is needed. Remarks say what is left alone, and why.

Which workloads become one app:
  - Those with the same image and the same release, which is read from the label
    app.kubernetes.io/instance or release, or from Helm's annotation. With no release, it is enough
    to share an app label, the first word of their names, or a Secret or ConfigMap in their env.
  - The one that takes traffic is the main process. The others keep their pod templates and
    selectors, and their entries in processes hold only what differs.
  - If a selector matches another workload's pods too, selectorLabels gets a further label of its
    own pods. With no such label, two Deployments stay apart.
  - If a workload's name is not valid for an app, or another kind has it too, the app gets a similar
    name, and workloadName. Beside a CronJob shop-backup or shop-restore, the app of a Deployment
    shop is named shop-deployment, as an app keeps those names for its backups.

The main container, which gives spec.image, is the first of these:
  1. The one that --main-container names.
  2. The one that the annotation kubectl.kubernetes.io/default-container names.
  3. The one that a Service leads to, not counting metrics ports, unless it is a proxy: its name or
     its image's contains proxy, nginx, openresty, envoy, caddy, httpd, apache, traefik or varnish.
  4. The one whose image a hook Job of the release runs, or a Deployment or CronJob that no Service
     leads to, other than as a sidecar. Proxies, busybox, alpine, curl, kubectl, redis, valkey and
     memcached do not count.
  5. The proxy that a Service leads to, or else the first.

Hook Jobs of Helm and Argo CD:
  - pre-upgrade, PreSync, and Sync up to the main workload's wave become PreDeploy. post-upgrade,
    PostSync and a later Sync become PostDeploy, unless new pods need them: a workload has a later
    wave or weight, or an init container seems to wait for a migration.
  - They run by weight or wave, and then by name. The first is hooks.preDeploy or hooks.postDeploy
    if that can describe its pod, and any other is an entry of processes.
  - backoffLimit is kept, so it is 6 if there was none, and each try gets a new pod.
    activeDeadlineSeconds becomes timeoutSeconds, 600 if there was none. Pod labels are kept, except
    those that select the app's pods.
  - A Job does not become a hook if it:
      runs only at the install;
      needs a ServiceAccount, role, Secret, ConfigMap or claim that is itself a hook, and is deleted
        after each run;
      is read from the cluster, and needs such an object that was not read (--rest looks for those);
      runs another version of the app's image, or has that image only in an init container;
      has a field that a hook lacks, such as completions, podFailurePolicy or a probe;
      is named by an init container of the app, as a hook's Job has another name;
      has labels by which a NetworkPolicy tells it from the hook.

Other objects:
  - An autoscaler or a budget gets its workload's labels. A budget also gets the workload's
    selector, if that selects the same pods.
  - An Ingress that leads to no app's own Service still moves, and a remark names its app.
  - A remark names any Service that a ServiceMonitor would newly select by an inherited label.
  - A container that has the image of another app keeps it when that app gets a new one.

What --rest writes:
  - From a cluster, all else in the namespace that no controller made, except Jobs and Helm's
    records. It has no cluster-scoped object.
  - A Secret from a file gets the live Secret's data, or is left out if that cannot be read. One
    with no data stays as it is.
  - An object is left out if it holds a value of such a Secret, as it is or in base64, that differs
    from the cluster's or could not be compared. Values of under 8 characters, or that are part of
    an object's name, are not looked for.
  - If such a value is a certificate, the chart may have generated its CA. So objects with a
    caBundle or a certificate are left out too, unless one of those Secrets has it in the cluster.
  - A Job from a file is suspended, unless it became a hook. One of another API than batch is left
    out.
  - Other hooks for an install, an upgrade or a sync become ordinary objects, except Pods and
    Workflows. Those are left out, as are hooks for a test, a failed sync, a rollback or the
    deletion, and Argo CD's Skip.
  - Helm's labels and annotations, and those of Argo CD's hooks, are removed, except in pod
    templates and where a ServiceMonitor selects a Service by one.`

const exportHelp = `Print an app as plain manifests, with no trace of the operator. Hooks, canaries, rollback,
notifications, self-healing and alerts need the operator, and are left out. So are generated
Secrets, and the claims that a StatefulSet makes for its pods.

It prints the spec's revision, without the operator's keys in selectors and pod templates, which
suits another cluster. In the labels that policies, backups and monitors select by, ops/ replaces
app.nebula.io/, and further processes select their pods by ops/name and ops/process.

--in-place keeps each selector and pod template as they run, so that applying the output restarts
nothing. During a canary, and after a failed, aborted or rolled back release, it prints the serving
revision with its processes, ports and files. As a selector cannot change, it keeps the
app.nebula.io/ labels throughout if the app has further processes, or if its network rules name an
app that has.`
