version: "2"

run:
  build-tags: [e2e, ecosystem]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - forbidigo
    - gocritic
    - intrange
    - loggercheck
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      # The layers of docs/architecture.md. Each rule keeps one layer's packages from all those below it.
      rules:
        below-merge:
          list-mode: lax
          files: ["**/controllers/{object,ownership,promql,shard,metrics,internal/fairqueue,internal/intern,internal/reuse,ssa}/*.go", "!$test"]
          deny:
            - {pkg: nebula.io/appservice-operator/controllers/merge, desc: a later layer}
            - {pkg: nebula.io/appservice-operator/controllers/schema, desc: a later layer}
        below-resolve:
          list-mode: lax
          files: ["**/controllers/{object,ownership,promql,shard,metrics,internal/fairqueue,internal/intern,internal/reuse,ssa,merge,schema}/*.go", "!$test"]
          deny:
            - {pkg: nebula.io/appservice-operator/controllers/resolve, desc: a later layer}
            - {pkg: nebula.io/appservice-operator/controllers/class, desc: a later layer}
            - {pkg: nebula.io/appservice-operator/controllers/advice, desc: a later layer}
        below-workload:
          list-mode: lax
          files: ["**/controllers/{object,ownership,promql,shard,metrics,internal/fairqueue,internal/intern,internal/reuse,ssa,merge,schema,resolve,class,advice}/*.go", "!$test"]
          deny:
            - {pkg: nebula.io/appservice-operator/controllers/workload, desc: a later layer}
            - {pkg: nebula.io/appservice-operator/controllers/kinds, desc: a later layer}
            - {pkg: nebula.io/appservice-operator/controllers/diagnose, desc: a later layer}
        below-preserved:
          list-mode: lax
          files: ["**/controllers/{object,ownership,promql,shard,metrics,internal/fairqueue,internal/intern,internal/reuse,ssa,merge,schema,resolve,class,advice,workload,kinds,diagnose}/*.go", "!$test"]
          deny:
            - {pkg: nebula.io/appservice-operator/controllers/preserved, desc: a later layer}
            - {pkg: nebula.io/appservice-operator/controllers/revision, desc: a later layer}
        below-record:
          list-mode: lax
          files: ["**/controllers/{object,ownership,promql,shard,metrics,internal/fairqueue,internal/intern,internal/reuse,ssa,merge,schema,resolve,class,advice,workload,kinds,diagnose,preserved,revision}/*.go", "!$test"]
          deny:
            - {pkg: nebula.io/appservice-operator/controllers/record, desc: a later layer}
            - {pkg: nebula.io/appservice-operator/controllers/history, desc: a later layer}
            - {pkg: nebula.io/appservice-operator/controllers/restore, desc: a later layer}
        below-snapshot:
          list-mode: lax
          files: ["**/controllers/{object,ownership,promql,shard,metrics,internal/fairqueue,internal/intern,internal/reuse,ssa,merge,schema,resolve,class,advice,workload,kinds,diagnose,preserved,revision,record,history,restore}/*.go", "!$test"]
          deny:
            - {pkg: nebula.io/appservice-operator/controllers/snapshot, desc: a later layer}
            - {pkg: nebula.io/appservice-operator/controllers/hold, desc: a later layer}
        below-release:
          list-mode: lax
          files: ["**/controllers/{object,ownership,promql,shard,metrics,internal/fairqueue,internal/intern,internal/reuse,ssa,merge,schema,resolve,class,advice,workload,kinds,diagnose,preserved,revision,record,history,restore,snapshot,hold}/*.go", "!$test"]
          deny:
            - {pkg: nebula.io/appservice-operator/controllers/release, desc: a later layer}
        below-traffic:
          list-mode: lax
          files: ["**/controllers/{object,ownership,promql,shard,metrics,internal/fairqueue,internal/intern,internal/reuse,ssa,merge,schema,resolve,class,advice,workload,kinds,diagnose,preserved,revision,record,history,restore,snapshot,hold,release}/*.go", "!$test"]
          deny:
            - {pkg: nebula.io/appservice-operator/controllers/traffic, desc: a later layer}
        below-render:
          list-mode: lax
          files: ["**/controllers/{object,ownership,promql,shard,metrics,internal/fairqueue,internal/intern,internal/reuse,ssa,merge,schema,resolve,class,advice,workload,kinds,diagnose,preserved,revision,record,history,restore,snapshot,hold,release,traffic}/*.go", "!$test"]
          deny:
            - {pkg: nebula.io/appservice-operator/controllers/render, desc: a later layer}
            - {pkg: nebula.io/appservice-operator/controllers/status, desc: a later layer}
            - {pkg: nebula.io/appservice-operator/controllers/healing, desc: a later layer}
            - {pkg: nebula.io/appservice-operator/controllers/outbox, desc: a later layer}
        below-watch:
          list-mode: lax
          files: ["**/controllers/{object,ownership,promql,shard,metrics,internal/fairqueue,internal/intern,internal/reuse,ssa,merge,schema,resolve,class,advice,workload,kinds,diagnose,preserved,revision,record,history,restore,snapshot,hold,release,traffic,render,status,healing,outbox}/*.go", "!$test"]
          deny:
            - {pkg: nebula.io/appservice-operator/controllers/watch, desc: a later layer}
            - {pkg: nebula.io/appservice-operator/controllers/observe, desc: a later layer}
            - {pkg: nebula.io/appservice-operator/controllers/notify, desc: a later layer}
            - {pkg: nebula.io/appservice-operator/controllers/internal/adoption, desc: a later layer}
        below-preview:
          list-mode: lax
          files: ["**/controllers/{object,ownership,promql,shard,metrics,internal/fairqueue,internal/intern,internal/reuse,ssa,merge,schema,resolve,class,advice,workload,kinds,diagnose,preserved,revision,record,history,restore,snapshot,hold,release,traffic,render,status,healing,outbox,watch,observe,notify,internal/adoption}/*.go", "!$test"]
          deny:
            - {pkg: nebula.io/appservice-operator/controllers/preview, desc: a later layer}
            - {pkg: nebula.io/appservice-operator/controllers/admission, desc: a later layer}
        below-appservice:
          list-mode: lax
          files: ["**/controllers/{object,ownership,promql,shard,metrics,internal/fairqueue,internal/intern,internal/reuse,ssa,merge,schema,resolve,class,advice,workload,kinds,diagnose,preserved,revision,record,history,restore,snapshot,hold,release,traffic,render,status,healing,outbox,watch,observe,notify,internal/adoption,preview,admission}/*.go", "!$test"]
          deny:
            - {pkg: nebula.io/appservice-operator/controllers/appservice, desc: a later layer}
            - {pkg: nebula.io/appservice-operator/controllers/internal/fleet, desc: a later layer}
        leaves:
          list-mode: lax
          files: ["**/controllers/{object,ownership,promql,shard,metrics,internal/fairqueue,internal/intern,internal/reuse}/*.go", "!$test"]
          deny:
            - {pkg: nebula.io/appservice-operator/controllers/ssa, desc: a leaf imports only object and the internal helpers}
            - {pkg: nebula.io/appservice-operator/controllers/ownership, desc: a leaf imports only object and the internal helpers}
            - {pkg: nebula.io/appservice-operator/controllers/promql, desc: a leaf imports only object and the internal helpers}
            - {pkg: nebula.io/appservice-operator/controllers/shard, desc: a leaf imports only object and the internal helpers}
            - {pkg: nebula.io/appservice-operator/controllers/metrics, desc: a leaf imports only object and the internal helpers}
        ssa:
          list-mode: lax
          files: ["**/controllers/ssa/*.go", "!$test"]
          deny:
            - {pkg: nebula.io/appservice-operator/apis, desc: ssa knows nothing of AppServices}
            - {pkg: nebula.io/appservice-operator/controllers/shard, desc: ssa knows nothing of AppServices}
            - {pkg: nebula.io/appservice-operator/controllers/promql, desc: ssa knows nothing of AppServices}
            - {pkg: nebula.io/appservice-operator/controllers/metrics, desc: ssa knows nothing of AppServices}
        pure:
          list-mode: lax
          files: ["**/controllers/{merge,schema,resolve,class,advice,workload,kinds,diagnose,preserved,revision,record,history,restore,snapshot,hold,release,traffic,render,status,healing,outbox}/*.go", "!$test"]
          deny:
            - {pkg: nebula.io/appservice-operator/controllers/ssa, desc: only observe reads and only ssa writes}
            - {pkg: k8s.io/client-go/kubernetes$, desc: only observe reads and only ssa writes}
            - {pkg: k8s.io/client-go/rest, desc: only observe reads and only ssa writes}
            - {pkg: net/http, desc: only observe reads and only ssa writes}
        render:
          list-mode: lax
          files: ["**/controllers/render/*.go", "!$test"]
          deny:
            - {pkg: nebula.io/appservice-operator/controllers/snapshot, desc: render sees no live object}
            - {pkg: sigs.k8s.io/controller-runtime, desc: render sees no live object}
    errcheck:
      exclude-functions:
        - (*os.File).Close
        - (io.ReadCloser).Close
        - (net.Listener).Close
        - (*net.TCPListener).Close
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: \.(Create|Update|UpdateStatus|CreateOrUpdate|CreateOrPatch)$
          pkg: ^(sigs\.k8s\.io/controller-runtime/pkg/(client|controller/controllerutil)|k8s\.io/client-go/(kubernetes|dynamic)|nebula\.io/appservice-operator/controllers)
          msg: the operator writes only by server-side apply, through controllers/ssa
    nolintlint:
      require-explanation: true
      require-specific: true
    thelper:
      test:
        begin: false # the functions in a test table should report their own lines
  exclusions:
    rules:
      # Tests and tools play the other writers in a cluster.
      - linters: [forbidigo]
        path-except: ^controllers/
      - linters: [forbidigo]
        path: _test\.go$
      # Gomega's matchers are made to be read without a prefix.
      - linters: [revive]
        path: _test\.go$
        text: ^dot-imports
        source: onsi/gomega

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [nebula.io/appservice-operator]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
