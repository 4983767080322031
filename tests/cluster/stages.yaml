# What kwok does in place of a kubelet. docs/development.md lists the image names that make a pod fail.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: node-start
spec:
  resourceRef: {apiGroup: v1, kind: Node}
  selector:
    matchExpressions:
      - jq: {key: .status.phase, operator: NotIn, values: [Running]}
  steps:
    - patch:
        subresource: status
        root: status
        template: |
          phase: Running
          nodeInfo: {kubeletVersion: simulated, operatingSystem: linux, architecture: amd64}
          conditions:
            - type: Ready
              status: "True"
              reason: KubeletReady
              message: this node is simulated and runs no containers
              lastHeartbeatTime: {{ Now | Quote }}
              lastTransitionTime: {{ Now | Quote }}
---
# A pod gets its final status in one step. Only a pod with no startTime matches, so a status that a test
# writes afterwards stays. A failing init container leaves the later ones waiting with PodInitializing.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: pod-start
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
      - jq: {key: .status.startTime, operator: DoesNotExist}
      - jq: {key: .metadata.deletionTimestamp, operator: DoesNotExist}
  steps:
    - patch:
        subresource: status
        root: status
        template: |
          {{ $now := Now }}
          {{ $isJob := ne .spec.restartPolicy "Always" }}
          {{ $completed := dict "exitCode" 0 "reason" "Completed" "startedAt" $now "finishedAt" $now }}
          {{ $statuses := dict "initContainers" list "containers" list }}
          {{ $initialized := true }}
          {{ $pulling := false }}
          {{ $failed := false }}
          {{ $running := false }}
          {{ $unready := list }}
          {{ $sidecars := list }}

          {{ range $group := list "initContainers" "containers" }}
          {{ range index $.spec $group }}
            {{ $isInit := eq $group "initContainers" }}
            {{ $isSidecar := and $isInit (eq (.restartPolicy | default "") "Always") }}
            {{ $s := dict "name" .name "image" .image "imageID" "" "ready" false "started" false "restartCount" 0 }}

            {{ if not $initialized }}
              {{ $_ := set $s "state" (dict "waiting" (dict "reason" "PodInitializing")) }}

            {{ else if regexMatch "missing|typo" .image }}
              {{ $pulling = true }}
              {{ $message := printf "Back-off pulling image %q: ErrImagePull: failed to pull and unpack image %q: not found" .image .image }}
              {{ $_ := set $s "state" (dict "waiting" (dict "reason" "ImagePullBackOff" "message" $message)) }}

            {{ else if regexMatch "crash|oom" .image }}
              {{ $exit := dict "exitCode" 1 "reason" "Error" "startedAt" $now "finishedAt" $now }}
              {{ if contains "oom" .image }}
                {{ $_ := set $exit "exitCode" 137 }}
                {{ $_ := set $exit "reason" "OOMKilled" }}
              {{ end }}
              {{ if and $isJob (not $isSidecar) }}
                {{ $failed = true }}
                {{ $_ := set $s "state" (dict "terminated" $exit) }}
              {{ else }}
                {{ $message := printf "back-off 40s restarting failed container=%s pod=%s_%s(%s)" .name $.metadata.name $.metadata.namespace $.metadata.uid }}
                {{ $_ := set $s "state" (dict "waiting" (dict "reason" "CrashLoopBackOff" "message" $message)) }}
                {{ $_ := set $s "lastState" (dict "terminated" $exit) }}
                {{ $_ := set $s "restartCount" 3 }}
              {{ end }}

            {{ else if or $isSidecar (contains "unready" .image) (not (or $isInit $isJob)) }}
              {{ if $isSidecar }}{{ $sidecars = append $sidecars $s }}{{ else }}{{ $running = true }}{{ end }}
              {{ $_ := set $s "state" (dict "running" (dict "startedAt" $now)) }}
              {{ $_ := set $s "started" true }}
              {{ $_ := set $s "ready" (not (contains "unready" .image)) }}

            {{ else }}
              {{ $_ := set $s "state" (dict "terminated" $completed) }}
              {{ $_ := set $s "ready" $isInit }}
            {{ end }}

            {{/* An init container holds up the rest until it completes; a sidecar, until it starts. */}}
            {{ if and $isInit (not (ternary $s.started $s.ready $isSidecar)) }}{{ $initialized = false }}{{ end }}
            {{ if and (not $s.ready) (or $isSidecar (not $isInit)) }}{{ $unready = append $unready .name }}{{ end }}
            {{ $_ := set $statuses $group (append (get $statuses $group) $s) }}
          {{ end }}
          {{ end }}

          {{ $phase := "Running" }}
          {{ if not $initialized }}{{ $phase = ternary "Failed" "Pending" $failed }}
          {{ else if $pulling }}{{ $phase = "Pending" }}
          {{ else if and $isJob (not $running) }}{{ $phase = ternary "Failed" "Succeeded" $failed }}
          {{ end }}
          {{ $ended := has $phase (list "Failed" "Succeeded") }}
          {{ if $ended }}{{ range $sidecars }}
            {{ $_ := set . "state" (dict "terminated" $completed) }}
            {{ $_ := set . "started" false }}
            {{ $_ := set . "ready" false }}
          {{ end }}{{ end }}

          phase: {{ $phase }}
          startTime: {{ $now | Quote }}
          hostIP: {{ NodeIPWith .spec.nodeName | Quote }}
          podIP: {{ PodIPWith .spec.nodeName (.spec.hostNetwork | default false) .metadata.uid .metadata.name .metadata.namespace | Quote }}
          initContainerStatuses: {{ toJson $statuses.initContainers }}
          containerStatuses: {{ toJson $statuses.containers }}
          conditions:
            - type: Initialized
              lastTransitionTime: {{ $now | Quote }}
              {{ if $initialized }}
              status: "True"
              {{ else }}
              status: "False"
              reason: ContainersNotInitialized
              {{ end }}
            {{ range list "ContainersReady" "Ready" }}
            - type: {{ . }}
              lastTransitionTime: {{ $now | Quote }}
              {{ if $ended }}
              status: "False"
              reason: {{ ternary "PodFailed" "PodCompleted" $failed }}
              {{ else if $unready }}
              status: "False"
              reason: ContainersNotReady
              message: "containers with unready status: [{{ join " " $unready }}]"
              {{ else }}
              status: "True"
              {{ end }}
            {{ end }}
---
# Finalizers are left to their owners, as a kubelet leaves them: the Job controller counts pods by its own.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: pod-stop
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
      - jq: {key: .metadata.deletionTimestamp, operator: Exists}
  steps:
    - delete: true
