apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: appserviceclasses.app.nebula.io
spec:
  group: app.nebula.io
  names:
    kind: AppServiceClass
    listKind: AppServiceClassList
    plural: appserviceclasses
    shortNames:
    - appsvcclass
    singular: appserviceclass
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.apps
      name: Apps
      type: integer
    - jsonPath: .status.updated
      name: Updated
      type: integer
    - jsonPath: .status.failed
      name: Failed
      type: integer
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.skipped
      name: Skipped
      priority: 1
      type: integer
    - jsonPath: .status.revision
      name: Revision
      priority: 1
      type: string
    - jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: |-
          AppServiceClass holds defaults for the apps that name it. An edit of the
          defaults reaches those apps a few at a time, and halts at the first that it breaks.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: spec is the defaults, and how an edit of them is rolled out.
            properties:
              defaults:
                description: defaults fill the fields of the same names in each app's
                  spec. The app's own value wins.
                nullable: true
                properties:
                  childAnnotations:
                    additionalProperties:
                      maxLength: 262144
                      type: string
                    description: childAnnotations are put on every child's own metadata.
                      They never restart pods.
                    maxProperties: 256
                    nullable: true
                    type: object
                  childLabels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                    description: childLabels are put on every child's own metadata.
                      They never restart pods.
                    maxProperties: 256
                    nullable: true
                    type: object
                  disruptionBudget:
                    description: disruptionBudget is the main process's, in a Deployment
                      or a StatefulSet that has none of its own.
                    nullable: true
                    properties:
                      maxUnavailable:
                        anyOf:
                        - type: integer
                        - type: string
                        description: maxUnavailable is how many pods may be down,
                          as a number or a percentage.
                        maxLength: 64
                        maximum: 2147483647
                        minimum: 0
                        pattern: ^(?<a_number_or_a_percentage_up_to_100>(100|[0-9]{1,2})%)$
                        x-kubernetes-int-or-string: true
                      minAvailable:
                        anyOf:
                        - type: integer
                        - type: string
                        description: minAvailable is how many pods must stay up, as
                          a number or a percentage.
                        maxLength: 64
                        maximum: 2147483647
                        minimum: 0
                        pattern: ^(?<a_number_or_a_percentage_up_to_100>(100|[0-9]{1,2})%)$
                        x-kubernetes-int-or-string: true
                      name:
                        description: name is the PodDisruptionBudget's name, to adopt
                          one; by default the workload's.
                        maxLength: 253
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .name
                      message: 'a class cannot name each app''s budget: remove it'
                      rule: '!has(self.name)'
                    - message: give maxUnavailable or minAvailable, not both
                      rule: '!has(self.maxUnavailable) || !has(self.minAvailable)'
                  env:
                    description: env comes before the app's own variables, which can
                      refer to it.
                    items:
                      properties:
                        name:
                          maxLength: 253
                          type: string
                        value:
                          maxLength: 262144
                          type: string
                        valueFrom:
                          properties:
                            configMapKeyRef:
                              properties:
                                key:
                                  maxLength: 262144
                                  type: string
                                name:
                                  default: ""
                                  maxLength: 253
                                  type: string
                                optional:
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                            fieldRef:
                              properties:
                                apiVersion:
                                  maxLength: 262144
                                  type: string
                                fieldPath:
                                  maxLength: 262144
                                  type: string
                              required:
                              - fieldPath
                              type: object
                              x-kubernetes-map-type: atomic
                            fileKeyRef:
                              properties:
                                key:
                                  maxLength: 262144
                                  type: string
                                optional:
                                  default: false
                                  type: boolean
                                path:
                                  maxLength: 262144
                                  type: string
                                volumeName:
                                  maxLength: 262144
                                  type: string
                              required:
                              - key
                              - path
                              - volumeName
                              type: object
                              x-kubernetes-map-type: atomic
                            resourceFieldRef:
                              properties:
                                containerName:
                                  maxLength: 262144
                                  type: string
                                divisor:
                                  maxItems: 0
                                  maxLength: 64
                                  maxProperties: 0
                                  maximum: 1000000000000000000
                                  minItems: 1
                                  minProperties: 1
                                  minimum: 0
                                  not:
                                    enum:
                                    - true
                                    - false
                                  pattern: ^(?<a_quantity_such_as_500m_or_2Gi>\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?)$
                                  x-kubernetes-preserve-unknown-fields: true
                                resource:
                                  maxLength: 262144
                                  type: string
                              required:
                              - resource
                              type: object
                              x-kubernetes-map-type: atomic
                            secretKeyRef:
                              properties:
                                key:
                                  maxLength: 262144
                                  type: string
                                name:
                                  default: ""
                                  maxLength: 253
                                  type: string
                                optional:
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                          type: object
                      required:
                      - name
                      type: object
                    maxItems: 1000
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  imagePullPolicy:
                    description: imagePullPolicy says when the image is pulled.
                    enum:
                    - Always
                    - IfNotPresent
                    - Never
                    type: string
                  ingress:
                    description: ingress fills each Ingress that an app asks for.
                      It never makes one.
                    nullable: true
                    properties:
                      annotations:
                        additionalProperties:
                          maxLength: 262144
                          type: string
                        description: annotations are put on each Ingress.
                        maxProperties: 256
                        type: object
                      className:
                        description: className names the IngressClass.
                        maxLength: 253
                        type: string
                      labels:
                        additionalProperties:
                          maxLength: 63
                          type: string
                        description: labels are put on each Ingress.
                        maxProperties: 256
                        type: object
                      tlsSecretName:
                        description: tlsSecretName turns TLS on for each Ingress that
                          has neither rules nor tls.
                        maxLength: 253
                        type: string
                    type: object
                  monitoring:
                    description: monitoring fills the monitoring of an app that asks
                      for it. It never turns it on.
                    nullable: true
                    properties:
                      alerts:
                        description: alerts adds rules for an app that is not ready
                          for long, a failed release, a failed run and an overdue
                          backup. They need Prometheus to scrape the operator.
                        type: boolean
                      interval:
                        description: interval is the time between scrapes, such as
                          30s; by default Prometheus's.
                        maxLength: 64
                        pattern: ^(?<a_duration_such_as_90s_or_1h30m>([0-9]{1,5}(\.[0-9]{1,3})?(ms|s|m|h)){1,4})$
                        type: string
                      path:
                        description: path is where metrics are served; by default
                          /metrics.
                        maxLength: 1024
                        type: string
                        x-kubernetes-validations:
                        - message: must start with /
                          rule: self.startsWith('/')
                      port:
                        anyOf:
                        - type: integer
                        - type: string
                        description: port is the name or number of the port that serves
                          metrics; by default the Service's first.
                        maxLength: 64
                        maximum: 2147483647
                        minimum: 0
                        x-kubernetes-int-or-string: true
                    type: object
                  network:
                    description: network limits the traffic of every app. An app leaves
                      it by setting its profile to Open.
                    nullable: true
                    properties:
                      allowFrom:
                        description: allowFrom may call the app as well.
                        items:
                          properties:
                            app:
                              description: app names an AppService, in this app's
                                namespace unless namespace is given.
                              maxLength: 63
                              pattern: ^(?<lower_case_letters_digits_and_hyphens>[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                              type: string
                            cidr:
                              description: cidr is a range of addresses, such as 192.0.2.0/24.
                              format: cidr
                              maxLength: 64
                              type: string
                            namespace:
                              description: namespace stands for all of its pods, unless
                                app or podLabels is given.
                              maxLength: 63
                              pattern: ^(?<lower_case_letters_digits_and_hyphens>[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                              type: string
                            namespaceLabels:
                              additionalProperties:
                                maxLength: 262144
                                type: string
                              description: namespaceLabels select namespaces, and
                                all of their pods unless podLabels is given.
                              maxProperties: 256
                              minProperties: 1
                              type: object
                              x-kubernetes-map-type: atomic
                            podLabels:
                              additionalProperties:
                                maxLength: 262144
                                type: string
                              description: podLabels select pods, in this app's namespace
                                unless namespace or namespaceLabels is given.
                              maxProperties: 256
                              minProperties: 1
                              type: object
                              x-kubernetes-map-type: atomic
                            ports:
                              description: ports limit the traffic to these ports
                                of the pod that is called; by default any.
                              items:
                                properties:
                                  endPort:
                                    format: int32
                                    maximum: 2147483647
                                    minimum: -2147483648
                                    type: integer
                                  port:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    maxLength: 64
                                    maximum: 2147483647
                                    minimum: 0
                                    x-kubernetes-int-or-string: true
                                  protocol:
                                    enum:
                                    - TCP
                                    - UDP
                                    - SCTP
                                    type: string
                                type: object
                              maxItems: 100
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                          x-kubernetes-validations:
                          - message: 'cidr cannot be combined with app or namespace:
                              make them separate entries'
                            rule: '!has(self.cidr) || !has(self.app) && !has(self.__namespace__)'
                          - message: give an app, a namespace, a cidr or ports, or
                              podLabels or namespaceLabels
                            rule: has(self.app) || has(self.__namespace__) || has(self.cidr)
                              || has(self.ports) && self.ports.size() > 0 || has(self.podLabels)
                              || has(self.namespaceLabels)
                          - message: 'podLabels cannot be combined with app or cidr:
                              make them separate entries'
                            rule: '!has(self.podLabels) || !(has(self.app) || has(self.cidr))'
                          - message: 'namespaceLabels cannot be combined with app,
                              namespace or cidr: make them separate entries'
                            rule: '!has(self.namespaceLabels) || !(has(self.app) ||
                              has(self.cidr) || has(self.__namespace__))'
                        maxItems: 128
                        type: array
                        x-kubernetes-list-type: atomic
                      allowTo:
                        description: allowTo may be called by the app as well. Under
                          Namespace, giving any limits the app to these, DNS and its
                          own namespace.
                        items:
                          properties:
                            app:
                              maxLength: 63
                              pattern: ^(?<lower_case_letters_digits_and_hyphens>[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                              type: string
                            cidr:
                              format: cidr
                              maxLength: 64
                              type: string
                            namespace:
                              maxLength: 63
                              pattern: ^(?<lower_case_letters_digits_and_hyphens>[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                              type: string
                            namespaceLabels:
                              additionalProperties:
                                maxLength: 262144
                                type: string
                              maxProperties: 256
                              minProperties: 1
                              type: object
                              x-kubernetes-map-type: atomic
                            podLabels:
                              additionalProperties:
                                maxLength: 262144
                                type: string
                              maxProperties: 256
                              minProperties: 1
                              type: object
                              x-kubernetes-map-type: atomic
                            ports:
                              items:
                                properties:
                                  endPort:
                                    format: int32
                                    maximum: 2147483647
                                    minimum: -2147483648
                                    type: integer
                                  port:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    maxLength: 64
                                    maximum: 2147483647
                                    minimum: 0
                                    x-kubernetes-int-or-string: true
                                  protocol:
                                    enum:
                                    - TCP
                                    - UDP
                                    - SCTP
                                    type: string
                                type: object
                              maxItems: 100
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                          x-kubernetes-validations:
                          - message: 'cidr cannot be combined with app or namespace:
                              make them separate entries'
                            rule: '!has(self.cidr) || !has(self.app) && !has(self.__namespace__)'
                          - message: give an app, a namespace, a cidr or ports, or
                              podLabels or namespaceLabels
                            rule: has(self.app) || has(self.__namespace__) || has(self.cidr)
                              || has(self.ports) && self.ports.size() > 0 || has(self.podLabels)
                              || has(self.namespaceLabels)
                          - message: 'podLabels cannot be combined with app or cidr:
                              make them separate entries'
                            rule: '!has(self.podLabels) || !(has(self.app) || has(self.cidr))'
                          - message: 'namespaceLabels cannot be combined with app,
                              namespace or cidr: make them separate entries'
                            rule: '!has(self.namespaceLabels) || !(has(self.app) ||
                              has(self.cidr) || has(self.__namespace__))'
                        maxItems: 128
                        type: array
                        x-kubernetes-list-type: atomic
                      profile:
                        description: 'profile is Open (the default: no policy), Namespace
                          (only the app''s namespace may call it) or Isolated (nothing
                          in or out, but for DNS and the app''s own pods).'
                        enum:
                        - Open
                        - Namespace
                        - Isolated
                        type: string
                    type: object
                  pod:
                    description: pod fills the pod around the main container.
                    nullable: true
                    properties:
                      affinity:
                        description: affinity fills each of nodeAffinity, podAffinity
                          and podAntiAffinity that the app lacks.
                        properties:
                          nodeAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    preference:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                maxLength: 262144
                                                type: string
                                              operator:
                                                maxLength: 262144
                                                type: string
                                              values:
                                                items:
                                                  maxLength: 262144
                                                  type: string
                                                maxItems: 1000
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchFields:
                                          items:
                                            properties:
                                              key:
                                                maxLength: 262144
                                                type: string
                                              operator:
                                                maxLength: 262144
                                                type: string
                                              values:
                                                items:
                                                  maxLength: 262144
                                                  type: string
                                                maxItems: 1000
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    weight:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      type: integer
                                  required:
                                  - preference
                                  - weight
                                  type: object
                                maxItems: 1000
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                properties:
                                  nodeSelectorTerms:
                                    items:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                maxLength: 262144
                                                type: string
                                              operator:
                                                maxLength: 262144
                                                type: string
                                              values:
                                                items:
                                                  maxLength: 262144
                                                  type: string
                                                maxItems: 1000
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchFields:
                                          items:
                                            properties:
                                              key:
                                                maxLength: 262144
                                                type: string
                                              operator:
                                                maxLength: 262144
                                                type: string
                                              values:
                                                items:
                                                  maxLength: 262144
                                                  type: string
                                                maxItems: 1000
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    maxItems: 1000
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - nodeSelectorTerms
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                          podAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    podAffinityTerm:
                                      properties:
                                        labelSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    maxLength: 262144
                                                    type: string
                                                  operator:
                                                    maxLength: 262144
                                                    type: string
                                                  values:
                                                    items:
                                                      maxLength: 262144
                                                      type: string
                                                    maxItems: 1000
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              maxItems: 1000
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                maxLength: 262144
                                                type: string
                                              maxProperties: 256
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        matchLabelKeys:
                                          items:
                                            maxLength: 262144
                                            type: string
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        mismatchLabelKeys:
                                          items:
                                            maxLength: 262144
                                            type: string
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        namespaceSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    maxLength: 262144
                                                    type: string
                                                  operator:
                                                    maxLength: 262144
                                                    type: string
                                                  values:
                                                    items:
                                                      maxLength: 262144
                                                      type: string
                                                    maxItems: 1000
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              maxItems: 1000
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                maxLength: 262144
                                                type: string
                                              maxProperties: 256
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        namespaces:
                                          items:
                                            maxLength: 262144
                                            type: string
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        topologyKey:
                                          maxLength: 262144
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    weight:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      type: integer
                                  required:
                                  - podAffinityTerm
                                  - weight
                                  type: object
                                maxItems: 1000
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                maxLength: 262144
                                                type: string
                                              operator:
                                                maxLength: 262144
                                                type: string
                                              values:
                                                items:
                                                  maxLength: 262144
                                                  type: string
                                                maxItems: 1000
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            maxLength: 262144
                                            type: string
                                          maxProperties: 256
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    matchLabelKeys:
                                      items:
                                        maxLength: 262144
                                        type: string
                                      maxItems: 1000
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      items:
                                        maxLength: 262144
                                        type: string
                                      maxItems: 1000
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                maxLength: 262144
                                                type: string
                                              operator:
                                                maxLength: 262144
                                                type: string
                                              values:
                                                items:
                                                  maxLength: 262144
                                                  type: string
                                                maxItems: 1000
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            maxLength: 262144
                                            type: string
                                          maxProperties: 256
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    namespaces:
                                      items:
                                        maxLength: 262144
                                        type: string
                                      maxItems: 1000
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      maxLength: 262144
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                maxItems: 1000
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                          podAntiAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    podAffinityTerm:
                                      properties:
                                        labelSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    maxLength: 262144
                                                    type: string
                                                  operator:
                                                    maxLength: 262144
                                                    type: string
                                                  values:
                                                    items:
                                                      maxLength: 262144
                                                      type: string
                                                    maxItems: 1000
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              maxItems: 1000
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                maxLength: 262144
                                                type: string
                                              maxProperties: 256
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        matchLabelKeys:
                                          items:
                                            maxLength: 262144
                                            type: string
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        mismatchLabelKeys:
                                          items:
                                            maxLength: 262144
                                            type: string
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        namespaceSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    maxLength: 262144
                                                    type: string
                                                  operator:
                                                    maxLength: 262144
                                                    type: string
                                                  values:
                                                    items:
                                                      maxLength: 262144
                                                      type: string
                                                    maxItems: 1000
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              maxItems: 1000
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                maxLength: 262144
                                                type: string
                                              maxProperties: 256
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        namespaces:
                                          items:
                                            maxLength: 262144
                                            type: string
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        topologyKey:
                                          maxLength: 262144
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    weight:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      type: integer
                                  required:
                                  - podAffinityTerm
                                  - weight
                                  type: object
                                maxItems: 1000
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                maxLength: 262144
                                                type: string
                                              operator:
                                                maxLength: 262144
                                                type: string
                                              values:
                                                items:
                                                  maxLength: 262144
                                                  type: string
                                                maxItems: 1000
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            maxLength: 262144
                                            type: string
                                          maxProperties: 256
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    matchLabelKeys:
                                      items:
                                        maxLength: 262144
                                        type: string
                                      maxItems: 1000
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      items:
                                        maxLength: 262144
                                        type: string
                                      maxItems: 1000
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                maxLength: 262144
                                                type: string
                                              operator:
                                                maxLength: 262144
                                                type: string
                                              values:
                                                items:
                                                  maxLength: 262144
                                                  type: string
                                                maxItems: 1000
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            maxLength: 262144
                                            type: string
                                          maxProperties: 256
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    namespaces:
                                      items:
                                        maxLength: 262144
                                        type: string
                                      maxItems: 1000
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      maxLength: 262144
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                maxItems: 1000
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                        type: object
                      annotations:
                        additionalProperties:
                          maxLength: 262144
                          type: string
                        description: annotations are added to each pod.
                        maxProperties: 256
                        type: object
                      automountServiceAccountToken:
                        description: automountServiceAccountToken says whether the
                          pods get a token for the Kubernetes API.
                        type: boolean
                      enableServiceLinks:
                        description: enableServiceLinks says whether the namespace's
                          Services appear as environment variables.
                        type: boolean
                      imagePullSecrets:
                        description: imagePullSecrets are added to the app's. Each
                          app's namespace must have them.
                        items:
                          properties:
                            name:
                              default: ""
                              maxLength: 253
                              type: string
                          type: object
                          x-kubernetes-map-type: atomic
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      labels:
                        additionalProperties:
                          maxLength: 63
                          type: string
                        description: labels are added to each pod.
                        maxProperties: 256
                        type: object
                      nodeSelector:
                        additionalProperties:
                          maxLength: 262144
                          type: string
                        description: nodeSelector limits the pods to nodes with these
                          labels.
                        maxProperties: 256
                        type: object
                        x-kubernetes-map-type: atomic
                      priorityClassName:
                        description: priorityClassName names the pods' PriorityClass.
                        maxLength: 253
                        type: string
                      runtimeClassName:
                        description: runtimeClassName names the pods' RuntimeClass.
                        maxLength: 253
                        type: string
                      schedulerName:
                        description: schedulerName names the scheduler that places
                          the pods.
                        maxLength: 253
                        type: string
                      securityContext:
                        description: securityContext fills the pod's, field by field.
                        properties:
                          appArmorProfile:
                            properties:
                              localhostProfile:
                                maxLength: 262144
                                type: string
                              type:
                                maxLength: 262144
                                type: string
                            required:
                            - type
                            type: object
                          fsGroup:
                            format: int64
                            type: integer
                          fsGroupChangePolicy:
                            maxLength: 262144
                            type: string
                          runAsGroup:
                            format: int64
                            type: integer
                          runAsNonRoot:
                            type: boolean
                          runAsUser:
                            format: int64
                            type: integer
                          seLinuxChangePolicy:
                            maxLength: 262144
                            type: string
                          seLinuxOptions:
                            properties:
                              level:
                                maxLength: 262144
                                type: string
                              role:
                                maxLength: 262144
                                type: string
                              type:
                                maxLength: 262144
                                type: string
                              user:
                                maxLength: 262144
                                type: string
                            type: object
                          seccompProfile:
                            properties:
                              localhostProfile:
                                maxLength: 262144
                                type: string
                              type:
                                maxLength: 262144
                                type: string
                            required:
                            - type
                            type: object
                          supplementalGroups:
                            items:
                              format: int64
                              type: integer
                            maxItems: 1000
                            type: array
                            x-kubernetes-list-type: atomic
                          supplementalGroupsPolicy:
                            maxLength: 262144
                            type: string
                          sysctls:
                            items:
                              properties:
                                name:
                                  maxLength: 253
                                  type: string
                                value:
                                  maxLength: 262144
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            maxItems: 1000
                            type: array
                            x-kubernetes-list-type: atomic
                          windowsOptions:
                            properties:
                              gmsaCredentialSpec:
                                maxLength: 262144
                                type: string
                              gmsaCredentialSpecName:
                                maxLength: 262144
                                type: string
                              hostProcess:
                                type: boolean
                              runAsUserName:
                                maxLength: 262144
                                type: string
                            type: object
                        type: object
                      terminationGracePeriodSeconds:
                        description: terminationGracePeriodSeconds is how long a pod
                          may take to stop.
                        format: int64
                        minimum: 0
                        type: integer
                      tolerations:
                        description: tolerations are those of an app that lists none
                          of its own.
                        items:
                          properties:
                            effect:
                              maxLength: 262144
                              type: string
                            key:
                              maxLength: 262144
                              type: string
                            operator:
                              maxLength: 262144
                              type: string
                            tolerationSeconds:
                              format: int64
                              type: integer
                            value:
                              maxLength: 262144
                              type: string
                          type: object
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-type: atomic
                      topologySpreadConstraints:
                        description: topologySpreadConstraints spread the pods over
                          zones or nodes.
                        items:
                          properties:
                            labelSelector:
                              properties:
                                matchExpressions:
                                  items:
                                    properties:
                                      key:
                                        maxLength: 262144
                                        type: string
                                      operator:
                                        maxLength: 262144
                                        type: string
                                      values:
                                        items:
                                          maxLength: 262144
                                          type: string
                                        maxItems: 1000
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  maxItems: 1000
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    maxLength: 262144
                                    type: string
                                  maxProperties: 256
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            matchLabelKeys:
                              items:
                                maxLength: 262144
                                type: string
                              maxItems: 1000
                              type: array
                              x-kubernetes-list-type: atomic
                            maxSkew:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            minDomains:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            nodeAffinityPolicy:
                              maxLength: 262144
                              type: string
                            nodeTaintsPolicy:
                              maxLength: 262144
                              type: string
                            topologyKey:
                              maxLength: 262144
                              type: string
                            whenUnsatisfiable:
                              maxLength: 262144
                              type: string
                          required:
                          - maxSkew
                          - topologyKey
                          - whenUnsatisfiable
                          type: object
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-map-keys:
                        - topologyKey
                        - whenUnsatisfiable
                        x-kubernetes-list-type: map
                    type: object
                  resources:
                    description: resources fill each request and limit that the main
                      container, a process or a task lacks.
                    nullable: true
                    properties:
                      claims:
                        items:
                          properties:
                            name:
                              maxLength: 253
                              type: string
                            request:
                              maxLength: 262144
                              type: string
                          required:
                          - name
                          type: object
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      limits:
                        additionalProperties:
                          maxItems: 0
                          maxLength: 64
                          maxProperties: 0
                          maximum: 1000000000000000000
                          minItems: 1
                          minProperties: 1
                          minimum: 0
                          not:
                            enum:
                            - true
                            - false
                          pattern: ^(?<a_quantity_such_as_500m_or_2Gi>\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?)$
                          x-kubernetes-preserve-unknown-fields: true
                        maxProperties: 256
                        type: object
                      requests:
                        additionalProperties:
                          maxItems: 0
                          maxLength: 64
                          maxProperties: 0
                          maximum: 1000000000000000000
                          minItems: 1
                          minProperties: 1
                          minimum: 0
                          not:
                            enum:
                            - true
                            - false
                          pattern: ^(?<a_quantity_such_as_500m_or_2Gi>\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?)$
                          x-kubernetes-preserve-unknown-fields: true
                        maxProperties: 256
                        type: object
                    type: object
                  rollout:
                    description: rollout says how each app replaces its pods. Its
                      strategy, canary and blueGreen reach only Deployments that have
                      no ReadWriteOnce claim.
                    nullable: true
                    properties:
                      autoRollback:
                        description: autoRollback goes back to the last good pod template
                          when a new one passes its progress deadline. The spec stays
                          as it is.
                        type: boolean
                      blueGreen:
                        description: blueGreen moves all traffic at once, for an app
                          that cannot serve two versions side by side.
                        properties:
                          checks:
                            description: checks must all pass before the traffic moves.
                              One that fails aborts the release.
                            items:
                              properties:
                                max:
                                  type: number
                                min:
                                  type: number
                                name:
                                  maxLength: 63
                                  minLength: 1
                                  type: string
                                query:
                                  maxLength: 16384
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              - query
                              type: object
                              x-kubernetes-validations:
                              - message: 'a check needs a bound: give min, max or
                                  both'
                                rule: has(self.min) || has(self.max)
                              - message: 'min is over max: swap them'
                                rule: '!has(self.min) || !has(self.max) || self.min
                                  <= self.max'
                            maxItems: 32
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          hold:
                            description: hold is how long the new pods are ready,
                              and checked, before they get the traffic, such as 0s.
                              With none, they wait for `kubectl appservice promote`.
                            maxLength: 64
                            pattern: ^(?<a_duration_such_as_90s_or_1h30m>([0-9]{1,5}(\.[0-9]{1,3})?(ms|s|m|h)){1,4})$
                            type: string
                        type: object
                      canary:
                        description: canary tries each new pod template on a share
                          of the traffic first.
                        properties:
                          checks:
                            description: checks must all pass for a step to end. One
                              that fails aborts the release.
                            items:
                              properties:
                                max:
                                  description: max is the highest value that passes.
                                  type: number
                                min:
                                  description: min is the lowest value that passes.
                                  type: number
                                name:
                                  description: name stands for the check in status.
                                  maxLength: 63
                                  minLength: 1
                                  type: string
                                query:
                                  description: query is PromQL, in which $app and
                                    $namespace stand for the app's names and $pods
                                    for a regular expression of the pods that are
                                    judged.
                                  maxLength: 16384
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              - query
                              type: object
                              x-kubernetes-validations:
                              - message: 'a check needs a bound: give min, max or
                                  both'
                                rule: has(self.min) || has(self.max)
                              - message: 'min is over max: swap them'
                                rule: '!has(self.min) || !has(self.max) || self.min
                                  <= self.max'
                            maxItems: 32
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          steps:
                            description: steps are taken in order. After the last,
                              all pods get the new template.
                            items:
                              properties:
                                hold:
                                  description: hold is how long the step lasts once
                                    its pods are ready, such as 5m. With none, it
                                    lasts until `kubectl appservice promote`.
                                  maxLength: 64
                                  pattern: ^(?<a_duration_such_as_90s_or_1h30m>([0-9]{1,5}(\.[0-9]{1,3})?(ms|s|m|h)){1,4})$
                                  type: string
                                weight:
                                  description: weight is the canary's share of the
                                    pods in percent, rounded up to a whole pod, and
                                    at most 80, or 50 with a route. With a route it
                                    is the exact share of the gateway's traffic.
                                  format: int32
                                  maximum: 100
                                  minimum: 1
                                  type: integer
                              required:
                              - weight
                              type: object
                            maxItems: 100
                            minItems: 1
                            type: array
                            x-kubernetes-list-type: atomic
                            x-kubernetes-validations:
                            - message: 'weights must not fall from one step to the
                                next: put them in rising order'
                              rule: self.map(step, step.weight).isSorted()
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .steps
                          message: 'checks are made during steps: give at least one'
                          rule: '!has(self.checks) || has(self.steps)'
                      minReadySeconds:
                        description: minReadySeconds is how long a pod must be ready
                          before it counts as available.
                        format: int32
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      onConfigChange:
                        description: onConfigChange says how changed data of a ConfigMap
                          or Secret reaches the pods. Release (the default) passes
                          it through the preDeploy hook and the canary. Restart just
                          rolls the pods.
                        enum:
                        - Release
                        - Restart
                        type: string
                      progressDeadlineSeconds:
                        description: progressDeadlineSeconds is how long a rollout
                          may make no progress before it is Stalled; by default 600.
                        format: int32
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      revisionHistoryLimit:
                        description: revisionHistoryLimit is how many old ReplicaSets
                          are kept; by default 10.
                        format: int32
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      rollbackWindow:
                        description: rollbackWindow lets the spec return to one of
                          so many earlier good revisions with no hook or canary.
                        format: int32
                        maximum: 9
                        minimum: 0
                        type: integer
                      strategy:
                        description: strategy is RollingUpdate or Recreate, as on
                          a Deployment.
                        properties:
                          rollingUpdate:
                            properties:
                              maxSurge:
                                anyOf:
                                - type: integer
                                - type: string
                                maxLength: 64
                                maximum: 2147483647
                                minimum: 0
                                x-kubernetes-int-or-string: true
                              maxUnavailable:
                                anyOf:
                                - type: integer
                                - type: string
                                maxLength: 64
                                maximum: 2147483647
                                minimum: 0
                                x-kubernetes-int-or-string: true
                            type: object
                          type:
                            maxLength: 262144
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: type must be RollingUpdate or Recreate
                          rule: '!has(self.type) || self.type in [''RollingUpdate'',
                            ''Recreate'']'
                        - message: 'Recreate takes no rollingUpdate: remove one of
                            the two'
                          rule: '!has(self.rollingUpdate) || !has(self.type) || self.type
                            != ''Recreate'''
                        - message: 'maxSurge and maxUnavailable cannot both be 0:
                            raise one'
                          rule: '!has(self.rollingUpdate) || !has(self.rollingUpdate.maxSurge)
                            || !has(self.rollingUpdate.maxUnavailable) || ![self.rollingUpdate.maxSurge,
                            self.rollingUpdate.maxUnavailable].all(n, n == 0 || n
                            == ''0%'')'
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .minReadySeconds
                      message: 'must be under progressDeadlineSeconds (by default
                        600): raise that'
                      rule: '!has(self.minReadySeconds) || self.minReadySeconds <
                        (has(self.progressDeadlineSeconds) ? self.progressDeadlineSeconds
                        : 600)'
                    - fieldPath: .blueGreen
                      message: 'a canary serves two versions at once, and blueGreen
                        never does: remove one'
                      rule: '!has(self.blueGreen) || !has(self.canary) || !has(self.canary.steps)'
                  route:
                    description: route fills the route of an app that asks for one.
                      It never makes one.
                    nullable: true
                    properties:
                      annotations:
                        additionalProperties:
                          maxLength: 262144
                          type: string
                        description: annotations are put on the HTTPRoute.
                        maxProperties: 256
                        type: object
                      labels:
                        additionalProperties:
                          maxLength: 63
                          type: string
                        description: labels are put on the HTTPRoute.
                        maxProperties: 256
                        type: object
                      parentRefs:
                        description: parentRefs name the Gateways, for a route that
                          names none.
                        items:
                          properties:
                            group:
                              default: gateway.networking.k8s.io
                              maxLength: 253
                              pattern: ^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            kind:
                              default: Gateway
                              maxLength: 63
                              minLength: 1
                              pattern: ^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$
                              type: string
                            name:
                              maxLength: 253
                              minLength: 1
                              type: string
                            namespace:
                              maxLength: 63
                              minLength: 1
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            port:
                              format: int32
                              maximum: 65535
                              minimum: 1
                              type: integer
                            sectionName:
                              maxLength: 253
                              minLength: 1
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          required:
                          - name
                          type: object
                        maxItems: 32
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                  securityContext:
                    description: securityContext fills the main container's, field
                      by field.
                    nullable: true
                    properties:
                      allowPrivilegeEscalation:
                        type: boolean
                      appArmorProfile:
                        properties:
                          localhostProfile:
                            maxLength: 262144
                            type: string
                          type:
                            maxLength: 262144
                            type: string
                        required:
                        - type
                        type: object
                      capabilities:
                        properties:
                          add:
                            items:
                              maxLength: 262144
                              type: string
                            maxItems: 1000
                            type: array
                            x-kubernetes-list-type: atomic
                          drop:
                            items:
                              maxLength: 262144
                              type: string
                            maxItems: 1000
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      privileged:
                        type: boolean
                      procMount:
                        maxLength: 262144
                        type: string
                      readOnlyRootFilesystem:
                        type: boolean
                      runAsGroup:
                        format: int64
                        type: integer
                      runAsNonRoot:
                        type: boolean
                      runAsUser:
                        format: int64
                        type: integer
                      seLinuxOptions:
                        properties:
                          level:
                            maxLength: 262144
                            type: string
                          role:
                            maxLength: 262144
                            type: string
                          type:
                            maxLength: 262144
                            type: string
                          user:
                            maxLength: 262144
                            type: string
                        type: object
                      seccompProfile:
                        properties:
                          localhostProfile:
                            maxLength: 262144
                            type: string
                          type:
                            maxLength: 262144
                            type: string
                        required:
                        - type
                        type: object
                      windowsOptions:
                        properties:
                          gmsaCredentialSpec:
                            maxLength: 262144
                            type: string
                          gmsaCredentialSpecName:
                            maxLength: 262144
                            type: string
                          hostProcess:
                            type: boolean
                          runAsUserName:
                            maxLength: 262144
                            type: string
                        type: object
                    type: object
                type: object
              rollout:
                description: rollout says how an edit of the defaults reaches the
                  apps.
                nullable: true
                properties:
                  maxConcurrent:
                    anyOf:
                    - type: integer
                    - type: string
                    description: 'maxConcurrent is how many apps may be changing at
                      once: a number, or a percentage of the class''s apps, which
                      is rounded up. By default it is 10%. Each shard counts its own.'
                    maxLength: 64
                    maximum: 2147483647
                    minimum: 0
                    pattern: ^(?<a_number_or_a_percentage_up_to_100>(100|[0-9]{1,2})%)$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: 'would never move an app: give at least 1, or set paused'
                      rule: self != 0 && self != '0%' && self != '00%'
                  paused:
                    description: paused lets no further app begin to change. Those
                      that have begun go on.
                    type: boolean
                  waves:
                    description: waves order the apps. Each belongs to the first wave
                      that selects it, and the rest come last. A wave begins when
                      those before it have ended.
                    items:
                      properties:
                        selector:
                          description: selector selects apps by the AppService's own
                            labels.
                          properties:
                            matchExpressions:
                              items:
                                properties:
                                  key:
                                    maxLength: 262144
                                    type: string
                                  operator:
                                    maxLength: 262144
                                    type: string
                                  values:
                                    items:
                                      maxLength: 262144
                                      type: string
                                    maxItems: 1000
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              maxItems: 1000
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                maxLength: 262144
                                type: string
                              maxProperties: 256
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                      required:
                      - selector
                      type: object
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
            type: object
          status:
            default: {}
            description: status is how far the current defaults have come.
            properties:
              apps:
                description: apps counts the AppServices that name the class.
                format: int32
                type: integer
              conditions:
                description: conditions are Ready, Reconciling and Stalled.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              failed:
                description: failed counts those that were Ready and failed under
                  the revision.
                format: int32
                type: integer
              failedApps:
                description: failedApps names the first 20 of the failed apps.
                items:
                  properties:
                    name:
                      description: name is the app's.
                      type: string
                    namespace:
                      description: namespace is the app's.
                      type: string
                    reason:
                      description: reason is that of the app's Ready condition.
                      type: string
                  required:
                  - name
                  - namespace
                  - reason
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              goodDefaults:
                description: goodDefaults are that revision's defaults. To undo an
                  edit, put them back in the spec.
                nullable: true
                properties:
                  childAnnotations:
                    additionalProperties:
                      maxLength: 262144
                      type: string
                    maxProperties: 256
                    nullable: true
                    type: object
                  childLabels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                    maxProperties: 256
                    nullable: true
                    type: object
                  disruptionBudget:
                    nullable: true
                    properties:
                      maxUnavailable:
                        anyOf:
                        - type: integer
                        - type: string
                        maxLength: 64
                        maximum: 2147483647
                        minimum: 0
                        pattern: ^(?<a_number_or_a_percentage_up_to_100>(100|[0-9]{1,2})%)$
                        x-kubernetes-int-or-string: true
                      minAvailable:
                        anyOf:
                        - type: integer
                        - type: string
                        maxLength: 64
                        maximum: 2147483647
                        minimum: 0
                        pattern: ^(?<a_number_or_a_percentage_up_to_100>(100|[0-9]{1,2})%)$
                        x-kubernetes-int-or-string: true
                      name:
                        maxLength: 253
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .name
                      message: 'a class cannot name each app''s budget: remove it'
                      rule: '!has(self.name)'
                    - message: give maxUnavailable or minAvailable, not both
                      rule: '!has(self.maxUnavailable) || !has(self.minAvailable)'
                  env:
                    items:
                      properties:
                        name:
                          maxLength: 253
                          type: string
                        value:
                          maxLength: 262144
                          type: string
                        valueFrom:
                          properties:
                            configMapKeyRef:
                              properties:
                                key:
                                  maxLength: 262144
                                  type: string
                                name:
                                  default: ""
                                  maxLength: 253
                                  type: string
                                optional:
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                            fieldRef:
                              properties:
                                apiVersion:
                                  maxLength: 262144
                                  type: string
                                fieldPath:
                                  maxLength: 262144
                                  type: string
                              required:
                              - fieldPath
                              type: object
                              x-kubernetes-map-type: atomic
                            fileKeyRef:
                              properties:
                                key:
                                  maxLength: 262144
                                  type: string
                                optional:
                                  default: false
                                  type: boolean
                                path:
                                  maxLength: 262144
                                  type: string
                                volumeName:
                                  maxLength: 262144
                                  type: string
                              required:
                              - key
                              - path
                              - volumeName
                              type: object
                              x-kubernetes-map-type: atomic
                            resourceFieldRef:
                              properties:
                                containerName:
                                  maxLength: 262144
                                  type: string
                                divisor:
                                  maxItems: 0
                                  maxLength: 64
                                  maxProperties: 0
                                  maximum: 1000000000000000000
                                  minItems: 1
                                  minProperties: 1
                                  minimum: 0
                                  not:
                                    enum:
                                    - true
                                    - false
                                  pattern: ^(?<a_quantity_such_as_500m_or_2Gi>\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?)$
                                  x-kubernetes-preserve-unknown-fields: true
                                resource:
                                  maxLength: 262144
                                  type: string
                              required:
                              - resource
                              type: object
                              x-kubernetes-map-type: atomic
                            secretKeyRef:
                              properties:
                                key:
                                  maxLength: 262144
                                  type: string
                                name:
                                  default: ""
                                  maxLength: 253
                                  type: string
                                optional:
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                          type: object
                      required:
                      - name
                      type: object
                    maxItems: 1000
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  imagePullPolicy:
                    enum:
                    - Always
                    - IfNotPresent
                    - Never
                    type: string
                  ingress:
                    nullable: true
                    properties:
                      annotations:
                        additionalProperties:
                          maxLength: 262144
                          type: string
                        maxProperties: 256
                        type: object
                      className:
                        maxLength: 253
                        type: string
                      labels:
                        additionalProperties:
                          maxLength: 63
                          type: string
                        maxProperties: 256
                        type: object
                      tlsSecretName:
                        maxLength: 253
                        type: string
                    type: object
                  monitoring:
                    nullable: true
                    properties:
                      alerts:
                        type: boolean
                      interval:
                        maxLength: 64
                        pattern: ^(?<a_duration_such_as_90s_or_1h30m>([0-9]{1,5}(\.[0-9]{1,3})?(ms|s|m|h)){1,4})$
                        type: string
                      path:
                        maxLength: 1024
                        type: string
                        x-kubernetes-validations:
                        - message: must start with /
                          rule: self.startsWith('/')
                      port:
                        anyOf:
                        - type: integer
                        - type: string
                        maxLength: 64
                        maximum: 2147483647
                        minimum: 0
                        x-kubernetes-int-or-string: true
                    type: object
                  network:
                    nullable: true
                    properties:
                      allowFrom:
                        items:
                          properties:
                            app:
                              maxLength: 63
                              pattern: ^(?<lower_case_letters_digits_and_hyphens>[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                              type: string
                            cidr:
                              format: cidr
                              maxLength: 64
                              type: string
                            namespace:
                              maxLength: 63
                              pattern: ^(?<lower_case_letters_digits_and_hyphens>[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                              type: string
                            namespaceLabels:
                              additionalProperties:
                                maxLength: 262144
                                type: string
                              maxProperties: 256
                              minProperties: 1
                              type: object
                              x-kubernetes-map-type: atomic
                            podLabels:
                              additionalProperties:
                                maxLength: 262144
                                type: string
                              maxProperties: 256
                              minProperties: 1
                              type: object
                              x-kubernetes-map-type: atomic
                            ports:
                              items:
                                properties:
                                  endPort:
                                    format: int32
                                    maximum: 2147483647
                                    minimum: -2147483648
                                    type: integer
                                  port:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    maxLength: 64
                                    maximum: 2147483647
                                    minimum: 0
                                    x-kubernetes-int-or-string: true
                                  protocol:
                                    enum:
                                    - TCP
                                    - UDP
                                    - SCTP
                                    type: string
                                type: object
                              maxItems: 100
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                          x-kubernetes-validations:
                          - message: 'cidr cannot be combined with app or namespace:
                              make them separate entries'
                            rule: '!has(self.cidr) || !has(self.app) && !has(self.__namespace__)'
                          - message: give an app, a namespace, a cidr or ports, or
                              podLabels or namespaceLabels
                            rule: has(self.app) || has(self.__namespace__) || has(self.cidr)
                              || has(self.ports) && self.ports.size() > 0 || has(self.podLabels)
                              || has(self.namespaceLabels)
                          - message: 'podLabels cannot be combined with app or cidr:
                              make them separate entries'
                            rule: '!has(self.podLabels) || !(has(self.app) || has(self.cidr))'
                          - message: 'namespaceLabels cannot be combined with app,
                              namespace or cidr: make them separate entries'
                            rule: '!has(self.namespaceLabels) || !(has(self.app) ||
                              has(self.cidr) || has(self.__namespace__))'
                        maxItems: 128
                        type: array
                        x-kubernetes-list-type: atomic
                      allowTo:
                        items:
                          properties:
                            app:
                              maxLength: 63
                              pattern: ^(?<lower_case_letters_digits_and_hyphens>[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                              type: string
                            cidr:
                              format: cidr
                              maxLength: 64
                              type: string
                            namespace:
                              maxLength: 63
                              pattern: ^(?<lower_case_letters_digits_and_hyphens>[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                              type: string
                            namespaceLabels:
                              additionalProperties:
                                maxLength: 262144
                                type: string
                              maxProperties: 256
                              minProperties: 1
                              type: object
                              x-kubernetes-map-type: atomic
                            podLabels:
                              additionalProperties:
                                maxLength: 262144
                                type: string
                              maxProperties: 256
                              minProperties: 1
                              type: object
                              x-kubernetes-map-type: atomic
                            ports:
                              items:
                                properties:
                                  endPort:
                                    format: int32
                                    maximum: 2147483647
                                    minimum: -2147483648
                                    type: integer
                                  port:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    maxLength: 64
                                    maximum: 2147483647
                                    minimum: 0
                                    x-kubernetes-int-or-string: true
                                  protocol:
                                    enum:
                                    - TCP
                                    - UDP
                                    - SCTP
                                    type: string
                                type: object
                              maxItems: 100
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                          x-kubernetes-validations:
                          - message: 'cidr cannot be combined with app or namespace:
                              make them separate entries'
                            rule: '!has(self.cidr) || !has(self.app) && !has(self.__namespace__)'
                          - message: give an app, a namespace, a cidr or ports, or
                              podLabels or namespaceLabels
                            rule: has(self.app) || has(self.__namespace__) || has(self.cidr)
                              || has(self.ports) && self.ports.size() > 0 || has(self.podLabels)
                              || has(self.namespaceLabels)
                          - message: 'podLabels cannot be combined with app or cidr:
                              make them separate entries'
                            rule: '!has(self.podLabels) || !(has(self.app) || has(self.cidr))'
                          - message: 'namespaceLabels cannot be combined with app,
                              namespace or cidr: make them separate entries'
                            rule: '!has(self.namespaceLabels) || !(has(self.app) ||
                              has(self.cidr) || has(self.__namespace__))'
                        maxItems: 128
                        type: array
                        x-kubernetes-list-type: atomic
                      profile:
                        enum:
                        - Open
                        - Namespace
                        - Isolated
                        type: string
                    type: object
                  pod:
                    nullable: true
                    properties:
                      affinity:
                        properties:
                          nodeAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    preference:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                maxLength: 262144
                                                type: string
                                              operator:
                                                maxLength: 262144
                                                type: string
                                              values:
                                                items:
                                                  maxLength: 262144
                                                  type: string
                                                maxItems: 1000
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchFields:
                                          items:
                                            properties:
                                              key:
                                                maxLength: 262144
                                                type: string
                                              operator:
                                                maxLength: 262144
                                                type: string
                                              values:
                                                items:
                                                  maxLength: 262144
                                                  type: string
                                                maxItems: 1000
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    weight:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      type: integer
                                  required:
                                  - preference
                                  - weight
                                  type: object
                                maxItems: 1000
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                properties:
                                  nodeSelectorTerms:
                                    items:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                maxLength: 262144
                                                type: string
                                              operator:
                                                maxLength: 262144
                                                type: string
                                              values:
                                                items:
                                                  maxLength: 262144
                                                  type: string
                                                maxItems: 1000
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchFields:
                                          items:
                                            properties:
                                              key:
                                                maxLength: 262144
                                                type: string
                                              operator:
                                                maxLength: 262144
                                                type: string
                                              values:
                                                items:
                                                  maxLength: 262144
                                                  type: string
                                                maxItems: 1000
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    maxItems: 1000
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - nodeSelectorTerms
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                          podAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    podAffinityTerm:
                                      properties:
                                        labelSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    maxLength: 262144
                                                    type: string
                                                  operator:
                                                    maxLength: 262144
                                                    type: string
                                                  values:
                                                    items:
                                                      maxLength: 262144
                                                      type: string
                                                    maxItems: 1000
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              maxItems: 1000
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                maxLength: 262144
                                                type: string
                                              maxProperties: 256
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        matchLabelKeys:
                                          items:
                                            maxLength: 262144
                                            type: string
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        mismatchLabelKeys:
                                          items:
                                            maxLength: 262144
                                            type: string
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        namespaceSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    maxLength: 262144
                                                    type: string
                                                  operator:
                                                    maxLength: 262144
                                                    type: string
                                                  values:
                                                    items:
                                                      maxLength: 262144
                                                      type: string
                                                    maxItems: 1000
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              maxItems: 1000
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                maxLength: 262144
                                                type: string
                                              maxProperties: 256
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        namespaces:
                                          items:
                                            maxLength: 262144
                                            type: string
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        topologyKey:
                                          maxLength: 262144
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    weight:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      type: integer
                                  required:
                                  - podAffinityTerm
                                  - weight
                                  type: object
                                maxItems: 1000
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                maxLength: 262144
                                                type: string
                                              operator:
                                                maxLength: 262144
                                                type: string
                                              values:
                                                items:
                                                  maxLength: 262144
                                                  type: string
                                                maxItems: 1000
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            maxLength: 262144
                                            type: string
                                          maxProperties: 256
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    matchLabelKeys:
                                      items:
                                        maxLength: 262144
                                        type: string
                                      maxItems: 1000
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      items:
                                        maxLength: 262144
                                        type: string
                                      maxItems: 1000
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                maxLength: 262144
                                                type: string
                                              operator:
                                                maxLength: 262144
                                                type: string
                                              values:
                                                items:
                                                  maxLength: 262144
                                                  type: string
                                                maxItems: 1000
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            maxLength: 262144
                                            type: string
                                          maxProperties: 256
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    namespaces:
                                      items:
                                        maxLength: 262144
                                        type: string
                                      maxItems: 1000
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      maxLength: 262144
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                maxItems: 1000
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                          podAntiAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    podAffinityTerm:
                                      properties:
                                        labelSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    maxLength: 262144
                                                    type: string
                                                  operator:
                                                    maxLength: 262144
                                                    type: string
                                                  values:
                                                    items:
                                                      maxLength: 262144
                                                      type: string
                                                    maxItems: 1000
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              maxItems: 1000
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                maxLength: 262144
                                                type: string
                                              maxProperties: 256
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        matchLabelKeys:
                                          items:
                                            maxLength: 262144
                                            type: string
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        mismatchLabelKeys:
                                          items:
                                            maxLength: 262144
                                            type: string
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        namespaceSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    maxLength: 262144
                                                    type: string
                                                  operator:
                                                    maxLength: 262144
                                                    type: string
                                                  values:
                                                    items:
                                                      maxLength: 262144
                                                      type: string
                                                    maxItems: 1000
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              maxItems: 1000
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                maxLength: 262144
                                                type: string
                                              maxProperties: 256
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        namespaces:
                                          items:
                                            maxLength: 262144
                                            type: string
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        topologyKey:
                                          maxLength: 262144
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    weight:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      type: integer
                                  required:
                                  - podAffinityTerm
                                  - weight
                                  type: object
                                maxItems: 1000
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                maxLength: 262144
                                                type: string
                                              operator:
                                                maxLength: 262144
                                                type: string
                                              values:
                                                items:
                                                  maxLength: 262144
                                                  type: string
                                                maxItems: 1000
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            maxLength: 262144
                                            type: string
                                          maxProperties: 256
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    matchLabelKeys:
                                      items:
                                        maxLength: 262144
                                        type: string
                                      maxItems: 1000
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      items:
                                        maxLength: 262144
                                        type: string
                                      maxItems: 1000
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                maxLength: 262144
                                                type: string
                                              operator:
                                                maxLength: 262144
                                                type: string
                                              values:
                                                items:
                                                  maxLength: 262144
                                                  type: string
                                                maxItems: 1000
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          maxItems: 1000
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            maxLength: 262144
                                            type: string
                                          maxProperties: 256
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    namespaces:
                                      items:
                                        maxLength: 262144
                                        type: string
                                      maxItems: 1000
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      maxLength: 262144
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                maxItems: 1000
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                        type: object
                      annotations:
                        additionalProperties:
                          maxLength: 262144
                          type: string
                        maxProperties: 256
                        type: object
                      automountServiceAccountToken:
                        type: boolean
                      enableServiceLinks:
                        type: boolean
                      imagePullSecrets:
                        items:
                          properties:
                            name:
                              default: ""
                              maxLength: 253
                              type: string
                          type: object
                          x-kubernetes-map-type: atomic
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      labels:
                        additionalProperties:
                          maxLength: 63
                          type: string
                        maxProperties: 256
                        type: object
                      nodeSelector:
                        additionalProperties:
                          maxLength: 262144
                          type: string
                        maxProperties: 256
                        type: object
                        x-kubernetes-map-type: atomic
                      priorityClassName:
                        maxLength: 253
                        type: string
                      runtimeClassName:
                        maxLength: 253
                        type: string
                      schedulerName:
                        maxLength: 253
                        type: string
                      securityContext:
                        properties:
                          appArmorProfile:
                            properties:
                              localhostProfile:
                                maxLength: 262144
                                type: string
                              type:
                                maxLength: 262144
                                type: string
                            required:
                            - type
                            type: object
                          fsGroup:
                            format: int64
                            type: integer
                          fsGroupChangePolicy:
                            maxLength: 262144
                            type: string
                          runAsGroup:
                            format: int64
                            type: integer
                          runAsNonRoot:
                            type: boolean
                          runAsUser:
                            format: int64
                            type: integer
                          seLinuxChangePolicy:
                            maxLength: 262144
                            type: string
                          seLinuxOptions:
                            properties:
                              level:
                                maxLength: 262144
                                type: string
                              role:
                                maxLength: 262144
                                type: string
                              type:
                                maxLength: 262144
                                type: string
                              user:
                                maxLength: 262144
                                type: string
                            type: object
                          seccompProfile:
                            properties:
                              localhostProfile:
                                maxLength: 262144
                                type: string
                              type:
                                maxLength: 262144
                                type: string
                            required:
                            - type
                            type: object
                          supplementalGroups:
                            items:
                              format: int64
                              type: integer
                            maxItems: 1000
                            type: array
                            x-kubernetes-list-type: atomic
                          supplementalGroupsPolicy:
                            maxLength: 262144
                            type: string
                          sysctls:
                            items:
                              properties:
                                name:
                                  maxLength: 253
                                  type: string
                                value:
                                  maxLength: 262144
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            maxItems: 1000
                            type: array
                            x-kubernetes-list-type: atomic
                          windowsOptions:
                            properties:
                              gmsaCredentialSpec:
                                maxLength: 262144
                                type: string
                              gmsaCredentialSpecName:
                                maxLength: 262144
                                type: string
                              hostProcess:
                                type: boolean
                              runAsUserName:
                                maxLength: 262144
                                type: string
                            type: object
                        type: object
                      terminationGracePeriodSeconds:
                        format: int64
                        minimum: 0
                        type: integer
                      tolerations:
                        items:
                          properties:
                            effect:
                              maxLength: 262144
                              type: string
                            key:
                              maxLength: 262144
                              type: string
                            operator:
                              maxLength: 262144
                              type: string
                            tolerationSeconds:
                              format: int64
                              type: integer
                            value:
                              maxLength: 262144
                              type: string
                          type: object
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-type: atomic
                      topologySpreadConstraints:
                        items:
                          properties:
                            labelSelector:
                              properties:
                                matchExpressions:
                                  items:
                                    properties:
                                      key:
                                        maxLength: 262144
                                        type: string
                                      operator:
                                        maxLength: 262144
                                        type: string
                                      values:
                                        items:
                                          maxLength: 262144
                                          type: string
                                        maxItems: 1000
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  maxItems: 1000
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    maxLength: 262144
                                    type: string
                                  maxProperties: 256
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            matchLabelKeys:
                              items:
                                maxLength: 262144
                                type: string
                              maxItems: 1000
                              type: array
                              x-kubernetes-list-type: atomic
                            maxSkew:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            minDomains:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            nodeAffinityPolicy:
                              maxLength: 262144
                              type: string
                            nodeTaintsPolicy:
                              maxLength: 262144
                              type: string
                            topologyKey:
                              maxLength: 262144
                              type: string
                            whenUnsatisfiable:
                              maxLength: 262144
                              type: string
                          required:
                          - maxSkew
                          - topologyKey
                          - whenUnsatisfiable
                          type: object
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-map-keys:
                        - topologyKey
                        - whenUnsatisfiable
                        x-kubernetes-list-type: map
                    type: object
                  resources:
                    nullable: true
                    properties:
                      claims:
                        items:
                          properties:
                            name:
                              maxLength: 253
                              type: string
                            request:
                              maxLength: 262144
                              type: string
                          required:
                          - name
                          type: object
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      limits:
                        additionalProperties:
                          maxItems: 0
                          maxLength: 64
                          maxProperties: 0
                          maximum: 1000000000000000000
                          minItems: 1
                          minProperties: 1
                          minimum: 0
                          not:
                            enum:
                            - true
                            - false
                          pattern: ^(?<a_quantity_such_as_500m_or_2Gi>\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?)$
                          x-kubernetes-preserve-unknown-fields: true
                        maxProperties: 256
                        type: object
                      requests:
                        additionalProperties:
                          maxItems: 0
                          maxLength: 64
                          maxProperties: 0
                          maximum: 1000000000000000000
                          minItems: 1
                          minProperties: 1
                          minimum: 0
                          not:
                            enum:
                            - true
                            - false
                          pattern: ^(?<a_quantity_such_as_500m_or_2Gi>\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?)$
                          x-kubernetes-preserve-unknown-fields: true
                        maxProperties: 256
                        type: object
                    type: object
                  rollout:
                    nullable: true
                    properties:
                      autoRollback:
                        type: boolean
                      blueGreen:
                        properties:
                          checks:
                            items:
                              properties:
                                max:
                                  type: number
                                min:
                                  type: number
                                name:
                                  maxLength: 63
                                  minLength: 1
                                  type: string
                                query:
                                  maxLength: 16384
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              - query
                              type: object
                              x-kubernetes-validations:
                              - message: 'a check needs a bound: give min, max or
                                  both'
                                rule: has(self.min) || has(self.max)
                              - message: 'min is over max: swap them'
                                rule: '!has(self.min) || !has(self.max) || self.min
                                  <= self.max'
                            maxItems: 32
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          hold:
                            maxLength: 64
                            pattern: ^(?<a_duration_such_as_90s_or_1h30m>([0-9]{1,5}(\.[0-9]{1,3})?(ms|s|m|h)){1,4})$
                            type: string
                        type: object
                      canary:
                        properties:
                          checks:
                            items:
                              properties:
                                max:
                                  type: number
                                min:
                                  type: number
                                name:
                                  maxLength: 63
                                  minLength: 1
                                  type: string
                                query:
                                  maxLength: 16384
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              - query
                              type: object
                              x-kubernetes-validations:
                              - message: 'a check needs a bound: give min, max or
                                  both'
                                rule: has(self.min) || has(self.max)
                              - message: 'min is over max: swap them'
                                rule: '!has(self.min) || !has(self.max) || self.min
                                  <= self.max'
                            maxItems: 32
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          steps:
                            items:
                              properties:
                                hold:
                                  maxLength: 64
                                  pattern: ^(?<a_duration_such_as_90s_or_1h30m>([0-9]{1,5}(\.[0-9]{1,3})?(ms|s|m|h)){1,4})$
                                  type: string
                                weight:
                                  format: int32
                                  maximum: 100
                                  minimum: 1
                                  type: integer
                              required:
                              - weight
                              type: object
                            maxItems: 100
                            minItems: 1
                            type: array
                            x-kubernetes-list-type: atomic
                            x-kubernetes-validations:
                            - message: 'weights must not fall from one step to the
                                next: put them in rising order'
                              rule: self.map(step, step.weight).isSorted()
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .steps
                          message: 'checks are made during steps: give at least one'
                          rule: '!has(self.checks) || has(self.steps)'
                      minReadySeconds:
                        format: int32
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      onConfigChange:
                        enum:
                        - Release
                        - Restart
                        type: string
                      progressDeadlineSeconds:
                        format: int32
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      revisionHistoryLimit:
                        format: int32
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      rollbackWindow:
                        format: int32
                        maximum: 9
                        minimum: 0
                        type: integer
                      strategy:
                        properties:
                          rollingUpdate:
                            properties:
                              maxSurge:
                                anyOf:
                                - type: integer
                                - type: string
                                maxLength: 64
                                maximum: 2147483647
                                minimum: 0
                                x-kubernetes-int-or-string: true
                              maxUnavailable:
                                anyOf:
                                - type: integer
                                - type: string
                                maxLength: 64
                                maximum: 2147483647
                                minimum: 0
                                x-kubernetes-int-or-string: true
                            type: object
                          type:
                            maxLength: 262144
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: type must be RollingUpdate or Recreate
                          rule: '!has(self.type) || self.type in [''RollingUpdate'',
                            ''Recreate'']'
                        - message: 'Recreate takes no rollingUpdate: remove one of
                            the two'
                          rule: '!has(self.rollingUpdate) || !has(self.type) || self.type
                            != ''Recreate'''
                        - message: 'maxSurge and maxUnavailable cannot both be 0:
                            raise one'
                          rule: '!has(self.rollingUpdate) || !has(self.rollingUpdate.maxSurge)
                            || !has(self.rollingUpdate.maxUnavailable) || ![self.rollingUpdate.maxSurge,
                            self.rollingUpdate.maxUnavailable].all(n, n == 0 || n
                            == ''0%'')'
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .minReadySeconds
                      message: 'must be under progressDeadlineSeconds (by default
                        600): raise that'
                      rule: '!has(self.minReadySeconds) || self.minReadySeconds <
                        (has(self.progressDeadlineSeconds) ? self.progressDeadlineSeconds
                        : 600)'
                    - fieldPath: .blueGreen
                      message: 'a canary serves two versions at once, and blueGreen
                        never does: remove one'
                      rule: '!has(self.blueGreen) || !has(self.canary) || !has(self.canary.steps)'
                  route:
                    nullable: true
                    properties:
                      annotations:
                        additionalProperties:
                          maxLength: 262144
                          type: string
                        maxProperties: 256
                        type: object
                      labels:
                        additionalProperties:
                          maxLength: 63
                          type: string
                        maxProperties: 256
                        type: object
                      parentRefs:
                        items:
                          properties:
                            group:
                              default: gateway.networking.k8s.io
                              maxLength: 253
                              pattern: ^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            kind:
                              default: Gateway
                              maxLength: 63
                              minLength: 1
                              pattern: ^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$
                              type: string
                            name:
                              maxLength: 253
                              minLength: 1
                              type: string
                            namespace:
                              maxLength: 63
                              minLength: 1
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            port:
                              format: int32
                              maximum: 65535
                              minimum: 1
                              type: integer
                            sectionName:
                              maxLength: 253
                              minLength: 1
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          required:
                          - name
                          type: object
                        maxItems: 32
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                  securityContext:
                    nullable: true
                    properties:
                      allowPrivilegeEscalation:
                        type: boolean
                      appArmorProfile:
                        properties:
                          localhostProfile:
                            maxLength: 262144
                            type: string
                          type:
                            maxLength: 262144
                            type: string
                        required:
                        - type
                        type: object
                      capabilities:
                        properties:
                          add:
                            items:
                              maxLength: 262144
                              type: string
                            maxItems: 1000
                            type: array
                            x-kubernetes-list-type: atomic
                          drop:
                            items:
                              maxLength: 262144
                              type: string
                            maxItems: 1000
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      privileged:
                        type: boolean
                      procMount:
                        maxLength: 262144
                        type: string
                      readOnlyRootFilesystem:
                        type: boolean
                      runAsGroup:
                        format: int64
                        type: integer
                      runAsNonRoot:
                        type: boolean
                      runAsUser:
                        format: int64
                        type: integer
                      seLinuxOptions:
                        properties:
                          level:
                            maxLength: 262144
                            type: string
                          role:
                            maxLength: 262144
                            type: string
                          type:
                            maxLength: 262144
                            type: string
                          user:
                            maxLength: 262144
                            type: string
                        type: object
                      seccompProfile:
                        properties:
                          localhostProfile:
                            maxLength: 262144
                            type: string
                          type:
                            maxLength: 262144
                            type: string
                        required:
                        - type
                        type: object
                      windowsOptions:
                        properties:
                          gmsaCredentialSpec:
                            maxLength: 262144
                            type: string
                          gmsaCredentialSpecName:
                            maxLength: 262144
                            type: string
                          hostProcess:
                            type: boolean
                          runAsUserName:
                            maxLength: 262144
                            type: string
                        type: object
                    type: object
                type: object
              goodRevision:
                description: goodRevision is the last revision that was rolled out
                  to the end. New apps get it.
                type: string
              message:
                description: message says what the rollout waits for, or which app
                  has halted it.
                type: string
              observedGeneration:
                default: -1
                description: observedGeneration is the metadata.generation that this
                  status describes, or -1 before the operator has seen the class.
                format: int64
                type: integer
              phase:
                description: 'phase sums up the conditions in a word: Ready, Progressing,
                  Paused, Halted or Invalid.'
                type: string
              revision:
                description: revision is a hash of the defaults that the counts are
                  about.
                type: string
              shards:
                description: shards has each shard's part of the counts, if the operator
                  is sharded.
                items:
                  properties:
                    apps:
                      format: int32
                      type: integer
                    failed:
                      format: int32
                      type: integer
                    failedApps:
                      items:
                        properties:
                          name:
                            type: string
                          namespace:
                            type: string
                          reason:
                            type: string
                        required:
                        - name
                        - namespace
                        - reason
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    message:
                      type: string
                    name:
                      description: name is the shard's label selector.
                      type: string
                    revision:
                      type: string
                    skipped:
                      format: int32
                      type: integer
                    skippedApps:
                      items:
                        properties:
                          name:
                            type: string
                          namespace:
                            type: string
                          reason:
                            type: string
                        required:
                        - name
                        - namespace
                        - reason
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    updated:
                      format: int32
                      type: integer
                    updating:
                      format: int32
                      type: integer
                    waiting:
                      format: int32
                      type: integer
                  required:
                  - name
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              skipped:
                description: skipped counts those that are passed over for now, because
                  they are broken, stopped or paused.
                format: int32
                type: integer
              skippedApps:
                description: skippedApps names the first 20 of the skipped apps.
                items:
                  properties:
                    name:
                      type: string
                    namespace:
                      type: string
                    reason:
                      type: string
                  required:
                  - name
                  - namespace
                  - reason
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              updated:
                description: updated counts those that have settled on the revision.
                format: int32
                type: integer
              updating:
                description: updating counts those that are changing now.
                format: int32
                type: integer
              waiting:
                description: waiting counts those whose turn has not come.
                format: int32
                type: integer
            type: object
        type: object
        x-kubernetes-validations:
        - message: 'metadata.name is also a label''s value: use at most 63 characters'
          rule: self.metadata.name.size() <= 63
    served: true
    storage: true
    subresources:
      status: {}
