apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: appservices.app.nebula.io
spec:
  group: app.nebula.io
  names:
    categories:
    - all
    kind: AppService
    listKind: AppServiceList
    plural: appservices
    shortNames:
    - appsvc
    singular: appservice
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.replicaSummary
      name: Replicas
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .spec.image
      name: Image
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      priority: 1
      type: string
    - jsonPath: .status.url
      name: URL
      priority: 1
      type: string
    - jsonPath: .status.processSummary
      name: Processes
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
          AppService describes one application. The operator creates what the
          application needs, keeps it so, and reports whether it is ready.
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
            description: spec is the application as it should be.
            properties:
              adoptionPolicy:
                description: 'adoptionPolicy says whether objects that have a child''s
                  name and no controller are taken over: Never (the default), or IfUnowned.'
                enum:
                - Never
                - IfUnowned
                type: string
              appServiceClassName:
                description: appServiceClassName names the AppServiceClass that fills
                  what this spec leaves out.
                maxLength: 63
                pattern: ^(?<lower_case_letters_digits_dots_and_hyphens>[a-z0-9]([-.a-z0-9]*[a-z0-9])?)$
                type: string
              args:
                description: args replace the image's arguments.
                items:
                  maxLength: 262144
                  type: string
                maxItems: 1000
                type: array
                x-kubernetes-list-type: atomic
              autoscaling:
                description: autoscaling hands the number of pods to an autoscaler.
                nullable: true
                properties:
                  behavior:
                    description: behavior limits how fast the count rises and falls.
                    properties:
                      scaleDown:
                        properties:
                          policies:
                            items:
                              properties:
                                periodSeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                type:
                                  maxLength: 262144
                                  type: string
                                value:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                              required:
                              - periodSeconds
                              - type
                              - value
                              type: object
                            maxItems: 1000
                            type: array
                            x-kubernetes-list-type: atomic
                          selectPolicy:
                            maxLength: 262144
                            type: string
                          stabilizationWindowSeconds:
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          tolerance:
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
                        type: object
                      scaleUp:
                        properties:
                          policies:
                            items:
                              properties:
                                periodSeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                type:
                                  maxLength: 262144
                                  type: string
                                value:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                              required:
                              - periodSeconds
                              - type
                              - value
                              type: object
                            maxItems: 1000
                            type: array
                            x-kubernetes-list-type: atomic
                          selectPolicy:
                            maxLength: 262144
                            type: string
                          stabilizationWindowSeconds:
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          tolerance:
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
                        type: object
                    type: object
                  external:
                    description: external says that KEDA or your own HorizontalPodAutoscaler
                      scales the workload. The operator makes none, and uses replicas
                      only to start the app.
                    type: boolean
                  maxReplicas:
                    description: maxReplicas is the most pods.
                    format: int32
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  metrics:
                    description: metrics are further metrics to scale by.
                    items:
                      properties:
                        containerResource:
                          properties:
                            container:
                              maxLength: 262144
                              type: string
                            name:
                              maxLength: 253
                              type: string
                            target:
                              properties:
                                averageUtilization:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                averageValue:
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
                                type:
                                  maxLength: 262144
                                  type: string
                                value:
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
                              required:
                              - type
                              type: object
                          required:
                          - container
                          - name
                          - target
                          type: object
                        external:
                          properties:
                            metric:
                              properties:
                                name:
                                  maxLength: 253
                                  type: string
                                selector:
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
                              - name
                              type: object
                            target:
                              properties:
                                averageUtilization:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                averageValue:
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
                                type:
                                  maxLength: 262144
                                  type: string
                                value:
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
                              required:
                              - type
                              type: object
                          required:
                          - metric
                          - target
                          type: object
                        object:
                          properties:
                            describedObject:
                              properties:
                                apiVersion:
                                  maxLength: 262144
                                  type: string
                                kind:
                                  maxLength: 262144
                                  type: string
                                name:
                                  maxLength: 253
                                  type: string
                              required:
                              - kind
                              - name
                              type: object
                            metric:
                              properties:
                                name:
                                  maxLength: 253
                                  type: string
                                selector:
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
                              - name
                              type: object
                            target:
                              properties:
                                averageUtilization:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                averageValue:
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
                                type:
                                  maxLength: 262144
                                  type: string
                                value:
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
                              required:
                              - type
                              type: object
                          required:
                          - describedObject
                          - metric
                          - target
                          type: object
                        pods:
                          properties:
                            metric:
                              properties:
                                name:
                                  maxLength: 253
                                  type: string
                                selector:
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
                              - name
                              type: object
                            target:
                              properties:
                                averageUtilization:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                averageValue:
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
                                type:
                                  maxLength: 262144
                                  type: string
                                value:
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
                              required:
                              - type
                              type: object
                          required:
                          - metric
                          - target
                          type: object
                        resource:
                          properties:
                            name:
                              maxLength: 253
                              type: string
                            target:
                              properties:
                                averageUtilization:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                averageValue:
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
                                type:
                                  maxLength: 262144
                                  type: string
                                value:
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
                              required:
                              - type
                              type: object
                          required:
                          - name
                          - target
                          type: object
                        type:
                          maxLength: 262144
                          type: string
                      required:
                      - type
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  minReplicas:
                    description: minReplicas is the fewest pods; by default 1.
                    format: int32
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  name:
                    description: name is the HorizontalPodAutoscaler's name, to adopt
                      one; by default the workload's.
                    maxLength: 253
                    type: string
                  targetCPUUtilization:
                    description: targetCPUUtilization is the average CPU use to aim
                      for, in percent of the request. With no target and no metrics
                      it is 80.
                    format: int32
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  targetMemoryUtilization:
                    description: targetMemoryUtilization is the average memory use
                      to aim for, in percent of the request.
                    format: int32
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                type: object
                x-kubernetes-validations:
                - fieldPath: .minReplicas
                  message: 'is over maxReplicas: lower it, or raise maxReplicas'
                  rule: '!has(self.minReplicas) || !has(self.maxReplicas) || self.minReplicas
                    <= self.maxReplicas'
                - fieldPath: .maxReplicas
                  message: 'is required: give the most pods that the app may have'
                  rule: has(self.maxReplicas) || has(self.external) && self.external
                    || !(has(self.minReplicas) || has(self.targetCPUUtilization) ||
                    has(self.targetMemoryUtilization) || has(self.metrics) || has(self.behavior))
                - fieldPath: .external
                  message: 'leaves the bounds and targets to your own autoscaler:
                    remove them, or remove external'
                  rule: '!has(self.external) || !self.external || !(has(self.maxReplicas)
                    || has(self.minReplicas) || has(self.targetCPUUtilization) ||
                    has(self.targetMemoryUtilization) || has(self.metrics) || has(self.behavior))'
              backup:
                description: backup saves the app's data on a schedule.
                nullable: true
                properties:
                  restore:
                    description: restore runs only on `kubectl appservice restore`,
                      while the app is stopped.
                    properties:
                      args:
                        items:
                          maxLength: 262144
                          type: string
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-type: atomic
                      backoffLimit:
                        format: int32
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      command:
                        items:
                          maxLength: 262144
                          type: string
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-type: atomic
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
                      image:
                        maxLength: 2048
                        minLength: 1
                        type: string
                      pod:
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
                        type: object
                      resources:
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
                      timeoutSeconds:
                        format: int32
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - message: 'give a command, args or an image: as it is, the task
                        would run the app itself'
                      rule: has(self.image) || has(self.command) || has(self.args)
                  save:
                    description: save runs on the schedule, beside the running app
                      and with its volumes.
                    properties:
                      args:
                        items:
                          maxLength: 262144
                          type: string
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-type: atomic
                      backoffLimit:
                        format: int32
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      command:
                        items:
                          maxLength: 262144
                          type: string
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-type: atomic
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
                      image:
                        maxLength: 2048
                        minLength: 1
                        type: string
                      pod:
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
                        type: object
                      resources:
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
                      timeoutSeconds:
                        format: int32
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - message: 'give a command, args or an image: as it is, the task
                        would run the app itself'
                      rule: has(self.image) || has(self.command) || has(self.args)
                  schedule:
                    description: schedule is in cron's form, such as "0 3 * * *" or
                      "@daily".
                    maxLength: 256
                    type: string
                    x-kubernetes-validations:
                    - message: must be five cron fields, such as '0 3 * * *', or a
                        word such as @daily
                      rule: self.matches('^ *(@[a-z]+( [0-9a-z.]+)?|[^ =]+( +[^ =]+){4})
                        *$')
                  timeZone:
                    description: timeZone is the schedule's, such as Europe/Paris;
                      by default UTC.
                    maxLength: 64
                    type: string
                type: object
                x-kubernetes-validations:
                - message: 'schedule and save go together: give both'
                  rule: has(self.schedule) == has(self.save)
                - message: timeZone needs a schedule
                  rule: has(self.schedule) || !has(self.timeZone)
              childAnnotations:
                additionalProperties:
                  maxLength: 262144
                  type: string
                description: childAnnotations are put on every child's own metadata.
                  They never restart pods.
                maxProperties: 256
                nullable: true
                type: object
                x-kubernetes-validations:
                - message: 'keys under app.nebula.io/ are the operator''s own: use
                    another prefix'
                  rule: self.all(key, !key.startsWith('app.nebula.io/'))
              childLabels:
                additionalProperties:
                  maxLength: 63
                  type: string
                description: childLabels are put on every child's own metadata. They
                  never restart pods.
                maxProperties: 256
                nullable: true
                type: object
                x-kubernetes-validations:
                - message: 'keys under app.nebula.io/ are the operator''s own: use
                    another prefix'
                  rule: self.all(key, !key.startsWith('app.nebula.io/'))
              command:
                description: command replaces the image's entrypoint.
                items:
                  maxLength: 262144
                  type: string
                maxItems: 1000
                type: array
                x-kubernetes-list-type: atomic
              configFiles:
                description: configFiles are files in the main container. A change
                  rolls the app.
                items:
                  properties:
                    content:
                      description: content is the file's text. All files together
                        must fit in a ConfigMap, which holds 1 MiB.
                      maxLength: 1048576
                      type: string
                    path:
                      description: path is where the file appears. Other files in
                        its folder stay.
                      maxLength: 512
                      type: string
                      x-kubernetes-validations:
                      - message: must be a file's absolute path, such as /etc/app/app.conf
                        rule: self.startsWith('/') && !self.endsWith('/')
                  required:
                  - content
                  - path
                  type: object
                maxItems: 128
                type: array
                x-kubernetes-list-map-keys:
                - path
                x-kubernetes-list-type: map
              containerIndex:
                description: containerIndex is the main container's place among pod.extraContainers,
                  to adopt a workload in which it is not the first.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              containerName:
                description: containerName is the main container's name; by default
                  the app's.
                maxLength: 63
                pattern: ^(?<lower_case_letters_digits_and_hyphens>[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                type: string
              cronJob:
                description: cronJob runs the main process on a schedule.
                nullable: true
                properties:
                  backoffLimit:
                    description: backoffLimit is how often a run's failed pod is tried
                      again.
                    format: int32
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  completions:
                    description: completions is how many pods of a run must succeed.
                    format: int32
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  concurrencyPolicy:
                    description: 'concurrencyPolicy says what happens when a run is
                      due beside the last: Allow, Forbid or Replace.'
                    enum:
                    - Allow
                    - Forbid
                    - Replace
                    type: string
                  failedJobsHistoryLimit:
                    description: failedJobsHistoryLimit is how many failed Jobs are
                      kept. Status knows only of those.
                    format: int32
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  jobAnnotations:
                    additionalProperties:
                      maxLength: 262144
                      type: string
                    description: jobAnnotations are put on each run's Job.
                    maxProperties: 256
                    type: object
                  jobLabels:
                    additionalProperties:
                      maxLength: 262144
                      type: string
                    description: jobLabels are put on each run's Job.
                    maxProperties: 256
                    type: object
                  parallelism:
                    description: parallelism is how many pods of a run work at once.
                    format: int32
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  restartPolicy:
                    description: 'restartPolicy is the pods'': Never (the default)
                      or OnFailure.'
                    enum:
                    - Never
                    - OnFailure
                    type: string
                  schedule:
                    description: schedule is in cron's form, such as "0 3 * * *" or
                      "@daily".
                    maxLength: 256
                    pattern: ^(?<five_cron_fields_or_a_word_such_as_daily> *(@[a-z]+(
                      [0-9a-z.]+)?|[^ =]+( +[^ =]+){4}) *)$
                    type: string
                  startingDeadlineSeconds:
                    description: startingDeadlineSeconds is how late a run may still
                      start.
                    format: int64
                    minimum: 0
                    type: integer
                  successfulJobsHistoryLimit:
                    description: successfulJobsHistoryLimit is how many successful
                      Jobs are kept.
                    format: int32
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  timeZone:
                    description: timeZone is the schedule's, such as Europe/Paris;
                      by default the control plane's.
                    maxLength: 64
                    type: string
                  timeoutSeconds:
                    description: timeoutSeconds limits each run.
                    format: int64
                    minimum: 1
                    type: integer
                  ttlSecondsAfterFinished:
                    description: ttlSecondsAfterFinished is how long a Job is kept
                      once it has ended.
                    format: int32
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                required:
                - schedule
                type: object
              daemonSet:
                description: daemonSet holds the settings of workload DaemonSet.
                nullable: true
                properties:
                  updateStrategy:
                    description: updateStrategy is RollingUpdate or OnDelete, as on
                      a DaemonSet.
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
                type: object
              defaults:
                default: V1
                description: defaults chooses what the operator fills in. V1 gives
                  an app whose first port is TCP a readiness probe, a 5 second preStop
                  sleep and maxUnavailable 0, so that a rollout drops no request.
                  With a ReadWriteOnce claim in storage, the strategy is Recreate
                  instead. None adds nothing.
                enum:
                - V1
                - None
                type: string
              deletionPolicy:
                description: 'deletionPolicy says what deleting the AppService does
                  to its children: Delete (the default), or Orphan, which leaves the
                  app running.'
                enum:
                - Delete
                - Orphan
                type: string
              dependsOn:
                description: dependsOn holds the app's first start until these AppServices
                  are Available.
                items:
                  properties:
                    name:
                      description: name is that AppService's name.
                      maxLength: 63
                      pattern: ^(?<an_AppServices_name>[a-z]([-a-z0-9]*[a-z0-9])?)$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              disruptionBudget:
                description: disruptionBudget limits how many pods a node drain may
                  evict at once.
                nullable: true
                properties:
                  maxUnavailable:
                    anyOf:
                    - type: integer
                    - type: string
                    description: maxUnavailable is how many pods may be down, as a
                      number or a percentage.
                    maxLength: 64
                    maximum: 2147483647
                    minimum: 0
                    pattern: ^(?<a_number_or_a_percentage_up_to_100>(100|[0-9]{1,2})%)$
                    x-kubernetes-int-or-string: true
                  minAvailable:
                    anyOf:
                    - type: integer
                    - type: string
                    description: minAvailable is how many pods must stay up, as a
                      number or a percentage.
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
                - message: give maxUnavailable or minAvailable, not both
                  rule: '!has(self.maxUnavailable) || !has(self.minAvailable)'
              env:
                description: env are environment variables. They keep their order,
                  so that $(NAME) can refer to an earlier one.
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
              envFrom:
                description: envFrom turns whole ConfigMaps and Secrets into environment
                  variables.
                items:
                  properties:
                    configMapRef:
                      properties:
                        name:
                          default: ""
                          maxLength: 253
                          type: string
                        optional:
                          type: boolean
                      type: object
                      x-kubernetes-map-type: atomic
                    prefix:
                      maxLength: 262144
                      type: string
                    secretRef:
                      properties:
                        name:
                          default: ""
                          maxLength: 253
                          type: string
                        optional:
                          type: boolean
                      type: object
                      x-kubernetes-map-type: atomic
                  type: object
                maxItems: 1000
                type: array
                x-kubernetes-list-type: atomic
              extraIngresses:
                description: extraIngresses are further Ingresses, with the fields
                  of ingress. Each needs a name.
                items:
                  properties:
                    annotations:
                      additionalProperties:
                        maxLength: 262144
                        type: string
                      maxProperties: 256
                      type: object
                      x-kubernetes-validations:
                      - message: 'keys under app.nebula.io/ are the operator''s own:
                          use another prefix'
                        rule: self.all(key, !key.startsWith('app.nebula.io/'))
                    className:
                      maxLength: 253
                      type: string
                    defaultBackend:
                      properties:
                        port:
                          maxLength: 64
                          maximum: 2147483647
                          minimum: 0
                          x-kubernetes-int-or-string: true
                        process:
                          maxLength: 63
                          type: string
                        service:
                          maxLength: 63
                          type: string
                      type: object
                    hosts:
                      items:
                        maxLength: 253
                        pattern: ^(?<a_lower_case_host_such_as_shop_example_com>(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$
                        type: string
                      maxItems: 100
                      type: array
                      x-kubernetes-list-type: set
                    labels:
                      additionalProperties:
                        maxLength: 63
                        type: string
                      maxProperties: 256
                      type: object
                    name:
                      maxLength: 253
                      type: string
                    paths:
                      items:
                        maxLength: 1024
                        type: string
                      maxItems: 100
                      type: array
                      x-kubernetes-list-type: set
                      x-kubernetes-validations:
                      - message: each path must start with /
                        rule: self.all(path, path.startsWith('/'))
                    rules:
                      items:
                        properties:
                          host:
                            maxLength: 253
                            pattern: ^(?<a_lower_case_host_such_as_shop_example_com>(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$
                            type: string
                          paths:
                            items:
                              properties:
                                path:
                                  maxLength: 4096
                                  type: string
                                pathType:
                                  enum:
                                  - Prefix
                                  - Exact
                                  - ImplementationSpecific
                                  type: string
                                port:
                                  maxLength: 64
                                  maximum: 2147483647
                                  minimum: 0
                                  x-kubernetes-int-or-string: true
                                process:
                                  maxLength: 63
                                  type: string
                                service:
                                  maxLength: 63
                                  type: string
                              type: object
                            maxItems: 1000
                            type: array
                        type: object
                      maxItems: 1000
                      type: array
                    tls:
                      items:
                        properties:
                          hosts:
                            items:
                              maxLength: 262144
                              type: string
                            maxItems: 1000
                            type: array
                          secretName:
                            maxLength: 262144
                            type: string
                        type: object
                      maxItems: 1000
                      type: array
                    tlsSecretName:
                      maxLength: 253
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .name
                    message: give each of extraIngresses a name
                    rule: has(self.name)
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              extraServices:
                description: extraServices are further Services for the same pods.
                items:
                  properties:
                    allocateLoadBalancerNodePorts:
                      type: boolean
                    annotations:
                      additionalProperties:
                        maxLength: 262144
                        type: string
                      maxProperties: 256
                      type: object
                      x-kubernetes-validations:
                      - message: 'keys under app.nebula.io/ are the operator''s own:
                          use another prefix'
                        rule: self.all(key, !key.startsWith('app.nebula.io/'))
                    clusterIP:
                      maxLength: 45
                      pattern: ^(?<None_or_an_IP_address>None|[0-9a-fA-F]*[.:][0-9a-fA-F.:]+|)$
                      type: string
                    enabled:
                      type: boolean
                    externalIPs:
                      items:
                        maxLength: 262144
                        type: string
                      maxItems: 1000
                      type: array
                      x-kubernetes-list-type: atomic
                    externalTrafficPolicy:
                      enum:
                      - Cluster
                      - Local
                      type: string
                    healthCheckNodePort:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    internalTrafficPolicy:
                      enum:
                      - Cluster
                      - Local
                      type: string
                    ipFamilies:
                      items:
                        maxLength: 262144
                        type: string
                      maxItems: 2
                      type: array
                      x-kubernetes-list-type: atomic
                    ipFamilyPolicy:
                      enum:
                      - SingleStack
                      - PreferDualStack
                      - RequireDualStack
                      type: string
                    labels:
                      additionalProperties:
                        maxLength: 63
                        type: string
                      maxProperties: 256
                      type: object
                      x-kubernetes-validations:
                      - message: 'keys under app.nebula.io/ are the operator''s own:
                          use another prefix'
                        rule: self.all(key, !key.startsWith('app.nebula.io/'))
                    loadBalancerClass:
                      maxLength: 317
                      type: string
                    loadBalancerIP:
                      maxLength: 45
                      type: string
                    loadBalancerSourceRanges:
                      items:
                        maxLength: 262144
                        type: string
                      maxItems: 1000
                      type: array
                      x-kubernetes-list-type: atomic
                    name:
                      description: name is the Service's name.
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: use lower-case letters, digits and '-', starting
                          with a letter and not ending with '-'
                        rule: self.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')
                    ports:
                      items:
                        properties:
                          appProtocol:
                            maxLength: 262144
                            type: string
                          name:
                            maxLength: 63
                            type: string
                          nodePort:
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          port:
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          protocol:
                            default: TCP
                            enum:
                            - TCP
                            - UDP
                            - SCTP
                            type: string
                          targetPort:
                            anyOf:
                            - type: integer
                            - type: string
                            maxLength: 64
                            maximum: 2147483647
                            minimum: 0
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      maxItems: 64
                      minItems: 1
                      type: array
                      x-kubernetes-list-map-keys:
                      - port
                      - protocol
                      x-kubernetes-list-type: map
                      x-kubernetes-validations:
                      - message: each port must be from 1 to 65535
                        rule: self.all(p, p.port >= 1 && p.port <= 65535)
                      - message: a Service with several ports needs a name for each
                        rule: self.size() < 2 || self.all(p, has(p.name))
                      - message: 'two ports have the same name: rename one'
                        rule: self.all(p, !has(p.name) || self.exists_one(q, has(q.name)
                          && q.name == p.name))
                    publishNotReadyAddresses:
                      type: boolean
                    selector:
                      additionalProperties:
                        maxLength: 262144
                        type: string
                      maxProperties: 256
                      type: object
                      x-kubernetes-map-type: atomic
                    sessionAffinity:
                      enum:
                      - None
                      - ClientIP
                      type: string
                    sessionAffinityConfig:
                      properties:
                        clientIP:
                          properties:
                            timeoutSeconds:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                          type: object
                      type: object
                    trafficDistribution:
                      maxLength: 253
                      type: string
                    type:
                      enum:
                      - ClusterIP
                      - NodePort
                      - LoadBalancer
                      type: string
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .clusterIP
                    message: 'a headless Service must be of type ClusterIP: remove
                      type or clusterIP'
                    rule: '!has(self.clusterIP) || self.clusterIP != ''None'' || !has(self.type)
                      || self.type == ''ClusterIP'''
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              hooks:
                description: hooks are Jobs that run before a release and before the
                  deletion.
                nullable: true
                properties:
                  postDeploy:
                    description: postDeploy runs once a release is fully rolled out.
                      Its failure undoes nothing.
                    properties:
                      args:
                        items:
                          maxLength: 262144
                          type: string
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-type: atomic
                      backoffLimit:
                        format: int32
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      command:
                        items:
                          maxLength: 262144
                          type: string
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-type: atomic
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
                      image:
                        maxLength: 2048
                        minLength: 1
                        type: string
                      pod:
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
                        type: object
                      resources:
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
                      timeoutSeconds:
                        format: int32
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - message: 'give a command, args or an image: as it is, the task
                        would run the app itself'
                      rule: has(self.image) || has(self.command) || has(self.args)
                  preDelete:
                    description: preDelete runs when the AppService is deleted. The
                      deletion goes on once it ends, well or badly, or runs out of
                      time.
                    properties:
                      args:
                        items:
                          maxLength: 262144
                          type: string
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-type: atomic
                      backoffLimit:
                        format: int32
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      command:
                        items:
                          maxLength: 262144
                          type: string
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-type: atomic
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
                      image:
                        maxLength: 2048
                        minLength: 1
                        type: string
                      pod:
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
                        type: object
                      resources:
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
                      timeoutSeconds:
                        format: int32
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - message: 'give a command, args or an image: as it is, the task
                        would run the app itself'
                      rule: has(self.image) || has(self.command) || has(self.args)
                  preDeploy:
                    description: preDeploy must succeed before the first pod of each
                      new pod template starts. Until then the old pods keep serving.
                      It runs at least once.
                    properties:
                      args:
                        description: args replace the app's.
                        items:
                          maxLength: 262144
                          type: string
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-type: atomic
                      backoffLimit:
                        description: backoffLimit is how often a failed pod is tried
                          again; by default 0.
                        format: int32
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      command:
                        description: command replaces the app's command and args.
                        items:
                          maxLength: 262144
                          type: string
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-type: atomic
                      env:
                        description: env is added to the app's, and wins over it.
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
                      image:
                        description: image replaces the app's.
                        maxLength: 2048
                        minLength: 1
                        type: string
                      pod:
                        description: pod adds labels and annotations to the task's
                          pod, and wins over the app's.
                        properties:
                          annotations:
                            additionalProperties:
                              maxLength: 262144
                              type: string
                            description: annotations are added.
                            maxProperties: 256
                            type: object
                          labels:
                            additionalProperties:
                              maxLength: 63
                              type: string
                            description: labels are added, but for those that the
                              app selects by.
                            maxProperties: 256
                            type: object
                        type: object
                      resources:
                        description: resources replace the app's.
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
                      timeoutSeconds:
                        description: timeoutSeconds limits the whole Job; by default
                          600 for a hook, and 3600 for a backup or a restore.
                        format: int32
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - message: 'give a command, args or an image: as it is, the task
                        would run the app itself'
                      rule: has(self.image) || has(self.command) || has(self.args)
                  verify:
                    description: verify tests the new pods, at $VERIFY_URL. With a
                      canary or blueGreen it must pass before they get users' traffic,
                      and otherwise before the release counts as good.
                    properties:
                      args:
                        items:
                          maxLength: 262144
                          type: string
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-type: atomic
                      backoffLimit:
                        format: int32
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      command:
                        items:
                          maxLength: 262144
                          type: string
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-type: atomic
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
                      image:
                        maxLength: 2048
                        minLength: 1
                        type: string
                      pod:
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
                        type: object
                      resources:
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
                      timeoutSeconds:
                        format: int32
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - message: 'give a command, args or an image: as it is, the task
                        would run the app itself'
                      rule: has(self.image) || has(self.command) || has(self.args)
                type: object
              image:
                description: image is the main container's image, such as nginx:1.25.
                maxLength: 2048
                type: string
                x-kubernetes-validations:
                - message: must name an image, with no spaces, such as nginx:1.25
                  rule: self.matches('^[^[:space:]]+$')
              imagePullPolicy:
                description: imagePullPolicy says when the image is pulled.
                enum:
                - Always
                - IfNotPresent
                - Never
                type: string
              ingress:
                description: ingress exposes the app through an Ingress.
                nullable: true
                properties:
                  annotations:
                    additionalProperties:
                      maxLength: 262144
                      type: string
                    description: annotations are put on the Ingress, over childAnnotations.
                    maxProperties: 256
                    type: object
                    x-kubernetes-validations:
                    - message: 'keys under app.nebula.io/ are the operator''s own:
                        use another prefix'
                      rule: self.all(key, !key.startsWith('app.nebula.io/'))
                  className:
                    description: className names the IngressClass; by default the
                      cluster's.
                    maxLength: 253
                    type: string
                  defaultBackend:
                    description: 'defaultBackend takes the requests that match no
                      path, such as {process: main}.'
                    properties:
                      port:
                        anyOf:
                        - type: integer
                        - type: string
                        description: port is the name or number of a port of the Service;
                          by default its first.
                        maxLength: 64
                        maximum: 2147483647
                        minimum: 0
                        x-kubernetes-int-or-string: true
                      process:
                        description: process leads to that process's Service; by default
                          main.
                        maxLength: 63
                        type: string
                      service:
                        description: service names any Service in the namespace, instead
                          of process.
                        maxLength: 63
                        type: string
                    type: object
                  hosts:
                    description: hosts are the host names to answer for; by default
                      any.
                    items:
                      maxLength: 253
                      pattern: ^(?<a_lower_case_host_such_as_shop_example_com>(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$
                      type: string
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: set
                  labels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                    description: labels are put on the Ingress, over childLabels.
                    maxProperties: 256
                    type: object
                  name:
                    description: name names the Ingress; by default like the app.
                    maxLength: 253
                    type: string
                  paths:
                    description: paths are the path prefixes to answer for; by default
                      /.
                    items:
                      maxLength: 1024
                      type: string
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: set
                    x-kubernetes-validations:
                    - message: each path must start with /
                      rule: self.all(path, path.startsWith('/'))
                  rules:
                    description: rules give each host its own paths and backends,
                      instead of hosts and paths.
                    items:
                      properties:
                        host:
                          description: host is the host name to answer for; by default
                            any.
                          maxLength: 253
                          pattern: ^(?<a_lower_case_host_such_as_shop_example_com>(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$
                          type: string
                        paths:
                          description: paths lead to backends. With none, the host's
                            requests go to the default backend.
                          items:
                            properties:
                              path:
                                description: path is by default /, or empty if pathType
                                  is ImplementationSpecific.
                                maxLength: 4096
                                type: string
                              pathType:
                                description: pathType says how the path is matched;
                                  by default Prefix.
                                enum:
                                - Prefix
                                - Exact
                                - ImplementationSpecific
                                type: string
                              port:
                                anyOf:
                                - type: integer
                                - type: string
                                maxLength: 64
                                maximum: 2147483647
                                minimum: 0
                                x-kubernetes-int-or-string: true
                              process:
                                maxLength: 63
                                type: string
                              service:
                                maxLength: 63
                                type: string
                            type: object
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                    maxItems: 1000
                    type: array
                    x-kubernetes-list-type: atomic
                  tls:
                    description: tls gives each certificate its own hosts, instead
                      of tlsSecretName.
                    items:
                      properties:
                        hosts:
                          items:
                            maxLength: 262144
                            type: string
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: atomic
                        secretName:
                          maxLength: 262144
                          type: string
                      type: object
                    maxItems: 1000
                    type: array
                    x-kubernetes-list-type: atomic
                  tlsSecretName:
                    description: tlsSecretName turns TLS on, with this Secret's certificate
                      for all the hosts.
                    maxLength: 253
                    type: string
                type: object
              lifecycle:
                description: lifecycle runs actions after the start and before the
                  stop. Its preStop replaces the default sleep.
                nullable: true
                properties:
                  postStart:
                    properties:
                      exec:
                        properties:
                          command:
                            items:
                              maxLength: 262144
                              type: string
                            maxItems: 1000
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      httpGet:
                        properties:
                          host:
                            maxLength: 262144
                            type: string
                          httpHeaders:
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
                          path:
                            maxLength: 262144
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            maxLength: 64
                            maximum: 2147483647
                            minimum: 0
                            x-kubernetes-int-or-string: true
                          protocol:
                            maxLength: 262144
                            type: string
                          scheme:
                            maxLength: 262144
                            type: string
                        required:
                        - port
                        type: object
                      sleep:
                        properties:
                          seconds:
                            format: int64
                            type: integer
                        required:
                        - seconds
                        type: object
                      tcpSocket:
                        properties:
                          host:
                            maxLength: 262144
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            maxLength: 64
                            maximum: 2147483647
                            minimum: 0
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                    type: object
                  preStop:
                    properties:
                      exec:
                        properties:
                          command:
                            items:
                              maxLength: 262144
                              type: string
                            maxItems: 1000
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      httpGet:
                        properties:
                          host:
                            maxLength: 262144
                            type: string
                          httpHeaders:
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
                          path:
                            maxLength: 262144
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            maxLength: 64
                            maximum: 2147483647
                            minimum: 0
                            x-kubernetes-int-or-string: true
                          protocol:
                            maxLength: 262144
                            type: string
                          scheme:
                            maxLength: 262144
                            type: string
                        required:
                        - port
                        type: object
                      sleep:
                        properties:
                          seconds:
                            format: int64
                            type: integer
                        required:
                        - seconds
                        type: object
                      tcpSocket:
                        properties:
                          host:
                            maxLength: 262144
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            maxLength: 64
                            maximum: 2147483647
                            minimum: 0
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                    type: object
                  stopSignal:
                    maxLength: 262144
                    type: string
                type: object
              livenessProbe:
                description: livenessProbe restarts the container when it fails.
                nullable: true
                properties:
                  exec:
                    properties:
                      command:
                        items:
                          maxLength: 262144
                          type: string
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                  failureThreshold:
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  grpc:
                    properties:
                      mode:
                        maxLength: 262144
                        type: string
                      port:
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      service:
                        default: ""
                        maxLength: 262144
                        type: string
                    required:
                    - port
                    type: object
                  httpGet:
                    properties:
                      host:
                        maxLength: 262144
                        type: string
                      httpHeaders:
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
                      path:
                        maxLength: 262144
                        type: string
                      port:
                        anyOf:
                        - type: integer
                        - type: string
                        maxLength: 64
                        maximum: 2147483647
                        minimum: 0
                        x-kubernetes-int-or-string: true
                      protocol:
                        maxLength: 262144
                        type: string
                      scheme:
                        maxLength: 262144
                        type: string
                    required:
                    - port
                    type: object
                  initialDelaySeconds:
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  periodSeconds:
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  successThreshold:
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  tcpSocket:
                    properties:
                      host:
                        maxLength: 262144
                        type: string
                      port:
                        anyOf:
                        - type: integer
                        - type: string
                        maxLength: 64
                        maximum: 2147483647
                        minimum: 0
                        x-kubernetes-int-or-string: true
                    required:
                    - port
                    type: object
                  terminationGracePeriodSeconds:
                    format: int64
                    type: integer
                  timeoutSeconds:
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                type: object
              monitoring:
                description: monitoring has prometheus-operator scrape the app, and
                  alert on it.
                nullable: true
                properties:
                  alerts:
                    description: alerts adds rules for an app that is not ready for
                      long, a failed release, a failed run and an overdue backup.
                      They need Prometheus to scrape the operator.
                    type: boolean
                  interval:
                    description: interval is the time between scrapes, such as 30s;
                      by default Prometheus's.
                    maxLength: 64
                    pattern: ^(?<a_duration_such_as_90s_or_1h30m>([0-9]{1,5}(\.[0-9]{1,3})?(ms|s|m|h)){1,4})$
                    type: string
                  path:
                    description: path is where metrics are served; by default /metrics.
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
                description: network limits the app's traffic.
                nullable: true
                properties:
                  allowFrom:
                    description: allowFrom may call the app as well.
                    items:
                      properties:
                        app:
                          description: app names an AppService, in this app's namespace
                            unless namespace is given.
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
                          description: namespaceLabels select namespaces, and all
                            of their pods unless podLabels is given.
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
                          description: ports limit the traffic to these ports of the
                            pod that is called; by default any.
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
                      - message: 'cidr cannot be combined with app or namespace: make
                          them separate entries'
                        rule: '!has(self.cidr) || !has(self.app) && !has(self.__namespace__)'
                      - message: give an app, a namespace, a cidr or ports, or podLabels
                          or namespaceLabels
                        rule: has(self.app) || has(self.__namespace__) || has(self.cidr)
                          || has(self.ports) && self.ports.size() > 0 || has(self.podLabels)
                          || has(self.namespaceLabels)
                      - message: 'podLabels cannot be combined with app or cidr: make
                          them separate entries'
                        rule: '!has(self.podLabels) || !(has(self.app) || has(self.cidr))'
                      - message: 'namespaceLabels cannot be combined with app, namespace
                          or cidr: make them separate entries'
                        rule: '!has(self.namespaceLabels) || !(has(self.app) || has(self.cidr)
                          || has(self.__namespace__))'
                    maxItems: 128
                    type: array
                    x-kubernetes-list-type: atomic
                  allowTo:
                    description: allowTo may be called by the app as well. Under Namespace,
                      giving any limits the app to these, DNS and its own namespace.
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
                      - message: 'cidr cannot be combined with app or namespace: make
                          them separate entries'
                        rule: '!has(self.cidr) || !has(self.app) && !has(self.__namespace__)'
                      - message: give an app, a namespace, a cidr or ports, or podLabels
                          or namespaceLabels
                        rule: has(self.app) || has(self.__namespace__) || has(self.cidr)
                          || has(self.ports) && self.ports.size() > 0 || has(self.podLabels)
                          || has(self.namespaceLabels)
                      - message: 'podLabels cannot be combined with app or cidr: make
                          them separate entries'
                        rule: '!has(self.podLabels) || !(has(self.app) || has(self.cidr))'
                      - message: 'namespaceLabels cannot be combined with app, namespace
                          or cidr: make them separate entries'
                        rule: '!has(self.namespaceLabels) || !(has(self.app) || has(self.cidr)
                          || has(self.__namespace__))'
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
              paused:
                description: paused makes the operator leave the children alone. Status
                  still follows them.
                type: boolean
              pod:
                description: pod is the pod around the main container.
                nullable: true
                properties:
                  affinity:
                    description: affinity draws the pods to, or keeps them from, nodes
                      and other pods.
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
                    description: annotations are put on each pod.
                    maxProperties: 256
                    type: object
                    x-kubernetes-validations:
                    - message: 'keys under app.nebula.io/ are the operator''s own:
                        use another prefix'
                      rule: self.all(key, !key.startsWith('app.nebula.io/'))
                  automountServiceAccountToken:
                    description: automountServiceAccountToken says whether the pods
                      get a token for the Kubernetes API.
                    type: boolean
                  dnsConfig:
                    description: dnsConfig adds name servers, search domains and resolver
                      options.
                    properties:
                      nameservers:
                        items:
                          maxLength: 262144
                          type: string
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-type: atomic
                      options:
                        items:
                          properties:
                            name:
                              maxLength: 253
                              type: string
                            value:
                              maxLength: 262144
                              type: string
                          type: object
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-type: atomic
                      searches:
                        items:
                          maxLength: 262144
                          type: string
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                  dnsPolicy:
                    description: dnsPolicy says where the pods' DNS settings come
                      from.
                    enum:
                    - ClusterFirst
                    - ClusterFirstWithHostNet
                    - Default
                    - None
                    type: string
                  enableServiceLinks:
                    description: enableServiceLinks says whether the namespace's Services
                      appear as environment variables.
                    type: boolean
                  evictionResponders:
                    description: evictionResponders name the controllers that handle
                      a request to evict a pod.
                    items:
                      properties:
                        name:
                          maxLength: 253
                          minLength: 1
                          type: string
                        priority:
                          format: int32
                          maximum: 100000
                          minimum: 0
                          type: integer
                      required:
                      - name
                      - priority
                      type: object
                      x-kubernetes-map-type: atomic
                    maxItems: 1000
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  extraContainers:
                    description: extraContainers run beside the main container, and
                      are listed after it.
                    items:
                      properties:
                        args:
                          items:
                            maxLength: 262144
                            type: string
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: atomic
                        command:
                          items:
                            maxLength: 262144
                            type: string
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: atomic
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
                        envFrom:
                          items:
                            properties:
                              configMapRef:
                                properties:
                                  name:
                                    default: ""
                                    maxLength: 253
                                    type: string
                                  optional:
                                    type: boolean
                                type: object
                                x-kubernetes-map-type: atomic
                              prefix:
                                maxLength: 262144
                                type: string
                              secretRef:
                                properties:
                                  name:
                                    default: ""
                                    maxLength: 253
                                    type: string
                                  optional:
                                    type: boolean
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: atomic
                        image:
                          maxLength: 262144
                          type: string
                        imagePullPolicy:
                          maxLength: 262144
                          type: string
                        lifecycle:
                          properties:
                            postStart:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        maxLength: 262144
                                        type: string
                                      maxItems: 1000
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      maxLength: 262144
                                      type: string
                                    httpHeaders:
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
                                    path:
                                      maxLength: 262144
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maxLength: 64
                                      maximum: 2147483647
                                      minimum: 0
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      maxLength: 262144
                                      type: string
                                    scheme:
                                      maxLength: 262144
                                      type: string
                                  required:
                                  - port
                                  type: object
                                sleep:
                                  properties:
                                    seconds:
                                      format: int64
                                      type: integer
                                  required:
                                  - seconds
                                  type: object
                                tcpSocket:
                                  properties:
                                    host:
                                      maxLength: 262144
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maxLength: 64
                                      maximum: 2147483647
                                      minimum: 0
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                              type: object
                            preStop:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        maxLength: 262144
                                        type: string
                                      maxItems: 1000
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      maxLength: 262144
                                      type: string
                                    httpHeaders:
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
                                    path:
                                      maxLength: 262144
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maxLength: 64
                                      maximum: 2147483647
                                      minimum: 0
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      maxLength: 262144
                                      type: string
                                    scheme:
                                      maxLength: 262144
                                      type: string
                                  required:
                                  - port
                                  type: object
                                sleep:
                                  properties:
                                    seconds:
                                      format: int64
                                      type: integer
                                  required:
                                  - seconds
                                  type: object
                                tcpSocket:
                                  properties:
                                    host:
                                      maxLength: 262144
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maxLength: 64
                                      maximum: 2147483647
                                      minimum: 0
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                              type: object
                            stopSignal:
                              maxLength: 262144
                              type: string
                          type: object
                        livenessProbe:
                          properties:
                            exec:
                              properties:
                                command:
                                  items:
                                    maxLength: 262144
                                    type: string
                                  maxItems: 1000
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                            failureThreshold:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            grpc:
                              properties:
                                mode:
                                  maxLength: 262144
                                  type: string
                                port:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                service:
                                  default: ""
                                  maxLength: 262144
                                  type: string
                              required:
                              - port
                              type: object
                            httpGet:
                              properties:
                                host:
                                  maxLength: 262144
                                  type: string
                                httpHeaders:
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
                                path:
                                  maxLength: 262144
                                  type: string
                                port:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  maxLength: 64
                                  maximum: 2147483647
                                  minimum: 0
                                  x-kubernetes-int-or-string: true
                                protocol:
                                  maxLength: 262144
                                  type: string
                                scheme:
                                  maxLength: 262144
                                  type: string
                              required:
                              - port
                              type: object
                            initialDelaySeconds:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            periodSeconds:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            successThreshold:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            tcpSocket:
                              properties:
                                host:
                                  maxLength: 262144
                                  type: string
                                port:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  maxLength: 64
                                  maximum: 2147483647
                                  minimum: 0
                                  x-kubernetes-int-or-string: true
                              required:
                              - port
                              type: object
                            terminationGracePeriodSeconds:
                              format: int64
                              type: integer
                            timeoutSeconds:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                          type: object
                        name:
                          maxLength: 253
                          type: string
                        ports:
                          items:
                            properties:
                              containerPort:
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                              hostIP:
                                maxLength: 262144
                                type: string
                              hostPort:
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                              name:
                                maxLength: 63
                                type: string
                              protocol:
                                default: TCP
                                enum:
                                - TCP
                                - UDP
                                - SCTP
                                type: string
                            required:
                            - containerPort
                            type: object
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-map-keys:
                          - containerPort
                          - protocol
                          x-kubernetes-list-type: map
                        readinessProbe:
                          properties:
                            exec:
                              properties:
                                command:
                                  items:
                                    maxLength: 262144
                                    type: string
                                  maxItems: 1000
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                            failureThreshold:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            grpc:
                              properties:
                                mode:
                                  maxLength: 262144
                                  type: string
                                port:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                service:
                                  default: ""
                                  maxLength: 262144
                                  type: string
                              required:
                              - port
                              type: object
                            httpGet:
                              properties:
                                host:
                                  maxLength: 262144
                                  type: string
                                httpHeaders:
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
                                path:
                                  maxLength: 262144
                                  type: string
                                port:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  maxLength: 64
                                  maximum: 2147483647
                                  minimum: 0
                                  x-kubernetes-int-or-string: true
                                protocol:
                                  maxLength: 262144
                                  type: string
                                scheme:
                                  maxLength: 262144
                                  type: string
                              required:
                              - port
                              type: object
                            initialDelaySeconds:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            periodSeconds:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            successThreshold:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            tcpSocket:
                              properties:
                                host:
                                  maxLength: 262144
                                  type: string
                                port:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  maxLength: 64
                                  maximum: 2147483647
                                  minimum: 0
                                  x-kubernetes-int-or-string: true
                              required:
                              - port
                              type: object
                            terminationGracePeriodSeconds:
                              format: int64
                              type: integer
                            timeoutSeconds:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                          type: object
                        resizePolicy:
                          items:
                            properties:
                              resourceName:
                                maxLength: 262144
                                type: string
                              restartPolicy:
                                maxLength: 262144
                                type: string
                            required:
                            - resourceName
                            - restartPolicy
                            type: object
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: atomic
                        resources:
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
                        restartPolicy:
                          maxLength: 262144
                          type: string
                        restartPolicyRules:
                          items:
                            properties:
                              action:
                                maxLength: 262144
                                type: string
                              exitCodes:
                                properties:
                                  operator:
                                    maxLength: 262144
                                    type: string
                                  values:
                                    items:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      type: integer
                                    maxItems: 1000
                                    type: array
                                    x-kubernetes-list-type: set
                                required:
                                - operator
                                type: object
                            required:
                            - action
                            type: object
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: atomic
                        securityContext:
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
                        startupProbe:
                          properties:
                            exec:
                              properties:
                                command:
                                  items:
                                    maxLength: 262144
                                    type: string
                                  maxItems: 1000
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                            failureThreshold:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            grpc:
                              properties:
                                mode:
                                  maxLength: 262144
                                  type: string
                                port:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                service:
                                  default: ""
                                  maxLength: 262144
                                  type: string
                              required:
                              - port
                              type: object
                            httpGet:
                              properties:
                                host:
                                  maxLength: 262144
                                  type: string
                                httpHeaders:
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
                                path:
                                  maxLength: 262144
                                  type: string
                                port:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  maxLength: 64
                                  maximum: 2147483647
                                  minimum: 0
                                  x-kubernetes-int-or-string: true
                                protocol:
                                  maxLength: 262144
                                  type: string
                                scheme:
                                  maxLength: 262144
                                  type: string
                              required:
                              - port
                              type: object
                            initialDelaySeconds:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            periodSeconds:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            successThreshold:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            tcpSocket:
                              properties:
                                host:
                                  maxLength: 262144
                                  type: string
                                port:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  maxLength: 64
                                  maximum: 2147483647
                                  minimum: 0
                                  x-kubernetes-int-or-string: true
                              required:
                              - port
                              type: object
                            terminationGracePeriodSeconds:
                              format: int64
                              type: integer
                            timeoutSeconds:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                          type: object
                        stdin:
                          type: boolean
                        stdinOnce:
                          type: boolean
                        terminationMessagePath:
                          maxLength: 262144
                          type: string
                        terminationMessagePolicy:
                          maxLength: 262144
                          type: string
                        tty:
                          type: boolean
                        volumeDevices:
                          items:
                            properties:
                              devicePath:
                                maxLength: 262144
                                type: string
                              name:
                                maxLength: 253
                                type: string
                            required:
                            - devicePath
                            - name
                            type: object
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-map-keys:
                          - devicePath
                          x-kubernetes-list-type: map
                        volumeMounts:
                          items:
                            properties:
                              bindMountOptions:
                                items:
                                  maxLength: 262144
                                  type: string
                                maxItems: 1000
                                type: array
                                x-kubernetes-list-type: set
                              mountPath:
                                maxLength: 512
                                type: string
                              mountPropagation:
                                maxLength: 262144
                                type: string
                              name:
                                maxLength: 253
                                type: string
                              readOnly:
                                type: boolean
                              recursiveReadOnly:
                                maxLength: 262144
                                type: string
                              subPath:
                                maxLength: 262144
                                type: string
                              subPathExpr:
                                maxLength: 262144
                                type: string
                            required:
                            - mountPath
                            - name
                            type: object
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-map-keys:
                          - mountPath
                          x-kubernetes-list-type: map
                        workingDir:
                          maxLength: 262144
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  hostAliases:
                    description: hostAliases are added to /etc/hosts.
                    items:
                      properties:
                        hostnames:
                          items:
                            maxLength: 262144
                            type: string
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: atomic
                        ip:
                          maxLength: 262144
                          type: string
                      required:
                      - ip
                      type: object
                    maxItems: 1000
                    type: array
                    x-kubernetes-list-map-keys:
                    - ip
                    x-kubernetes-list-type: map
                  hostIPC:
                    description: hostIPC shares the node's IPC namespace.
                    type: boolean
                  hostNetwork:
                    description: hostNetwork shares the node's network.
                    type: boolean
                  hostPID:
                    description: hostPID shares the node's process IDs.
                    type: boolean
                  hostUsers:
                    description: hostUsers shares the node's user IDs; false gives
                      each pod its own.
                    type: boolean
                  hostname:
                    description: hostname is each pod's host name.
                    maxLength: 253
                    type: string
                  hostnameOverride:
                    description: hostnameOverride is the host name that a pod sees,
                      whatever its name in DNS.
                    maxLength: 253
                    type: string
                  imagePullSecrets:
                    description: imagePullSecrets hold the credentials for pulling
                      images.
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
                  initContainers:
                    description: initContainers run in order before the main container
                      starts.
                    items:
                      properties:
                        args:
                          items:
                            maxLength: 262144
                            type: string
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: atomic
                        command:
                          items:
                            maxLength: 262144
                            type: string
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: atomic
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
                        envFrom:
                          items:
                            properties:
                              configMapRef:
                                properties:
                                  name:
                                    default: ""
                                    maxLength: 253
                                    type: string
                                  optional:
                                    type: boolean
                                type: object
                                x-kubernetes-map-type: atomic
                              prefix:
                                maxLength: 262144
                                type: string
                              secretRef:
                                properties:
                                  name:
                                    default: ""
                                    maxLength: 253
                                    type: string
                                  optional:
                                    type: boolean
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: atomic
                        image:
                          maxLength: 262144
                          type: string
                        imagePullPolicy:
                          maxLength: 262144
                          type: string
                        lifecycle:
                          properties:
                            postStart:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        maxLength: 262144
                                        type: string
                                      maxItems: 1000
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      maxLength: 262144
                                      type: string
                                    httpHeaders:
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
                                    path:
                                      maxLength: 262144
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maxLength: 64
                                      maximum: 2147483647
                                      minimum: 0
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      maxLength: 262144
                                      type: string
                                    scheme:
                                      maxLength: 262144
                                      type: string
                                  required:
                                  - port
                                  type: object
                                sleep:
                                  properties:
                                    seconds:
                                      format: int64
                                      type: integer
                                  required:
                                  - seconds
                                  type: object
                                tcpSocket:
                                  properties:
                                    host:
                                      maxLength: 262144
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maxLength: 64
                                      maximum: 2147483647
                                      minimum: 0
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                              type: object
                            preStop:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        maxLength: 262144
                                        type: string
                                      maxItems: 1000
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      maxLength: 262144
                                      type: string
                                    httpHeaders:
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
                                    path:
                                      maxLength: 262144
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maxLength: 64
                                      maximum: 2147483647
                                      minimum: 0
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      maxLength: 262144
                                      type: string
                                    scheme:
                                      maxLength: 262144
                                      type: string
                                  required:
                                  - port
                                  type: object
                                sleep:
                                  properties:
                                    seconds:
                                      format: int64
                                      type: integer
                                  required:
                                  - seconds
                                  type: object
                                tcpSocket:
                                  properties:
                                    host:
                                      maxLength: 262144
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maxLength: 64
                                      maximum: 2147483647
                                      minimum: 0
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                              type: object
                            stopSignal:
                              maxLength: 262144
                              type: string
                          type: object
                        livenessProbe:
                          properties:
                            exec:
                              properties:
                                command:
                                  items:
                                    maxLength: 262144
                                    type: string
                                  maxItems: 1000
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                            failureThreshold:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            grpc:
                              properties:
                                mode:
                                  maxLength: 262144
                                  type: string
                                port:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                service:
                                  default: ""
                                  maxLength: 262144
                                  type: string
                              required:
                              - port
                              type: object
                            httpGet:
                              properties:
                                host:
                                  maxLength: 262144
                                  type: string
                                httpHeaders:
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
                                path:
                                  maxLength: 262144
                                  type: string
                                port:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  maxLength: 64
                                  maximum: 2147483647
                                  minimum: 0
                                  x-kubernetes-int-or-string: true
                                protocol:
                                  maxLength: 262144
                                  type: string
                                scheme:
                                  maxLength: 262144
                                  type: string
                              required:
                              - port
                              type: object
                            initialDelaySeconds:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            periodSeconds:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            successThreshold:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            tcpSocket:
                              properties:
                                host:
                                  maxLength: 262144
                                  type: string
                                port:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  maxLength: 64
                                  maximum: 2147483647
                                  minimum: 0
                                  x-kubernetes-int-or-string: true
                              required:
                              - port
                              type: object
                            terminationGracePeriodSeconds:
                              format: int64
                              type: integer
                            timeoutSeconds:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                          type: object
                        name:
                          maxLength: 253
                          type: string
                        ports:
                          items:
                            properties:
                              containerPort:
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                              hostIP:
                                maxLength: 262144
                                type: string
                              hostPort:
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                              name:
                                maxLength: 63
                                type: string
                              protocol:
                                default: TCP
                                enum:
                                - TCP
                                - UDP
                                - SCTP
                                type: string
                            required:
                            - containerPort
                            type: object
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-map-keys:
                          - containerPort
                          - protocol
                          x-kubernetes-list-type: map
                        readinessProbe:
                          properties:
                            exec:
                              properties:
                                command:
                                  items:
                                    maxLength: 262144
                                    type: string
                                  maxItems: 1000
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                            failureThreshold:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            grpc:
                              properties:
                                mode:
                                  maxLength: 262144
                                  type: string
                                port:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                service:
                                  default: ""
                                  maxLength: 262144
                                  type: string
                              required:
                              - port
                              type: object
                            httpGet:
                              properties:
                                host:
                                  maxLength: 262144
                                  type: string
                                httpHeaders:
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
                                path:
                                  maxLength: 262144
                                  type: string
                                port:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  maxLength: 64
                                  maximum: 2147483647
                                  minimum: 0
                                  x-kubernetes-int-or-string: true
                                protocol:
                                  maxLength: 262144
                                  type: string
                                scheme:
                                  maxLength: 262144
                                  type: string
                              required:
                              - port
                              type: object
                            initialDelaySeconds:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            periodSeconds:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            successThreshold:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            tcpSocket:
                              properties:
                                host:
                                  maxLength: 262144
                                  type: string
                                port:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  maxLength: 64
                                  maximum: 2147483647
                                  minimum: 0
                                  x-kubernetes-int-or-string: true
                              required:
                              - port
                              type: object
                            terminationGracePeriodSeconds:
                              format: int64
                              type: integer
                            timeoutSeconds:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                          type: object
                        resizePolicy:
                          items:
                            properties:
                              resourceName:
                                maxLength: 262144
                                type: string
                              restartPolicy:
                                maxLength: 262144
                                type: string
                            required:
                            - resourceName
                            - restartPolicy
                            type: object
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: atomic
                        resources:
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
                        restartPolicy:
                          maxLength: 262144
                          type: string
                        restartPolicyRules:
                          items:
                            properties:
                              action:
                                maxLength: 262144
                                type: string
                              exitCodes:
                                properties:
                                  operator:
                                    maxLength: 262144
                                    type: string
                                  values:
                                    items:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      type: integer
                                    maxItems: 1000
                                    type: array
                                    x-kubernetes-list-type: set
                                required:
                                - operator
                                type: object
                            required:
                            - action
                            type: object
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: atomic
                        securityContext:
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
                        startupProbe:
                          properties:
                            exec:
                              properties:
                                command:
                                  items:
                                    maxLength: 262144
                                    type: string
                                  maxItems: 1000
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                            failureThreshold:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            grpc:
                              properties:
                                mode:
                                  maxLength: 262144
                                  type: string
                                port:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                service:
                                  default: ""
                                  maxLength: 262144
                                  type: string
                              required:
                              - port
                              type: object
                            httpGet:
                              properties:
                                host:
                                  maxLength: 262144
                                  type: string
                                httpHeaders:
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
                                path:
                                  maxLength: 262144
                                  type: string
                                port:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  maxLength: 64
                                  maximum: 2147483647
                                  minimum: 0
                                  x-kubernetes-int-or-string: true
                                protocol:
                                  maxLength: 262144
                                  type: string
                                scheme:
                                  maxLength: 262144
                                  type: string
                              required:
                              - port
                              type: object
                            initialDelaySeconds:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            periodSeconds:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            successThreshold:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            tcpSocket:
                              properties:
                                host:
                                  maxLength: 262144
                                  type: string
                                port:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  maxLength: 64
                                  maximum: 2147483647
                                  minimum: 0
                                  x-kubernetes-int-or-string: true
                              required:
                              - port
                              type: object
                            terminationGracePeriodSeconds:
                              format: int64
                              type: integer
                            timeoutSeconds:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                          type: object
                        stdin:
                          type: boolean
                        stdinOnce:
                          type: boolean
                        terminationMessagePath:
                          maxLength: 262144
                          type: string
                        terminationMessagePolicy:
                          maxLength: 262144
                          type: string
                        tty:
                          type: boolean
                        volumeDevices:
                          items:
                            properties:
                              devicePath:
                                maxLength: 262144
                                type: string
                              name:
                                maxLength: 253
                                type: string
                            required:
                            - devicePath
                            - name
                            type: object
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-map-keys:
                          - devicePath
                          x-kubernetes-list-type: map
                        volumeMounts:
                          items:
                            properties:
                              bindMountOptions:
                                items:
                                  maxLength: 262144
                                  type: string
                                maxItems: 1000
                                type: array
                                x-kubernetes-list-type: set
                              mountPath:
                                maxLength: 512
                                type: string
                              mountPropagation:
                                maxLength: 262144
                                type: string
                              name:
                                maxLength: 253
                                type: string
                              readOnly:
                                type: boolean
                              recursiveReadOnly:
                                maxLength: 262144
                                type: string
                              subPath:
                                maxLength: 262144
                                type: string
                              subPathExpr:
                                maxLength: 262144
                                type: string
                            required:
                            - mountPath
                            - name
                            type: object
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-map-keys:
                          - mountPath
                          x-kubernetes-list-type: map
                        workingDir:
                          maxLength: 262144
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  labels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                    description: labels are added to the selector's labels on each
                      pod.
                    maxProperties: 256
                    type: object
                    x-kubernetes-validations:
                    - message: 'keys under app.nebula.io/ are the operator''s own:
                        use another prefix'
                      rule: self.all(key, !key.startsWith('app.nebula.io/'))
                  nodeName:
                    description: nodeName binds the pods to one node, past the scheduler.
                    maxLength: 253
                    type: string
                  nodeSelector:
                    additionalProperties:
                      maxLength: 262144
                      type: string
                    description: nodeSelector limits the pods to nodes with these
                      labels.
                    maxProperties: 256
                    type: object
                    x-kubernetes-map-type: atomic
                  os:
                    description: os names the operating system that the containers
                      need.
                    properties:
                      name:
                        maxLength: 253
                        type: string
                    required:
                    - name
                    type: object
                  overhead:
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
                    description: overhead must, if given, equal the RuntimeClass's
                      overhead.
                    maxProperties: 256
                    type: object
                  preemptionPolicy:
                    description: preemptionPolicy says whether the pods may displace
                      those of lower priority.
                    maxLength: 262144
                    type: string
                  priority:
                    description: priority must, if given, equal the PriorityClass's
                      value.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  priorityClassName:
                    description: priorityClassName names the pods' PriorityClass.
                    maxLength: 253
                    type: string
                  readinessGates:
                    description: readinessGates are further conditions that a pod
                      needs in order to be ready.
                    items:
                      properties:
                        conditionType:
                          maxLength: 262144
                          type: string
                      required:
                      - conditionType
                      type: object
                    maxItems: 1000
                    type: array
                    x-kubernetes-list-type: atomic
                  resourceClaims:
                    description: resourceClaims ask for devices by dynamic resource
                      allocation.
                    items:
                      properties:
                        name:
                          maxLength: 253
                          type: string
                        resourceClaimName:
                          maxLength: 262144
                          type: string
                        resourceClaimTemplateName:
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
                  resources:
                    description: resources are requests and limits for the pod as
                      a whole.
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
                  runtimeClassName:
                    description: runtimeClassName names the pods' RuntimeClass.
                    maxLength: 253
                    type: string
                  schedulerName:
                    description: schedulerName names the scheduler that places the
                      pods.
                    maxLength: 253
                    type: string
                  schedulingGates:
                    description: schedulingGates hold each pod until some controller
                      removes them.
                    items:
                      properties:
                        name:
                          maxLength: 253
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 1000
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  schedulingGroup:
                    description: schedulingGroup names the group with which the pods
                      are scheduled.
                    properties:
                      podGroupName:
                        maxLength: 262144
                        type: string
                    type: object
                  securityContext:
                    description: securityContext holds the user, groups and other
                      privileges of all the containers.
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
                  serviceAccountName:
                    description: serviceAccountName is the identity that the pods
                      run as.
                    maxLength: 253
                    type: string
                  setHostnameAsFQDN:
                    description: setHostnameAsFQDN makes the host name the fully qualified
                      one.
                    type: boolean
                  shareProcessNamespace:
                    description: shareProcessNamespace lets the containers see each
                      other's processes.
                    type: boolean
                  subdomain:
                    description: subdomain names the headless Service under which
                      the pods appear in DNS.
                    maxLength: 253
                    type: string
                  terminationGracePeriodSeconds:
                    description: terminationGracePeriodSeconds is how long a pod may
                      take to stop, the preStop sleep included. At 5 or less there
                      is no default sleep.
                    format: int64
                    minimum: 0
                    type: integer
                  tolerations:
                    description: tolerations let the pods run on tainted nodes.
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
                    description: topologySpreadConstraints spread the pods over zones
                      or nodes.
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
                  volumes:
                    description: volumes can be mounted by any of the containers.
                    items:
                      properties:
                        awsElasticBlockStore:
                          properties:
                            fsType:
                              maxLength: 262144
                              type: string
                            partition:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            readOnly:
                              type: boolean
                            volumeID:
                              maxLength: 262144
                              type: string
                          required:
                          - volumeID
                          type: object
                        azureDisk:
                          properties:
                            cachingMode:
                              maxLength: 262144
                              type: string
                            diskName:
                              maxLength: 262144
                              type: string
                            diskURI:
                              maxLength: 262144
                              type: string
                            fsType:
                              default: ext4
                              maxLength: 262144
                              type: string
                            kind:
                              maxLength: 262144
                              type: string
                            readOnly:
                              default: false
                              type: boolean
                          required:
                          - diskName
                          - diskURI
                          type: object
                        azureFile:
                          properties:
                            readOnly:
                              type: boolean
                            secretName:
                              maxLength: 262144
                              type: string
                            shareName:
                              maxLength: 262144
                              type: string
                          required:
                          - secretName
                          - shareName
                          type: object
                        cephfs:
                          properties:
                            monitors:
                              items:
                                maxLength: 262144
                                type: string
                              maxItems: 1000
                              type: array
                              x-kubernetes-list-type: atomic
                            path:
                              maxLength: 262144
                              type: string
                            readOnly:
                              type: boolean
                            secretFile:
                              maxLength: 262144
                              type: string
                            secretRef:
                              properties:
                                name:
                                  default: ""
                                  maxLength: 253
                                  type: string
                              type: object
                              x-kubernetes-map-type: atomic
                            user:
                              maxLength: 262144
                              type: string
                          required:
                          - monitors
                          type: object
                        cinder:
                          properties:
                            fsType:
                              maxLength: 262144
                              type: string
                            readOnly:
                              type: boolean
                            secretRef:
                              properties:
                                name:
                                  default: ""
                                  maxLength: 253
                                  type: string
                              type: object
                              x-kubernetes-map-type: atomic
                            volumeID:
                              maxLength: 262144
                              type: string
                          required:
                          - volumeID
                          type: object
                        configMap:
                          properties:
                            defaultMode:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            defaultUser:
                              format: int64
                              type: integer
                            items:
                              items:
                                properties:
                                  key:
                                    maxLength: 262144
                                    type: string
                                  mode:
                                    format: int32
                                    maximum: 2147483647
                                    minimum: -2147483648
                                    type: integer
                                  path:
                                    maxLength: 262144
                                    type: string
                                  user:
                                    format: int64
                                    type: integer
                                required:
                                - key
                                - path
                                type: object
                              maxItems: 1000
                              type: array
                              x-kubernetes-list-type: atomic
                            name:
                              default: ""
                              maxLength: 253
                              type: string
                            optional:
                              type: boolean
                          type: object
                          x-kubernetes-map-type: atomic
                        csi:
                          properties:
                            driver:
                              maxLength: 262144
                              type: string
                            fsType:
                              maxLength: 262144
                              type: string
                            nodePublishSecretRef:
                              properties:
                                name:
                                  default: ""
                                  maxLength: 253
                                  type: string
                              type: object
                              x-kubernetes-map-type: atomic
                            readOnly:
                              type: boolean
                            volumeAttributes:
                              additionalProperties:
                                maxLength: 262144
                                type: string
                              maxProperties: 256
                              type: object
                          required:
                          - driver
                          type: object
                        downwardAPI:
                          properties:
                            defaultMode:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            defaultUser:
                              format: int64
                              type: integer
                            items:
                              items:
                                properties:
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
                                  mode:
                                    format: int32
                                    maximum: 2147483647
                                    minimum: -2147483648
                                    type: integer
                                  path:
                                    maxLength: 262144
                                    type: string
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
                                  user:
                                    format: int64
                                    type: integer
                                required:
                                - path
                                type: object
                              maxItems: 1000
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                        emptyDir:
                          properties:
                            medium:
                              maxLength: 262144
                              type: string
                            mode:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            sizeLimit:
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
                          type: object
                        ephemeral:
                          properties:
                            volumeClaimTemplate:
                              properties:
                                metadata:
                                  properties:
                                    annotations:
                                      additionalProperties:
                                        maxLength: 262144
                                        type: string
                                      maxProperties: 256
                                      type: object
                                    finalizers:
                                      items:
                                        maxLength: 262144
                                        type: string
                                      maxItems: 1000
                                      type: array
                                    labels:
                                      additionalProperties:
                                        maxLength: 63
                                        type: string
                                      maxProperties: 256
                                      type: object
                                    name:
                                      maxLength: 253
                                      type: string
                                    namespace:
                                      maxLength: 262144
                                      type: string
                                  type: object
                                spec:
                                  properties:
                                    accessModes:
                                      items:
                                        maxLength: 262144
                                        type: string
                                      maxItems: 1000
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    dataSource:
                                      properties:
                                        apiGroup:
                                          maxLength: 262144
                                          type: string
                                        kind:
                                          maxLength: 262144
                                          type: string
                                        name:
                                          maxLength: 253
                                          type: string
                                      required:
                                      - kind
                                      - name
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    dataSourceRef:
                                      properties:
                                        apiGroup:
                                          maxLength: 262144
                                          type: string
                                        kind:
                                          maxLength: 262144
                                          type: string
                                        name:
                                          maxLength: 253
                                          type: string
                                        namespace:
                                          maxLength: 262144
                                          type: string
                                      required:
                                      - kind
                                      - name
                                      type: object
                                    resources:
                                      properties:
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
                                    selector:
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
                                    storageClassName:
                                      maxLength: 262144
                                      type: string
                                    volumeAttributesClassName:
                                      maxLength: 262144
                                      type: string
                                    volumeMode:
                                      maxLength: 262144
                                      type: string
                                    volumeName:
                                      maxLength: 262144
                                      type: string
                                  type: object
                              required:
                              - spec
                              type: object
                          type: object
                        fc:
                          properties:
                            fsType:
                              maxLength: 262144
                              type: string
                            lun:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            readOnly:
                              type: boolean
                            targetWWNs:
                              items:
                                maxLength: 262144
                                type: string
                              maxItems: 1000
                              type: array
                              x-kubernetes-list-type: atomic
                            wwids:
                              items:
                                maxLength: 262144
                                type: string
                              maxItems: 1000
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                        flexVolume:
                          properties:
                            driver:
                              maxLength: 262144
                              type: string
                            fsType:
                              maxLength: 262144
                              type: string
                            options:
                              additionalProperties:
                                maxLength: 262144
                                type: string
                              maxProperties: 256
                              type: object
                            readOnly:
                              type: boolean
                            secretRef:
                              properties:
                                name:
                                  default: ""
                                  maxLength: 253
                                  type: string
                              type: object
                              x-kubernetes-map-type: atomic
                          required:
                          - driver
                          type: object
                        flocker:
                          properties:
                            datasetName:
                              maxLength: 262144
                              type: string
                            datasetUUID:
                              maxLength: 262144
                              type: string
                          type: object
                        gcePersistentDisk:
                          properties:
                            fsType:
                              maxLength: 262144
                              type: string
                            partition:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            pdName:
                              maxLength: 262144
                              type: string
                            readOnly:
                              type: boolean
                          required:
                          - pdName
                          type: object
                        gitRepo:
                          properties:
                            directory:
                              maxLength: 262144
                              type: string
                            repository:
                              maxLength: 262144
                              type: string
                            revision:
                              maxLength: 262144
                              type: string
                          required:
                          - repository
                          type: object
                        glusterfs:
                          properties:
                            endpoints:
                              maxLength: 262144
                              type: string
                            path:
                              maxLength: 262144
                              type: string
                            readOnly:
                              type: boolean
                          required:
                          - endpoints
                          - path
                          type: object
                        hostPath:
                          properties:
                            path:
                              maxLength: 262144
                              type: string
                            type:
                              maxLength: 262144
                              type: string
                          required:
                          - path
                          type: object
                        image:
                          properties:
                            pullPolicy:
                              maxLength: 262144
                              type: string
                            reference:
                              maxLength: 262144
                              type: string
                          type: object
                        iscsi:
                          properties:
                            chapAuthDiscovery:
                              type: boolean
                            chapAuthSession:
                              type: boolean
                            fsType:
                              maxLength: 262144
                              type: string
                            initiatorName:
                              maxLength: 262144
                              type: string
                            iqn:
                              maxLength: 262144
                              type: string
                            iscsiInterface:
                              default: default
                              maxLength: 262144
                              type: string
                            lun:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            portals:
                              items:
                                maxLength: 262144
                                type: string
                              maxItems: 1000
                              type: array
                              x-kubernetes-list-type: atomic
                            readOnly:
                              type: boolean
                            secretRef:
                              properties:
                                name:
                                  default: ""
                                  maxLength: 253
                                  type: string
                              type: object
                              x-kubernetes-map-type: atomic
                            targetPortal:
                              maxLength: 262144
                              type: string
                          required:
                          - iqn
                          - lun
                          - targetPortal
                          type: object
                        name:
                          maxLength: 253
                          type: string
                        nfs:
                          properties:
                            path:
                              maxLength: 262144
                              type: string
                            readOnly:
                              type: boolean
                            server:
                              maxLength: 262144
                              type: string
                          required:
                          - path
                          - server
                          type: object
                        persistentVolumeClaim:
                          properties:
                            claimName:
                              maxLength: 262144
                              type: string
                            readOnly:
                              type: boolean
                          required:
                          - claimName
                          type: object
                        photonPersistentDisk:
                          properties:
                            fsType:
                              maxLength: 262144
                              type: string
                            pdID:
                              maxLength: 262144
                              type: string
                          required:
                          - pdID
                          type: object
                        portworxVolume:
                          properties:
                            fsType:
                              maxLength: 262144
                              type: string
                            readOnly:
                              type: boolean
                            volumeID:
                              maxLength: 262144
                              type: string
                          required:
                          - volumeID
                          type: object
                        projected:
                          properties:
                            defaultMode:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            defaultUser:
                              format: int64
                              type: integer
                            sources:
                              items:
                                properties:
                                  clusterTrustBundle:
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
                                      name:
                                        maxLength: 253
                                        type: string
                                      optional:
                                        type: boolean
                                      path:
                                        maxLength: 262144
                                        type: string
                                      signerName:
                                        maxLength: 262144
                                        type: string
                                      user:
                                        format: int64
                                        type: integer
                                    required:
                                    - path
                                    type: object
                                  configMap:
                                    properties:
                                      items:
                                        items:
                                          properties:
                                            key:
                                              maxLength: 262144
                                              type: string
                                            mode:
                                              format: int32
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              type: integer
                                            path:
                                              maxLength: 262144
                                              type: string
                                            user:
                                              format: int64
                                              type: integer
                                          required:
                                          - key
                                          - path
                                          type: object
                                        maxItems: 1000
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      name:
                                        default: ""
                                        maxLength: 253
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  downwardAPI:
                                    properties:
                                      items:
                                        items:
                                          properties:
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
                                            mode:
                                              format: int32
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              type: integer
                                            path:
                                              maxLength: 262144
                                              type: string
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
                                            user:
                                              format: int64
                                              type: integer
                                          required:
                                          - path
                                          type: object
                                        maxItems: 1000
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    type: object
                                  podCertificate:
                                    properties:
                                      certificateChainPath:
                                        maxLength: 262144
                                        type: string
                                      credentialBundlePath:
                                        maxLength: 262144
                                        type: string
                                      keyPath:
                                        maxLength: 262144
                                        type: string
                                      keyType:
                                        maxLength: 262144
                                        type: string
                                      maxExpirationSeconds:
                                        format: int32
                                        maximum: 2147483647
                                        minimum: -2147483648
                                        type: integer
                                      signerName:
                                        maxLength: 262144
                                        type: string
                                      user:
                                        format: int64
                                        type: integer
                                      userAnnotations:
                                        additionalProperties:
                                          maxLength: 262144
                                          type: string
                                        maxProperties: 256
                                        type: object
                                    required:
                                    - keyType
                                    - signerName
                                    type: object
                                  secret:
                                    properties:
                                      items:
                                        items:
                                          properties:
                                            key:
                                              maxLength: 262144
                                              type: string
                                            mode:
                                              format: int32
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              type: integer
                                            path:
                                              maxLength: 262144
                                              type: string
                                            user:
                                              format: int64
                                              type: integer
                                          required:
                                          - key
                                          - path
                                          type: object
                                        maxItems: 1000
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      name:
                                        default: ""
                                        maxLength: 253
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  serviceAccountToken:
                                    properties:
                                      audience:
                                        maxLength: 262144
                                        type: string
                                      expirationSeconds:
                                        format: int64
                                        type: integer
                                      path:
                                        maxLength: 262144
                                        type: string
                                      user:
                                        format: int64
                                        type: integer
                                    required:
                                    - path
                                    type: object
                                type: object
                              maxItems: 1000
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                        quobyte:
                          properties:
                            group:
                              maxLength: 262144
                              type: string
                            readOnly:
                              type: boolean
                            registry:
                              maxLength: 262144
                              type: string
                            tenant:
                              maxLength: 262144
                              type: string
                            user:
                              maxLength: 262144
                              type: string
                            volume:
                              maxLength: 262144
                              type: string
                          required:
                          - registry
                          - volume
                          type: object
                        rbd:
                          properties:
                            fsType:
                              maxLength: 262144
                              type: string
                            image:
                              maxLength: 262144
                              type: string
                            keyring:
                              default: /etc/ceph/keyring
                              maxLength: 262144
                              type: string
                            monitors:
                              items:
                                maxLength: 262144
                                type: string
                              maxItems: 1000
                              type: array
                              x-kubernetes-list-type: atomic
                            pool:
                              default: rbd
                              maxLength: 262144
                              type: string
                            readOnly:
                              type: boolean
                            secretRef:
                              properties:
                                name:
                                  default: ""
                                  maxLength: 253
                                  type: string
                              type: object
                              x-kubernetes-map-type: atomic
                            user:
                              default: admin
                              maxLength: 262144
                              type: string
                          required:
                          - image
                          - monitors
                          type: object
                        scaleIO:
                          properties:
                            fsType:
                              default: xfs
                              maxLength: 262144
                              type: string
                            gateway:
                              maxLength: 262144
                              type: string
                            protectionDomain:
                              maxLength: 262144
                              type: string
                            readOnly:
                              type: boolean
                            secretRef:
                              properties:
                                name:
                                  default: ""
                                  maxLength: 253
                                  type: string
                              type: object
                              x-kubernetes-map-type: atomic
                            sslEnabled:
                              type: boolean
                            storageMode:
                              default: ThinProvisioned
                              maxLength: 262144
                              type: string
                            storagePool:
                              maxLength: 262144
                              type: string
                            system:
                              maxLength: 262144
                              type: string
                            volumeName:
                              maxLength: 262144
                              type: string
                          required:
                          - gateway
                          - secretRef
                          - system
                          type: object
                        secret:
                          properties:
                            defaultMode:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            defaultUser:
                              format: int64
                              type: integer
                            items:
                              items:
                                properties:
                                  key:
                                    maxLength: 262144
                                    type: string
                                  mode:
                                    format: int32
                                    maximum: 2147483647
                                    minimum: -2147483648
                                    type: integer
                                  path:
                                    maxLength: 262144
                                    type: string
                                  user:
                                    format: int64
                                    type: integer
                                required:
                                - key
                                - path
                                type: object
                              maxItems: 1000
                              type: array
                              x-kubernetes-list-type: atomic
                            optional:
                              type: boolean
                            secretName:
                              maxLength: 262144
                              type: string
                          type: object
                        storageos:
                          properties:
                            fsType:
                              maxLength: 262144
                              type: string
                            readOnly:
                              type: boolean
                            secretRef:
                              properties:
                                name:
                                  default: ""
                                  maxLength: 253
                                  type: string
                              type: object
                              x-kubernetes-map-type: atomic
                            volumeName:
                              maxLength: 262144
                              type: string
                            volumeNamespace:
                              maxLength: 262144
                              type: string
                          type: object
                        vsphereVolume:
                          properties:
                            fsType:
                              maxLength: 262144
                              type: string
                            storagePolicyID:
                              maxLength: 262144
                              type: string
                            storagePolicyName:
                              maxLength: 262144
                              type: string
                            volumePath:
                              maxLength: 262144
                              type: string
                          required:
                          - volumePath
                          type: object
                      required:
                      - name
                      type: object
                    maxItems: 256
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                type: object
                x-kubernetes-validations:
                - fieldPath: .extraContainers
                  message: 'an init container and an extra container have the same
                    name: rename one'
                  rule: '!has(self.extraContainers) || !has(self.initContainers) ||
                    self.extraContainers.all(c, self.initContainers.all(i, i.name
                    != c.name))'
              port:
                description: port is the TCP port that the app listens on. It is named
                  "http" and exposed by a Service. An app with no port is a worker
                  and has no Service.
                format: int32
                maximum: 65535
                minimum: 1
                type: integer
              ports:
                description: ports are the ports that the app listens on, instead
                  of port. The Service exposes them all; the Ingress, the route and
                  the default probe use the first.
                items:
                  properties:
                    containerPort:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    hostIP:
                      maxLength: 262144
                      type: string
                    hostPort:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    name:
                      maxLength: 63
                      type: string
                    protocol:
                      default: TCP
                      enum:
                      - TCP
                      - UDP
                      - SCTP
                      type: string
                  required:
                  - containerPort
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-map-keys:
                - containerPort
                - protocol
                x-kubernetes-list-type: map
                x-kubernetes-validations:
                - message: each containerPort must be from 1 to 65535
                  rule: self.all(p, p.containerPort >= 1 && p.containerPort <= 65535)
                - message: 'two ports have the same name: rename one, or leave its
                    name out'
                  rule: self.all(p, !has(p.name) || p.name == '' || self.exists_one(q,
                    has(q.name) && q.name == p.name))
              processes:
                description: processes are further workloads, such as workers and
                  scheduled jobs, that are released with the app.
                items:
                  properties:
                    args:
                      description: args replace the app's.
                      items:
                        maxLength: 262144
                        type: string
                      maxItems: 1000
                      type: array
                    autoscaling:
                      description: autoscaling hands the number of its pods to an
                        autoscaler.
                      properties:
                        behavior:
                          properties:
                            scaleDown:
                              properties:
                                policies:
                                  items:
                                    properties:
                                      periodSeconds:
                                        format: int32
                                        maximum: 2147483647
                                        minimum: -2147483648
                                        type: integer
                                      type:
                                        maxLength: 262144
                                        type: string
                                      value:
                                        format: int32
                                        maximum: 2147483647
                                        minimum: -2147483648
                                        type: integer
                                    required:
                                    - periodSeconds
                                    - type
                                    - value
                                    type: object
                                  maxItems: 1000
                                  type: array
                                selectPolicy:
                                  maxLength: 262144
                                  type: string
                                stabilizationWindowSeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                tolerance:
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
                              type: object
                            scaleUp:
                              properties:
                                policies:
                                  items:
                                    properties:
                                      periodSeconds:
                                        format: int32
                                        maximum: 2147483647
                                        minimum: -2147483648
                                        type: integer
                                      type:
                                        maxLength: 262144
                                        type: string
                                      value:
                                        format: int32
                                        maximum: 2147483647
                                        minimum: -2147483648
                                        type: integer
                                    required:
                                    - periodSeconds
                                    - type
                                    - value
                                    type: object
                                  maxItems: 1000
                                  type: array
                                selectPolicy:
                                  maxLength: 262144
                                  type: string
                                stabilizationWindowSeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                tolerance:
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
                              type: object
                          type: object
                        external:
                          type: boolean
                        maxReplicas:
                          format: int32
                          maximum: 2147483647
                          minimum: 1
                          type: integer
                        metrics:
                          items:
                            properties:
                              containerResource:
                                properties:
                                  container:
                                    maxLength: 262144
                                    type: string
                                  name:
                                    maxLength: 253
                                    type: string
                                  target:
                                    properties:
                                      averageUtilization:
                                        format: int32
                                        maximum: 2147483647
                                        minimum: -2147483648
                                        type: integer
                                      averageValue:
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
                                      type:
                                        maxLength: 262144
                                        type: string
                                      value:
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
                                    required:
                                    - type
                                    type: object
                                required:
                                - container
                                - name
                                - target
                                type: object
                              external:
                                properties:
                                  metric:
                                    properties:
                                      name:
                                        maxLength: 253
                                        type: string
                                      selector:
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
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            maxItems: 1000
                                            type: array
                                          matchLabels:
                                            additionalProperties:
                                              maxLength: 262144
                                              type: string
                                            maxProperties: 256
                                            type: object
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    required:
                                    - name
                                    type: object
                                  target:
                                    properties:
                                      averageUtilization:
                                        format: int32
                                        maximum: 2147483647
                                        minimum: -2147483648
                                        type: integer
                                      averageValue:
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
                                      type:
                                        maxLength: 262144
                                        type: string
                                      value:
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
                                    required:
                                    - type
                                    type: object
                                required:
                                - metric
                                - target
                                type: object
                              object:
                                properties:
                                  describedObject:
                                    properties:
                                      apiVersion:
                                        maxLength: 262144
                                        type: string
                                      kind:
                                        maxLength: 262144
                                        type: string
                                      name:
                                        maxLength: 253
                                        type: string
                                    required:
                                    - kind
                                    - name
                                    type: object
                                  metric:
                                    properties:
                                      name:
                                        maxLength: 253
                                        type: string
                                      selector:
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
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            maxItems: 1000
                                            type: array
                                          matchLabels:
                                            additionalProperties:
                                              maxLength: 262144
                                              type: string
                                            maxProperties: 256
                                            type: object
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    required:
                                    - name
                                    type: object
                                  target:
                                    properties:
                                      averageUtilization:
                                        format: int32
                                        maximum: 2147483647
                                        minimum: -2147483648
                                        type: integer
                                      averageValue:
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
                                      type:
                                        maxLength: 262144
                                        type: string
                                      value:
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
                                    required:
                                    - type
                                    type: object
                                required:
                                - describedObject
                                - metric
                                - target
                                type: object
                              pods:
                                properties:
                                  metric:
                                    properties:
                                      name:
                                        maxLength: 253
                                        type: string
                                      selector:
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
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            maxItems: 1000
                                            type: array
                                          matchLabels:
                                            additionalProperties:
                                              maxLength: 262144
                                              type: string
                                            maxProperties: 256
                                            type: object
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    required:
                                    - name
                                    type: object
                                  target:
                                    properties:
                                      averageUtilization:
                                        format: int32
                                        maximum: 2147483647
                                        minimum: -2147483648
                                        type: integer
                                      averageValue:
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
                                      type:
                                        maxLength: 262144
                                        type: string
                                      value:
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
                                    required:
                                    - type
                                    type: object
                                required:
                                - metric
                                - target
                                type: object
                              resource:
                                properties:
                                  name:
                                    maxLength: 253
                                    type: string
                                  target:
                                    properties:
                                      averageUtilization:
                                        format: int32
                                        maximum: 2147483647
                                        minimum: -2147483648
                                        type: integer
                                      averageValue:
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
                                      type:
                                        maxLength: 262144
                                        type: string
                                      value:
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
                                    required:
                                    - type
                                    type: object
                                required:
                                - name
                                - target
                                type: object
                              type:
                                maxLength: 262144
                                type: string
                            required:
                            - type
                            type: object
                          maxItems: 64
                          type: array
                        minReplicas:
                          format: int32
                          maximum: 2147483647
                          minimum: 1
                          type: integer
                        name:
                          maxLength: 253
                          type: string
                        targetCPUUtilization:
                          format: int32
                          maximum: 2147483647
                          minimum: 1
                          type: integer
                        targetMemoryUtilization:
                          format: int32
                          maximum: 2147483647
                          minimum: 1
                          type: integer
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .minReplicas
                        message: 'is over maxReplicas: lower it, or raise maxReplicas'
                        rule: '!has(self.minReplicas) || !has(self.maxReplicas) ||
                          self.minReplicas <= self.maxReplicas'
                      - fieldPath: .maxReplicas
                        message: 'is required: give the most pods that the app may
                          have'
                        rule: has(self.maxReplicas) || has(self.external) && self.external
                          || !(has(self.minReplicas) || has(self.targetCPUUtilization)
                          || has(self.targetMemoryUtilization) || has(self.metrics)
                          || has(self.behavior))
                      - fieldPath: .external
                        message: 'leaves the bounds and targets to your own autoscaler:
                          remove them, or remove external'
                        rule: '!has(self.external) || !self.external || !(has(self.maxReplicas)
                          || has(self.minReplicas) || has(self.targetCPUUtilization)
                          || has(self.targetMemoryUtilization) || has(self.metrics)
                          || has(self.behavior))'
                    childAnnotations:
                      additionalProperties:
                        maxLength: 262144
                        type: string
                      description: childAnnotations are put on the same children,
                        over the app's.
                      maxProperties: 256
                      type: object
                    childLabels:
                      additionalProperties:
                        maxLength: 63
                        type: string
                      description: childLabels are put on its workload, Service, autoscaler
                        and budget, over the app's.
                      maxProperties: 256
                      type: object
                    command:
                      description: command replaces the app's command and args.
                      items:
                        maxLength: 262144
                        type: string
                      maxItems: 1000
                      type: array
                    containerName:
                      description: containerName is its main container's name; by
                        default the app's main container's.
                      maxLength: 63
                      pattern: ^(?<lower_case_letters_digits_and_hyphens>[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                      type: string
                    cronJob:
                      description: cronJob runs it on a schedule, without the app's
                        extraContainers.
                      properties:
                        backoffLimit:
                          format: int32
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        completions:
                          format: int32
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        concurrencyPolicy:
                          enum:
                          - Allow
                          - Forbid
                          - Replace
                          type: string
                        failedJobsHistoryLimit:
                          format: int32
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        jobAnnotations:
                          additionalProperties:
                            maxLength: 262144
                            type: string
                          maxProperties: 256
                          type: object
                        jobLabels:
                          additionalProperties:
                            maxLength: 262144
                            type: string
                          maxProperties: 256
                          type: object
                        parallelism:
                          format: int32
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        restartPolicy:
                          enum:
                          - Never
                          - OnFailure
                          type: string
                        schedule:
                          maxLength: 256
                          pattern: ^(?<five_cron_fields_or_a_word_such_as_daily> *(@[a-z]+(
                            [0-9a-z.]+)?|[^ =]+( +[^ =]+){4}) *)$
                          type: string
                        startingDeadlineSeconds:
                          format: int64
                          minimum: 0
                          type: integer
                        successfulJobsHistoryLimit:
                          format: int32
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        timeZone:
                          maxLength: 64
                          type: string
                        timeoutSeconds:
                          format: int64
                          minimum: 1
                          type: integer
                        ttlSecondsAfterFinished:
                          format: int32
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                      required:
                      - schedule
                      type: object
                    disruptionBudget:
                      description: disruptionBudget limits how many of its pods a
                        node drain may evict at once.
                      properties:
                        maxUnavailable:
                          maxLength: 64
                          maximum: 2147483647
                          minimum: 0
                          pattern: ^(?<a_number_or_a_percentage_up_to_100>(100|[0-9]{1,2})%)$
                          x-kubernetes-int-or-string: true
                        minAvailable:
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
                      - message: give maxUnavailable or minAvailable, not both
                        rule: '!has(self.maxUnavailable) || !has(self.minAvailable)'
                    env:
                      description: env is added to the app's, and wins over it.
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
                    envFrom:
                      description: envFrom is added after the app's.
                      items:
                        properties:
                          configMapRef:
                            properties:
                              name:
                                default: ""
                                maxLength: 253
                                type: string
                              optional:
                                type: boolean
                            type: object
                            x-kubernetes-map-type: atomic
                          prefix:
                            maxLength: 262144
                            type: string
                          secretRef:
                            properties:
                              name:
                                default: ""
                                maxLength: 253
                                type: string
                              optional:
                                type: boolean
                            type: object
                            x-kubernetes-map-type: atomic
                        type: object
                      maxItems: 1000
                      type: array
                    image:
                      description: image replaces the app's.
                      maxLength: 2048
                      pattern: ^(?<an_image_with_no_spaces>\S+)$
                      type: string
                    lifecycle:
                      description: lifecycle is its own.
                      properties:
                        postStart:
                          properties:
                            exec:
                              properties:
                                command:
                                  items:
                                    maxLength: 262144
                                    type: string
                                  maxItems: 1000
                                  type: array
                              type: object
                            httpGet:
                              properties:
                                host:
                                  maxLength: 262144
                                  type: string
                                httpHeaders:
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
                                path:
                                  maxLength: 262144
                                  type: string
                                port:
                                  maxLength: 64
                                  maximum: 2147483647
                                  minimum: 0
                                  x-kubernetes-int-or-string: true
                                protocol:
                                  maxLength: 262144
                                  type: string
                                scheme:
                                  maxLength: 262144
                                  type: string
                              required:
                              - port
                              type: object
                            sleep:
                              properties:
                                seconds:
                                  format: int64
                                  type: integer
                              required:
                              - seconds
                              type: object
                            tcpSocket:
                              properties:
                                host:
                                  maxLength: 262144
                                  type: string
                                port:
                                  maxLength: 64
                                  maximum: 2147483647
                                  minimum: 0
                                  x-kubernetes-int-or-string: true
                              required:
                              - port
                              type: object
                          type: object
                        preStop:
                          properties:
                            exec:
                              properties:
                                command:
                                  items:
                                    maxLength: 262144
                                    type: string
                                  maxItems: 1000
                                  type: array
                              type: object
                            httpGet:
                              properties:
                                host:
                                  maxLength: 262144
                                  type: string
                                httpHeaders:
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
                                path:
                                  maxLength: 262144
                                  type: string
                                port:
                                  maxLength: 64
                                  maximum: 2147483647
                                  minimum: 0
                                  x-kubernetes-int-or-string: true
                                protocol:
                                  maxLength: 262144
                                  type: string
                                scheme:
                                  maxLength: 262144
                                  type: string
                              required:
                              - port
                              type: object
                            sleep:
                              properties:
                                seconds:
                                  format: int64
                                  type: integer
                              required:
                              - seconds
                              type: object
                            tcpSocket:
                              properties:
                                host:
                                  maxLength: 262144
                                  type: string
                                port:
                                  maxLength: 64
                                  maximum: 2147483647
                                  minimum: 0
                                  x-kubernetes-int-or-string: true
                              required:
                              - port
                              type: object
                          type: object
                        stopSignal:
                          maxLength: 262144
                          type: string
                      type: object
                    livenessProbe:
                      description: livenessProbe is its own.
                      properties:
                        exec:
                          properties:
                            command:
                              items:
                                maxLength: 262144
                                type: string
                              maxItems: 1000
                              type: array
                          type: object
                        failureThreshold:
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        grpc:
                          properties:
                            mode:
                              maxLength: 262144
                              type: string
                            port:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            service:
                              default: ""
                              maxLength: 262144
                              type: string
                          required:
                          - port
                          type: object
                        httpGet:
                          properties:
                            host:
                              maxLength: 262144
                              type: string
                            httpHeaders:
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
                            path:
                              maxLength: 262144
                              type: string
                            port:
                              maxLength: 64
                              maximum: 2147483647
                              minimum: 0
                              x-kubernetes-int-or-string: true
                            protocol:
                              maxLength: 262144
                              type: string
                            scheme:
                              maxLength: 262144
                              type: string
                          required:
                          - port
                          type: object
                        initialDelaySeconds:
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        periodSeconds:
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        successThreshold:
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        tcpSocket:
                          properties:
                            host:
                              maxLength: 262144
                              type: string
                            port:
                              maxLength: 64
                              maximum: 2147483647
                              minimum: 0
                              x-kubernetes-int-or-string: true
                          required:
                          - port
                          type: object
                        terminationGracePeriodSeconds:
                          format: int64
                          type: integer
                        timeoutSeconds:
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                      type: object
                    name:
                      description: name names the process, and its workload <app>-<name>.
                      maxLength: 40
                      pattern: ^(?<lower_case_letters_digits_and_hyphens>[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                      type: string
                    omit:
                      description: omit leaves out, by name, what it would inherit.
                      properties:
                        command:
                          description: command leaves out the app's command and args,
                            so that the image's apply.
                          type: boolean
                        containers:
                          description: containers are names in pod.initContainers
                            and pod.extraContainers.
                          items:
                            maxLength: 262144
                            type: string
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: set
                        env:
                          description: env are names of variables.
                          items:
                            maxLength: 262144
                            type: string
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: set
                        envFrom:
                          description: envFrom leaves out all of the app's envFrom.
                          type: boolean
                        mounts:
                          description: mounts are mountPaths of the main container.
                          items:
                            maxLength: 262144
                            type: string
                          maxItems: 256
                          type: array
                          x-kubernetes-list-type: set
                        podAnnotations:
                          description: podAnnotations are keys of pod.annotations.
                          items:
                            maxLength: 262144
                            type: string
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: set
                        podLabels:
                          description: podLabels are keys of pod.labels.
                          items:
                            maxLength: 262144
                            type: string
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: set
                        volumes:
                          description: volumes are names in pod.volumes and storage,
                            or config-files. Their mounts go too.
                          items:
                            maxLength: 262144
                            type: string
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: set
                      type: object
                    pod:
                      description: pod overrides labels, annotations and placement.
                      properties:
                        affinity:
                          description: affinity draws the pods to, or keeps them from,
                            nodes and other pods.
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
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            maxItems: 1000
                                            type: array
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
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            maxItems: 1000
                                            type: array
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
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            maxItems: 1000
                                            type: array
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
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            maxItems: 1000
                                            type: array
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      maxItems: 1000
                                      type: array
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
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                maxItems: 1000
                                                type: array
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
                                          mismatchLabelKeys:
                                            items:
                                              maxLength: 262144
                                              type: string
                                            maxItems: 1000
                                            type: array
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
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                maxItems: 1000
                                                type: array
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
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            maxItems: 1000
                                            type: array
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
                                      mismatchLabelKeys:
                                        items:
                                          maxLength: 262144
                                          type: string
                                        maxItems: 1000
                                        type: array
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
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            maxItems: 1000
                                            type: array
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
                                      topologyKey:
                                        maxLength: 262144
                                        type: string
                                    required:
                                    - topologyKey
                                    type: object
                                  maxItems: 1000
                                  type: array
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
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                maxItems: 1000
                                                type: array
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
                                          mismatchLabelKeys:
                                            items:
                                              maxLength: 262144
                                              type: string
                                            maxItems: 1000
                                            type: array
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
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                maxItems: 1000
                                                type: array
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
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            maxItems: 1000
                                            type: array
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
                                      mismatchLabelKeys:
                                        items:
                                          maxLength: 262144
                                          type: string
                                        maxItems: 1000
                                        type: array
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
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            maxItems: 1000
                                            type: array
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
                                      topologyKey:
                                        maxLength: 262144
                                        type: string
                                    required:
                                    - topologyKey
                                    type: object
                                  maxItems: 1000
                                  type: array
                              type: object
                          type: object
                        annotations:
                          additionalProperties:
                            maxLength: 262144
                            type: string
                          description: annotations are added to each pod.
                          maxProperties: 256
                          type: object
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
                          description: nodeSelector limits the pods to nodes with
                            these labels.
                          maxProperties: 256
                          type: object
                          x-kubernetes-map-type: atomic
                        priorityClassName:
                          description: priorityClassName names the pods' PriorityClass.
                          maxLength: 253
                          type: string
                        terminationGracePeriodSeconds:
                          description: terminationGracePeriodSeconds is how long a
                            pod may take to stop.
                          format: int64
                          minimum: 0
                          type: integer
                        tolerations:
                          description: tolerations let the pods run on tainted nodes.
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
                                      required:
                                      - key
                                      - operator
                                      type: object
                                    maxItems: 1000
                                    type: array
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
                    port:
                      description: port is a TCP port named "http", which gives the
                        process a Service.
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                    ports:
                      description: ports are the ports that it listens on, instead
                        of port.
                      items:
                        properties:
                          containerPort:
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          hostIP:
                            maxLength: 262144
                            type: string
                          hostPort:
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          name:
                            maxLength: 63
                            type: string
                          protocol:
                            default: TCP
                            enum:
                            - TCP
                            - UDP
                            - SCTP
                            type: string
                        required:
                        - containerPort
                        type: object
                      maxItems: 100
                      type: array
                      x-kubernetes-list-map-keys:
                      - containerPort
                      - protocol
                      x-kubernetes-list-type: map
                    readinessProbe:
                      description: readinessProbe is its own. With a port, it replaces
                        the default TCP probe.
                      properties:
                        exec:
                          properties:
                            command:
                              items:
                                maxLength: 262144
                                type: string
                              maxItems: 1000
                              type: array
                          type: object
                        failureThreshold:
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        grpc:
                          properties:
                            mode:
                              maxLength: 262144
                              type: string
                            port:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            service:
                              default: ""
                              maxLength: 262144
                              type: string
                          required:
                          - port
                          type: object
                        httpGet:
                          properties:
                            host:
                              maxLength: 262144
                              type: string
                            httpHeaders:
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
                            path:
                              maxLength: 262144
                              type: string
                            port:
                              maxLength: 64
                              maximum: 2147483647
                              minimum: 0
                              x-kubernetes-int-or-string: true
                            protocol:
                              maxLength: 262144
                              type: string
                            scheme:
                              maxLength: 262144
                              type: string
                          required:
                          - port
                          type: object
                        initialDelaySeconds:
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        periodSeconds:
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        successThreshold:
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        tcpSocket:
                          properties:
                            host:
                              maxLength: 262144
                              type: string
                            port:
                              maxLength: 64
                              maximum: 2147483647
                              minimum: 0
                              x-kubernetes-int-or-string: true
                          required:
                          - port
                          type: object
                        terminationGracePeriodSeconds:
                          format: int64
                          type: integer
                        timeoutSeconds:
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                      type: object
                    replicas:
                      description: replicas is the number of its pods; by default
                        1.
                      format: int32
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    resources:
                      description: resources replace the app's.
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
                      description: rollout overrides how its Deployment replaces pods.
                      properties:
                        minReadySeconds:
                          description: minReadySeconds is how long a pod must be ready
                            before it counts as available.
                          format: int32
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        progressDeadlineSeconds:
                          description: progressDeadlineSeconds is how long its rollout
                            may make no progress.
                          format: int32
                          maximum: 2147483647
                          minimum: 1
                          type: integer
                        revisionHistoryLimit:
                          description: revisionHistoryLimit is how many old ReplicaSets
                            are kept.
                          format: int32
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        strategy:
                          description: strategy is RollingUpdate or Recreate, as on
                            a Deployment.
                          properties:
                            rollingUpdate:
                              properties:
                                maxSurge:
                                  maxLength: 64
                                  maximum: 2147483647
                                  minimum: 0
                                  x-kubernetes-int-or-string: true
                                maxUnavailable:
                                  maxLength: 64
                                  maximum: 2147483647
                                  minimum: 0
                                  x-kubernetes-int-or-string: true
                              type: object
                            type:
                              maxLength: 262144
                              type: string
                          type: object
                      type: object
                    selectorLabels:
                      additionalProperties:
                        maxLength: 63
                        pattern: ^(?<a_label_value_such_as_front_end>([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?)$
                        type: string
                      description: selectorLabels select its pods instead of the operator's
                        labels, to adopt a workload. They cannot be changed, added
                        or removed later.
                      maxProperties: 32
                      minProperties: 1
                      type: object
                      x-kubernetes-map-type: atomic
                    service:
                      description: service changes its Service, which is by default
                        named like its workload.
                      properties:
                        allocateLoadBalancerNodePorts:
                          type: boolean
                        annotations:
                          additionalProperties:
                            maxLength: 262144
                            type: string
                          maxProperties: 256
                          type: object
                          x-kubernetes-validations:
                          - message: 'keys under app.nebula.io/ are the operator''s
                              own: use another prefix'
                            rule: self.all(key, !key.startsWith('app.nebula.io/'))
                        clusterIP:
                          maxLength: 45
                          pattern: ^(?<None_or_an_IP_address>None|[0-9a-fA-F]*[.:][0-9a-fA-F.:]+|)$
                          type: string
                        enabled:
                          type: boolean
                        externalIPs:
                          items:
                            maxLength: 262144
                            type: string
                          maxItems: 1000
                          type: array
                        externalTrafficPolicy:
                          enum:
                          - Cluster
                          - Local
                          type: string
                        healthCheckNodePort:
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        internalTrafficPolicy:
                          enum:
                          - Cluster
                          - Local
                          type: string
                        ipFamilies:
                          items:
                            maxLength: 262144
                            type: string
                          maxItems: 2
                          type: array
                        ipFamilyPolicy:
                          enum:
                          - SingleStack
                          - PreferDualStack
                          - RequireDualStack
                          type: string
                        labels:
                          additionalProperties:
                            maxLength: 63
                            type: string
                          maxProperties: 256
                          type: object
                          x-kubernetes-validations:
                          - message: 'keys under app.nebula.io/ are the operator''s
                              own: use another prefix'
                            rule: self.all(key, !key.startsWith('app.nebula.io/'))
                        loadBalancerClass:
                          maxLength: 317
                          type: string
                        loadBalancerIP:
                          maxLength: 45
                          type: string
                        loadBalancerSourceRanges:
                          items:
                            maxLength: 262144
                            type: string
                          maxItems: 1000
                          type: array
                        name:
                          maxLength: 63
                          type: string
                          x-kubernetes-validations:
                          - message: use lower-case letters, digits and '-', starting
                              with a letter and not ending with '-'
                            rule: self.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')
                        ports:
                          items:
                            properties:
                              appProtocol:
                                maxLength: 262144
                                type: string
                              name:
                                maxLength: 63
                                type: string
                              nodePort:
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                              port:
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                              protocol:
                                default: TCP
                                enum:
                                - TCP
                                - UDP
                                - SCTP
                                type: string
                              targetPort:
                                maxLength: 64
                                maximum: 2147483647
                                minimum: 0
                                x-kubernetes-int-or-string: true
                            required:
                            - port
                            type: object
                          maxItems: 64
                          minItems: 1
                          type: array
                          x-kubernetes-list-map-keys:
                          - port
                          - protocol
                          x-kubernetes-list-type: map
                          x-kubernetes-validations:
                          - message: each port must be from 1 to 65535
                            rule: self.all(p, p.port >= 1 && p.port <= 65535)
                          - message: a Service with several ports needs a name for
                              each
                            rule: self.size() < 2 || self.all(p, has(p.name))
                          - message: 'two ports have the same name: rename one'
                            rule: self.all(p, !has(p.name) || self.exists_one(q, has(q.name)
                              && q.name == p.name))
                        publishNotReadyAddresses:
                          type: boolean
                        selector:
                          additionalProperties:
                            maxLength: 262144
                            type: string
                          maxProperties: 256
                          type: object
                          x-kubernetes-map-type: atomic
                        sessionAffinity:
                          enum:
                          - None
                          - ClientIP
                          type: string
                        sessionAffinityConfig:
                          properties:
                            clientIP:
                              properties:
                                timeoutSeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                              type: object
                          type: object
                        trafficDistribution:
                          maxLength: 253
                          type: string
                        type:
                          enum:
                          - ClusterIP
                          - NodePort
                          - LoadBalancer
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .clusterIP
                        message: 'a headless Service must be of type ClusterIP: remove
                          type or clusterIP'
                        rule: '!has(self.clusterIP) || self.clusterIP != ''None''
                          || !has(self.type) || self.type == ''ClusterIP'''
                    startupProbe:
                      description: startupProbe is its own.
                      properties:
                        exec:
                          properties:
                            command:
                              items:
                                maxLength: 262144
                                type: string
                              maxItems: 1000
                              type: array
                          type: object
                        failureThreshold:
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        grpc:
                          properties:
                            mode:
                              maxLength: 262144
                              type: string
                            port:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            service:
                              default: ""
                              maxLength: 262144
                              type: string
                          required:
                          - port
                          type: object
                        httpGet:
                          properties:
                            host:
                              maxLength: 262144
                              type: string
                            httpHeaders:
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
                            path:
                              maxLength: 262144
                              type: string
                            port:
                              maxLength: 64
                              maximum: 2147483647
                              minimum: 0
                              x-kubernetes-int-or-string: true
                            protocol:
                              maxLength: 262144
                              type: string
                            scheme:
                              maxLength: 262144
                              type: string
                          required:
                          - port
                          type: object
                        initialDelaySeconds:
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        periodSeconds:
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        successThreshold:
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        tcpSocket:
                          properties:
                            host:
                              maxLength: 262144
                              type: string
                            port:
                              maxLength: 64
                              maximum: 2147483647
                              minimum: 0
                              x-kubernetes-int-or-string: true
                          required:
                          - port
                          type: object
                        terminationGracePeriodSeconds:
                          format: int64
                          type: integer
                        timeoutSeconds:
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                      type: object
                    stopped:
                      description: stopped runs none of its pods.
                      type: boolean
                    volumeMounts:
                      description: volumeMounts are added to the app's, and win at
                        the same mountPath.
                      items:
                        properties:
                          bindMountOptions:
                            items:
                              maxLength: 262144
                              type: string
                            maxItems: 1000
                            type: array
                            x-kubernetes-list-type: set
                          mountPath:
                            maxLength: 512
                            type: string
                          mountPropagation:
                            maxLength: 262144
                            type: string
                          name:
                            maxLength: 253
                            type: string
                          readOnly:
                            type: boolean
                          recursiveReadOnly:
                            maxLength: 262144
                            type: string
                          subPath:
                            maxLength: 262144
                            type: string
                          subPathExpr:
                            maxLength: 262144
                            type: string
                        required:
                        - mountPath
                        - name
                        type: object
                      maxItems: 128
                      type: array
                      x-kubernetes-list-map-keys:
                      - mountPath
                      x-kubernetes-list-type: map
                    workloadName:
                      description: workloadName names its workload instead, to adopt
                        one.
                      maxLength: 63
                      pattern: ^(?<lower_case_letters_digits_and_hyphens>[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                      type: string
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .name
                    message: 'main, canary, stable, backup and restore name other
                      parts of the app: choose another name'
                    rule: '!(self.name in [''main'', ''canary'', ''stable'', ''backup'',
                      ''restore''])'
                  - fieldPath: .port
                    message: give port or ports, not both
                    rule: '!has(self.port) || !has(self.ports)'
                  - fieldPath: .cronJob
                    message: 'a scheduled process has no replicas, autoscaling, disruptionBudget,
                      service or rollout: remove them, or remove cronJob'
                    rule: '!has(self.cronJob) || !(has(self.replicas) || has(self.autoscaling)
                      || has(self.disruptionBudget) || has(self.service) || has(self.rollout))'
                  - fieldPath: .selectorLabels
                    message: 'cannot be changed, added or removed, as a Deployment''s
                      selector cannot: give the process a new name, or use pod.labels'
                    rule: has(self.selectorLabels) == has(oldSelf.selectorLabels)
                      && (!has(self.selectorLabels) || self.selectorLabels == oldSelf.selectorLabels)
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              readinessProbe:
                description: readinessProbe decides whether a pod gets traffic. It
                  replaces the default TCP probe.
                nullable: true
                properties:
                  exec:
                    properties:
                      command:
                        items:
                          maxLength: 262144
                          type: string
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                  failureThreshold:
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  grpc:
                    properties:
                      mode:
                        maxLength: 262144
                        type: string
                      port:
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      service:
                        default: ""
                        maxLength: 262144
                        type: string
                    required:
                    - port
                    type: object
                  httpGet:
                    properties:
                      host:
                        maxLength: 262144
                        type: string
                      httpHeaders:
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
                      path:
                        maxLength: 262144
                        type: string
                      port:
                        anyOf:
                        - type: integer
                        - type: string
                        maxLength: 64
                        maximum: 2147483647
                        minimum: 0
                        x-kubernetes-int-or-string: true
                      protocol:
                        maxLength: 262144
                        type: string
                      scheme:
                        maxLength: 262144
                        type: string
                    required:
                    - port
                    type: object
                  initialDelaySeconds:
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  periodSeconds:
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  successThreshold:
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  tcpSocket:
                    properties:
                      host:
                        maxLength: 262144
                        type: string
                      port:
                        anyOf:
                        - type: integer
                        - type: string
                        maxLength: 64
                        maximum: 2147483647
                        minimum: 0
                        x-kubernetes-int-or-string: true
                    required:
                    - port
                    type: object
                  terminationGracePeriodSeconds:
                    format: int64
                    type: integer
                  timeoutSeconds:
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                type: object
              replicas:
                default: 1
                description: replicas is the number of pods, at least 1; for none,
                  set stopped. `kubectl scale appservice` sets it.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
                x-kubernetes-validations:
                - message: must be at least 1; to run no pods, set spec.stopped to
                    true
                  rule: self >= 1
              resizePolicy:
                description: resizePolicy says whether resizing a resource in place
                  restarts the container.
                items:
                  properties:
                    resourceName:
                      maxLength: 262144
                      type: string
                    restartPolicy:
                      maxLength: 262144
                      type: string
                  required:
                  - resourceName
                  - restartPolicy
                  type: object
                maxItems: 1000
                type: array
                x-kubernetes-list-type: atomic
              resources:
                description: resources are the requests and limits of CPU, memory
                  and other resources.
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
              restartOnConfigChange:
                description: restartOnConfigChange rolls the app when the data changes
                  in a ConfigMap or Secret that its containers or volumes refer to;
                  by default true.
                type: boolean
              restartPolicy:
                description: restartPolicy overrides the pod's restart policy for
                  this container.
                maxLength: 262144
                type: string
              restartPolicyRules:
                description: restartPolicyRules decide by exit code whether the container
                  restarts.
                items:
                  properties:
                    action:
                      maxLength: 262144
                      type: string
                    exitCodes:
                      properties:
                        operator:
                          maxLength: 262144
                          type: string
                        values:
                          items:
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: set
                      required:
                      - operator
                      type: object
                  required:
                  - action
                  type: object
                maxItems: 1000
                type: array
                x-kubernetes-list-type: atomic
              rollout:
                description: rollout says how a new pod template replaces the old.
                nullable: true
                properties:
                  autoRollback:
                    description: autoRollback goes back to the last good pod template
                      when a new one passes its progress deadline. The spec stays
                      as it is.
                    type: boolean
                  blueGreen:
                    description: blueGreen moves all traffic at once, for an app that
                      cannot serve two versions side by side.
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
                          - message: 'a check needs a bound: give min, max or both'
                            rule: has(self.min) || has(self.max)
                          - message: 'min is over max: swap them'
                            rule: '!has(self.min) || !has(self.max) || self.min <=
                              self.max'
                        maxItems: 32
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      hold:
                        description: hold is how long the new pods are ready, and
                          checked, before they get the traffic, such as 0s. With none,
                          they wait for `kubectl appservice promote`.
                        maxLength: 64
                        pattern: ^(?<a_duration_such_as_90s_or_1h30m>([0-9]{1,5}(\.[0-9]{1,3})?(ms|s|m|h)){1,4})$
                        type: string
                    type: object
                  canary:
                    description: canary tries each new pod template on a share of
                      the traffic first.
                    properties:
                      checks:
                        description: checks must all pass for a step to end. One that
                          fails aborts the release.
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
                          - message: 'a check needs a bound: give min, max or both'
                            rule: has(self.min) || has(self.max)
                          - message: 'min is over max: swap them'
                            rule: '!has(self.min) || !has(self.max) || self.min <=
                              self.max'
                        maxItems: 32
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      steps:
                        description: steps are taken in order. After the last, all
                          pods get the new template.
                        items:
                          properties:
                            hold:
                              description: hold is how long the step lasts once its
                                pods are ready, such as 5m. With none, it lasts until
                                `kubectl appservice promote`.
                              maxLength: 64
                              pattern: ^(?<a_duration_such_as_90s_or_1h30m>([0-9]{1,5}(\.[0-9]{1,3})?(ms|s|m|h)){1,4})$
                              type: string
                            weight:
                              description: weight is the canary's share of the pods
                                in percent, rounded up to a whole pod, and at most
                                80, or 50 with a route. With a route it is the exact
                                share of the gateway's traffic.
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
                        - message: 'weights must not fall from one step to the next:
                            put them in rising order'
                          rule: self.map(step, step.weight).isSorted()
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .steps
                      message: 'checks are made during steps: give at least one'
                      rule: '!has(self.checks) || has(self.steps)'
                  minReadySeconds:
                    description: minReadySeconds is how long a pod must be ready before
                      it counts as available.
                    format: int32
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  onConfigChange:
                    description: onConfigChange says how changed data of a ConfigMap
                      or Secret reaches the pods. Release (the default) passes it
                      through the preDeploy hook and the canary. Restart just rolls
                      the pods.
                    enum:
                    - Release
                    - Restart
                    type: string
                  progressDeadlineSeconds:
                    description: progressDeadlineSeconds is how long a rollout may
                      make no progress before it is Stalled; by default 600.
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
                    description: rollbackWindow lets the spec return to one of so
                      many earlier good revisions with no hook or canary.
                    format: int32
                    maximum: 9
                    minimum: 0
                    type: integer
                  strategy:
                    description: strategy is RollingUpdate or Recreate, as on a Deployment.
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
                      rule: '!has(self.type) || self.type in [''RollingUpdate'', ''Recreate'']'
                    - message: 'Recreate takes no rollingUpdate: remove one of the
                        two'
                      rule: '!has(self.rollingUpdate) || !has(self.type) || self.type
                        != ''Recreate'''
                    - message: 'maxSurge and maxUnavailable cannot both be 0: raise
                        one'
                      rule: '!has(self.rollingUpdate) || !has(self.rollingUpdate.maxSurge)
                        || !has(self.rollingUpdate.maxUnavailable) || ![self.rollingUpdate.maxSurge,
                        self.rollingUpdate.maxUnavailable].all(n, n == 0 || n == ''0%'')'
                type: object
                x-kubernetes-validations:
                - fieldPath: .minReadySeconds
                  message: 'must be under progressDeadlineSeconds (by default 600):
                    raise that'
                  rule: '!has(self.minReadySeconds) || self.minReadySeconds < (has(self.progressDeadlineSeconds)
                    ? self.progressDeadlineSeconds : 600)'
                - fieldPath: .blueGreen
                  message: 'a canary serves two versions at once, and blueGreen never
                    does: remove one'
                  rule: '!has(self.blueGreen) || !has(self.canary) || !has(self.canary.steps)'
              route:
                description: route exposes the app through a Gateway API HTTPRoute.
                nullable: true
                properties:
                  annotations:
                    additionalProperties:
                      maxLength: 262144
                      type: string
                    description: annotations are put on the HTTPRoute, over childAnnotations.
                    maxProperties: 256
                    type: object
                  hostnames:
                    description: hostnames are the host names to answer for; by default
                      the Gateway's.
                    items:
                      maxLength: 253
                      pattern: ^(?<a_lower_case_host_such_as_shop_example_com>(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: set
                  labels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                    description: labels are put on the HTTPRoute, over childLabels.
                    maxProperties: 256
                    type: object
                  name:
                    description: name names the HTTPRoute; by default like the app.
                    maxLength: 253
                    type: string
                  parentRefs:
                    description: parentRefs name the Gateways to attach to.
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
                  paths:
                    description: paths are the path prefixes to answer for; by default
                      /.
                    items:
                      maxLength: 1024
                      type: string
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: set
                    x-kubernetes-validations:
                    - message: each path must start with /
                      rule: self.all(path, path.startsWith('/'))
                  rules:
                    description: rules give requests their own filters and backends,
                      instead of paths.
                    items:
                      properties:
                        filters:
                          description: filters change requests and responses. A rule
                            with a RequestRedirect has no backend.
                          items:
                            properties:
                              cors:
                                properties:
                                  allowCredentials:
                                    type: boolean
                                  allowHeaders:
                                    items:
                                      maxLength: 256
                                      minLength: 1
                                      pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                      type: string
                                    maxItems: 64
                                    type: array
                                    x-kubernetes-list-type: set
                                  allowMethods:
                                    items:
                                      enum:
                                      - GET
                                      - HEAD
                                      - POST
                                      - PUT
                                      - DELETE
                                      - CONNECT
                                      - OPTIONS
                                      - TRACE
                                      - PATCH
                                      - '*'
                                      type: string
                                    maxItems: 9
                                    type: array
                                    x-kubernetes-list-type: set
                                  allowOrigins:
                                    items:
                                      maxLength: 253
                                      minLength: 1
                                      pattern: (^\*$)|(^(http(s)?):\/\/(((\*\.)?([a-zA-Z0-9\-]+\.)*[a-zA-Z0-9-]+|\*)(:([0-9]{1,5}))?)$)
                                      type: string
                                    maxItems: 64
                                    type: array
                                    x-kubernetes-list-type: set
                                  exposeHeaders:
                                    items:
                                      maxLength: 256
                                      minLength: 1
                                      pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                      type: string
                                    maxItems: 64
                                    type: array
                                    x-kubernetes-list-type: set
                                  maxAge:
                                    format: int32
                                    maximum: 2147483647
                                    minimum: 1
                                    type: integer
                                type: object
                              extensionRef:
                                properties:
                                  group:
                                    maxLength: 253
                                    pattern: ^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  kind:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                required:
                                - group
                                - kind
                                - name
                                type: object
                              requestHeaderModifier:
                                properties:
                                  add:
                                    items:
                                      properties:
                                        name:
                                          maxLength: 256
                                          minLength: 1
                                          pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                          type: string
                                        value:
                                          maxLength: 4096
                                          minLength: 1
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    maxItems: 16
                                    type: array
                                    x-kubernetes-list-map-keys:
                                    - name
                                    x-kubernetes-list-type: map
                                  remove:
                                    items:
                                      maxLength: 262144
                                      type: string
                                    maxItems: 16
                                    type: array
                                    x-kubernetes-list-type: set
                                  set:
                                    items:
                                      properties:
                                        name:
                                          maxLength: 256
                                          minLength: 1
                                          pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                          type: string
                                        value:
                                          maxLength: 4096
                                          minLength: 1
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    maxItems: 16
                                    type: array
                                    x-kubernetes-list-map-keys:
                                    - name
                                    x-kubernetes-list-type: map
                                type: object
                              requestMirror:
                                properties:
                                  backendRef:
                                    properties:
                                      group:
                                        maxLength: 253
                                        pattern: ^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      kind:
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
                                    required:
                                    - name
                                    type: object
                                  fraction:
                                    properties:
                                      denominator:
                                        format: int32
                                        maximum: 2147483647
                                        minimum: 1
                                        type: integer
                                      numerator:
                                        format: int32
                                        maximum: 2147483647
                                        minimum: 0
                                        type: integer
                                    required:
                                    - numerator
                                    type: object
                                  percent:
                                    format: int32
                                    maximum: 100
                                    minimum: 0
                                    type: integer
                                required:
                                - backendRef
                                type: object
                              requestRedirect:
                                properties:
                                  hostname:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  path:
                                    properties:
                                      replaceFullPath:
                                        maxLength: 1024
                                        type: string
                                      replacePrefixMatch:
                                        maxLength: 1024
                                        type: string
                                      type:
                                        enum:
                                        - ReplaceFullPath
                                        - ReplacePrefixMatch
                                        type: string
                                    required:
                                    - type
                                    type: object
                                  port:
                                    format: int32
                                    maximum: 65535
                                    minimum: 1
                                    type: integer
                                  scheme:
                                    enum:
                                    - http
                                    - https
                                    type: string
                                  statusCode:
                                    enum:
                                    - 301
                                    - 302
                                    - 303
                                    - 307
                                    - 308
                                    type: integer
                                type: object
                              responseHeaderModifier:
                                properties:
                                  add:
                                    items:
                                      properties:
                                        name:
                                          maxLength: 256
                                          minLength: 1
                                          pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                          type: string
                                        value:
                                          maxLength: 4096
                                          minLength: 1
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    maxItems: 16
                                    type: array
                                    x-kubernetes-list-map-keys:
                                    - name
                                    x-kubernetes-list-type: map
                                  remove:
                                    items:
                                      maxLength: 262144
                                      type: string
                                    maxItems: 16
                                    type: array
                                    x-kubernetes-list-type: set
                                  set:
                                    items:
                                      properties:
                                        name:
                                          maxLength: 256
                                          minLength: 1
                                          pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                          type: string
                                        value:
                                          maxLength: 4096
                                          minLength: 1
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    maxItems: 16
                                    type: array
                                    x-kubernetes-list-map-keys:
                                    - name
                                    x-kubernetes-list-type: map
                                type: object
                              type:
                                enum:
                                - RequestHeaderModifier
                                - ResponseHeaderModifier
                                - RequestMirror
                                - RequestRedirect
                                - URLRewrite
                                - ExtensionRef
                                - CORS
                                type: string
                              urlRewrite:
                                properties:
                                  hostname:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  path:
                                    properties:
                                      replaceFullPath:
                                        maxLength: 1024
                                        type: string
                                      replacePrefixMatch:
                                        maxLength: 1024
                                        type: string
                                      type:
                                        enum:
                                        - ReplaceFullPath
                                        - ReplacePrefixMatch
                                        type: string
                                    required:
                                    - type
                                    type: object
                                type: object
                            required:
                            - type
                            type: object
                          maxItems: 16
                          type: array
                        matches:
                          description: matches choose the requests; by default all.
                          items:
                            properties:
                              headers:
                                items:
                                  properties:
                                    name:
                                      maxLength: 256
                                      minLength: 1
                                      pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                      type: string
                                    type:
                                      enum:
                                      - Exact
                                      - RegularExpression
                                      type: string
                                    value:
                                      maxLength: 4096
                                      minLength: 1
                                      type: string
                                  required:
                                  - name
                                  - value
                                  type: object
                                maxItems: 16
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              method:
                                enum:
                                - GET
                                - HEAD
                                - POST
                                - PUT
                                - DELETE
                                - CONNECT
                                - OPTIONS
                                - TRACE
                                - PATCH
                                type: string
                              path:
                                properties:
                                  type:
                                    enum:
                                    - Exact
                                    - PathPrefix
                                    - RegularExpression
                                    type: string
                                  value:
                                    maxLength: 1024
                                    type: string
                                type: object
                              queryParams:
                                items:
                                  properties:
                                    name:
                                      maxLength: 256
                                      minLength: 1
                                      pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                      type: string
                                    type:
                                      enum:
                                      - Exact
                                      - RegularExpression
                                      type: string
                                    value:
                                      maxLength: 1024
                                      minLength: 1
                                      type: string
                                  required:
                                  - name
                                  - value
                                  type: object
                                maxItems: 16
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                            type: object
                          maxItems: 64
                          type: array
                        name:
                          description: name lets a Gateway's policies refer to the
                            rule.
                          maxLength: 253
                          type: string
                        port:
                          maxLength: 64
                          maximum: 2147483647
                          minimum: 0
                          x-kubernetes-int-or-string: true
                        process:
                          maxLength: 63
                          type: string
                        service:
                          maxLength: 63
                          type: string
                        timeouts:
                          description: timeouts limit how long a request may take.
                          properties:
                            backendRequest:
                              maxLength: 262144
                              pattern: ^([0-9]{1,5}(h|m|s|ms)){1,4}$
                              type: string
                            request:
                              maxLength: 262144
                              pattern: ^([0-9]{1,5}(h|m|s|ms)){1,4}$
                              type: string
                          type: object
                      type: object
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              securityContext:
                description: securityContext holds the container's user, capabilities
                  and other privileges.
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
              selectorLabels:
                additionalProperties:
                  maxLength: 63
                  pattern: ^(?<a_label_value_such_as_front_end>([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?)$
                  type: string
                description: 'selectorLabels replace app: <name> as the labels of
                  the pods and the selector of every child. They cannot be changed,
                  added or removed later.'
                maxProperties: 256
                minProperties: 1
                nullable: true
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: 'keys under app.nebula.io/ are the operator''s own: use
                    another prefix'
                  rule: self.all(key, !key.startsWith('app.nebula.io/'))
              selfHealing:
                description: selfHealing replaces a pod that is ready but fails a
                  check of the app's business.
                nullable: true
                properties:
                  checks:
                    description: checks each give one series per pod, with the label
                      pod.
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
                          description: query is PromQL, in which $app and $namespace
                            stand for the app's names and $pods for a regular expression
                            of the pods that are judged.
                          maxLength: 16384
                          minLength: 1
                          type: string
                      required:
                      - name
                      - query
                      type: object
                      x-kubernetes-validations:
                      - message: 'a check needs a bound: give min, max or both'
                        rule: has(self.min) || has(self.max)
                      - message: 'min is over max: swap them'
                        rule: '!has(self.min) || !has(self.max) || self.min <= self.max'
                    maxItems: 32
                    minItems: 1
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  for:
                    description: for is how long a pod must keep failing; by default
                      1m.
                    maxLength: 64
                    pattern: ^(?<a_duration_such_as_90s_or_1h30m>([0-9]{1,5}(\.[0-9]{1,3})?(ms|s|m|h)){1,4})$
                    type: string
                  keep:
                    description: keep is how long an isolated pod stays, to be looked
                      at; by default 1h.
                    maxLength: 64
                    pattern: ^(?<a_duration_such_as_90s_or_1h30m>([0-9]{1,5}(\.[0-9]{1,3})?(ms|s|m|h)){1,4})$
                    type: string
                type: object
                x-kubernetes-validations:
                - fieldPath: .checks
                  message: give at least one check
                  rule: has(self.checks) || !has(self.__for__) && !has(self.keep)
              service:
                description: service changes the main Service.
                nullable: true
                properties:
                  allocateLoadBalancerNodePorts:
                    description: allocateLoadBalancerNodePorts can be false, which
                      gives a load balancer no node ports.
                    type: boolean
                  annotations:
                    additionalProperties:
                      maxLength: 262144
                      type: string
                    description: annotations are put on the Service, over childAnnotations.
                    maxProperties: 256
                    type: object
                    x-kubernetes-validations:
                    - message: 'keys under app.nebula.io/ are the operator''s own:
                        use another prefix'
                      rule: self.all(key, !key.startsWith('app.nebula.io/'))
                  clusterIP:
                    description: clusterIP is None for a headless Service, or a fixed
                      address. Turning None on or off replaces the Service.
                    maxLength: 45
                    pattern: ^(?<None_or_an_IP_address>None|[0-9a-fA-F]*[.:][0-9a-fA-F.:]+|)$
                    type: string
                  enabled:
                    description: enabled can be false, which leaves the Service out.
                      Otherwise it exists if it has a port or is headless.
                    type: boolean
                  externalIPs:
                    description: externalIPs are further addresses on which nodes
                      accept its traffic.
                    items:
                      maxLength: 262144
                      type: string
                    maxItems: 1000
                    type: array
                    x-kubernetes-list-type: atomic
                  externalTrafficPolicy:
                    description: externalTrafficPolicy can be Local, which keeps traffic
                      from outside on its node, and with it the client's address.
                    enum:
                    - Cluster
                    - Local
                    type: string
                  healthCheckNodePort:
                    description: healthCheckNodePort is the node port on which a load
                      balancer checks for local pods.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  internalTrafficPolicy:
                    description: internalTrafficPolicy can be Local, which keeps traffic
                      from inside the cluster on its node.
                    enum:
                    - Cluster
                    - Local
                    type: string
                  ipFamilies:
                    description: ipFamilies lists IPv4, IPv6 or both, in order.
                    items:
                      maxLength: 262144
                      type: string
                    maxItems: 2
                    type: array
                    x-kubernetes-list-type: atomic
                  ipFamilyPolicy:
                    description: ipFamilyPolicy says whether the Service is dual-stack.
                    enum:
                    - SingleStack
                    - PreferDualStack
                    - RequireDualStack
                    type: string
                  labels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                    description: labels are put on the Service, over childLabels.
                    maxProperties: 256
                    type: object
                    x-kubernetes-validations:
                    - message: 'keys under app.nebula.io/ are the operator''s own:
                        use another prefix'
                      rule: self.all(key, !key.startsWith('app.nebula.io/'))
                  loadBalancerClass:
                    description: loadBalancerClass chooses the load balancer implementation.
                    maxLength: 317
                    type: string
                  loadBalancerIP:
                    description: loadBalancerIP asks the load balancer for an address.
                    maxLength: 45
                    type: string
                  loadBalancerSourceRanges:
                    description: loadBalancerSourceRanges limit who may reach the
                      load balancer.
                    items:
                      maxLength: 262144
                      type: string
                    maxItems: 1000
                    type: array
                    x-kubernetes-list-type: atomic
                  name:
                    description: name is the Service's name; by default the app's.
                    maxLength: 63
                    type: string
                    x-kubernetes-validations:
                    - message: use lower-case letters, digits and '-', starting with
                        a letter and not ending with '-'
                      rule: self.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')
                  ports:
                    description: ports are exposed instead of the main container's
                      ports.
                    items:
                      properties:
                        appProtocol:
                          maxLength: 262144
                          type: string
                        name:
                          maxLength: 63
                          type: string
                        nodePort:
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        port:
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        protocol:
                          default: TCP
                          enum:
                          - TCP
                          - UDP
                          - SCTP
                          type: string
                        targetPort:
                          anyOf:
                          - type: integer
                          - type: string
                          maxLength: 64
                          maximum: 2147483647
                          minimum: 0
                          x-kubernetes-int-or-string: true
                      required:
                      - port
                      type: object
                    maxItems: 64
                    minItems: 1
                    type: array
                    x-kubernetes-list-map-keys:
                    - port
                    - protocol
                    x-kubernetes-list-type: map
                    x-kubernetes-validations:
                    - message: each port must be from 1 to 65535
                      rule: self.all(p, p.port >= 1 && p.port <= 65535)
                    - message: a Service with several ports needs a name for each
                      rule: self.size() < 2 || self.all(p, has(p.name))
                    - message: 'two ports have the same name: rename one'
                      rule: self.all(p, !has(p.name) || self.exists_one(q, has(q.name)
                        && q.name == p.name))
                  publishNotReadyAddresses:
                    description: publishNotReadyAddresses includes pods that are not
                      ready.
                    type: boolean
                  selector:
                    additionalProperties:
                      maxLength: 262144
                      type: string
                    description: selector selects the pods, instead of the app's selector
                      labels.
                    maxProperties: 256
                    type: object
                    x-kubernetes-map-type: atomic
                  sessionAffinity:
                    description: sessionAffinity can be ClientIP, which sends each
                      client to one pod.
                    enum:
                    - None
                    - ClientIP
                    type: string
                  sessionAffinityConfig:
                    description: sessionAffinityConfig says for how long.
                    properties:
                      clientIP:
                        properties:
                          timeoutSeconds:
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                        type: object
                    type: object
                  trafficDistribution:
                    description: trafficDistribution prefers nearby pods, as with
                      PreferClose.
                    maxLength: 253
                    type: string
                  type:
                    description: type says from where the Service can be reached;
                      by default ClusterIP.
                    enum:
                    - ClusterIP
                    - NodePort
                    - LoadBalancer
                    type: string
                type: object
                x-kubernetes-validations:
                - fieldPath: .clusterIP
                  message: 'a headless Service must be of type ClusterIP: remove type
                    or clusterIP'
                  rule: '!has(self.clusterIP) || self.clusterIP != ''None'' || !has(self.type)
                    || self.type == ''ClusterIP'''
              serviceAccount:
                description: serviceAccount gives the app an identity of its own.
                nullable: true
                properties:
                  annotations:
                    additionalProperties:
                      maxLength: 262144
                      type: string
                    description: annotations are put on the ServiceAccount, to bind
                      a cloud identity for example.
                    maxProperties: 256
                    type: object
                    x-kubernetes-validations:
                    - message: 'keys under app.nebula.io/ are the operator''s own:
                        use another prefix'
                      rule: self.all(key, !key.startsWith('app.nebula.io/'))
                  create:
                    description: create makes a ServiceAccount and runs the pods as
                      it. It is named pod.serviceAccountName, or else like the app.
                    type: boolean
                type: object
                x-kubernetes-validations:
                - fieldPath: .create
                  message: 'annotations need a ServiceAccount to go on: set create
                    to true'
                  rule: '!has(self.annotations) || has(self.create) && self.create'
              startupProbe:
                description: startupProbe holds the other probes back until it passes.
                nullable: true
                properties:
                  exec:
                    properties:
                      command:
                        items:
                          maxLength: 262144
                          type: string
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                  failureThreshold:
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  grpc:
                    properties:
                      mode:
                        maxLength: 262144
                        type: string
                      port:
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      service:
                        default: ""
                        maxLength: 262144
                        type: string
                    required:
                    - port
                    type: object
                  httpGet:
                    properties:
                      host:
                        maxLength: 262144
                        type: string
                      httpHeaders:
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
                      path:
                        maxLength: 262144
                        type: string
                      port:
                        anyOf:
                        - type: integer
                        - type: string
                        maxLength: 64
                        maximum: 2147483647
                        minimum: 0
                        x-kubernetes-int-or-string: true
                      protocol:
                        maxLength: 262144
                        type: string
                      scheme:
                        maxLength: 262144
                        type: string
                    required:
                    - port
                    type: object
                  initialDelaySeconds:
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  periodSeconds:
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  successThreshold:
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  tcpSocket:
                    properties:
                      host:
                        maxLength: 262144
                        type: string
                      port:
                        anyOf:
                        - type: integer
                        - type: string
                        maxLength: 64
                        maximum: 2147483647
                        minimum: 0
                        x-kubernetes-int-or-string: true
                    required:
                    - port
                    type: object
                  terminationGracePeriodSeconds:
                    format: int64
                    type: integer
                  timeoutSeconds:
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                type: object
              statefulSet:
                description: statefulSet holds the settings of workload StatefulSet.
                nullable: true
                properties:
                  podManagementPolicy:
                    description: podManagementPolicy is OrderedReady (the default)
                      or Parallel. It cannot be changed.
                    enum:
                    - OrderedReady
                    - Parallel
                    type: string
                  serviceName:
                    description: serviceName names the headless Service under which
                      each pod has a name in DNS; by default the app's first headless
                      Service, or else its main one. The app need not own it. It cannot
                      be changed.
                    maxLength: 63
                    type: string
                  updateStrategy:
                    description: updateStrategy is RollingUpdate or OnDelete, as on
                      a StatefulSet.
                    properties:
                      rollingUpdate:
                        properties:
                          maxUnavailable:
                            anyOf:
                            - type: integer
                            - type: string
                            maxLength: 64
                            maximum: 2147483647
                            minimum: 0
                            x-kubernetes-int-or-string: true
                          partition:
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                        type: object
                      type:
                        maxLength: 262144
                        type: string
                    type: object
                type: object
              stdin:
                description: stdin keeps standard input open.
                type: boolean
              stdinOnce:
                description: stdinOnce closes standard input after the first attach.
                type: boolean
              stopped:
                description: stopped runs no pods. Everything else stays.
                type: boolean
              storage:
                description: storage are volumes that outlive the app.
                items:
                  properties:
                    accessModes:
                      description: accessModes are by default ReadWriteOnce. A claim's
                        modes cannot change.
                      items:
                        enum:
                        - ReadWriteOnce
                        - ReadWriteOncePod
                        - ReadWriteMany
                        - ReadOnlyMany
                        type: string
                      maxItems: 4
                      type: array
                      x-kubernetes-list-type: set
                    annotations:
                      additionalProperties:
                        maxLength: 262144
                        type: string
                      description: annotations are put on the claim, or on the claim
                        template.
                      maxProperties: 64
                      type: object
                    labels:
                      additionalProperties:
                        maxLength: 63
                        type: string
                      description: labels are put on the claim, or on the claim template.
                      maxProperties: 64
                      type: object
                    mountPath:
                      description: mountPath is where the main container mounts it.
                        Leave it out to mount it with volumeMounts.
                      maxLength: 512
                      type: string
                      x-kubernetes-validations:
                      - message: must be an absolute path, such as /data
                        rule: self.startsWith('/')
                    name:
                      description: name is also the name of the volume, which other
                        containers may mount.
                      maxLength: 63
                      pattern: ^(?<lower_case_letters_digits_and_hyphens>[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                      type: string
                    perPod:
                      description: perPod gives each pod of a StatefulSet a claim
                        of its own, named <name>-<app>-<ordinal>.
                      type: boolean
                    size:
                      anyOf:
                      - type: integer
                      - type: string
                      description: size is the least size, such as 10Gi. Raising it
                        grows the claim, if its class allows.
                      maxLength: 64
                      pattern: ^(?<a_quantity_such_as_500m_or_2Gi>\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?)$
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: must be over 0, such as 10Gi
                        rule: self != 0 && self != '0' && self != '0Mi' && self !=
                          '0Gi'
                    storageClassName:
                      description: storageClassName names the StorageClass; by default
                        the cluster's. A claim's class cannot change.
                      maxLength: 253
                      type: string
                  required:
                  - name
                  - size
                  type: object
                  x-kubernetes-validations:
                  - message: 'of a perPod entry only size and mountPath can change,
                      as a StatefulSet''s claim templates are fixed: restore the rest'
                    rule: '!has(self.perPod) || !self.perPod || has(self.storageClassName)
                      == has(oldSelf.storageClassName) && (!has(self.storageClassName)
                      || self.storageClassName == oldSelf.storageClassName) && has(self.accessModes)
                      == has(oldSelf.accessModes) && (!has(self.accessModes) || self.accessModes
                      == oldSelf.accessModes) && has(self.labels) == has(oldSelf.labels)
                      && (!has(self.labels) || self.labels == oldSelf.labels) && has(self.annotations)
                      == has(oldSelf.annotations) && (!has(self.annotations) || self.annotations
                      == oldSelf.annotations)'
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
                x-kubernetes-validations:
                - message: 'two have the same mountPath: use each path once'
                  rule: self.all(s, !has(s.mountPath) || self.exists_one(t, has(t.mountPath)
                    && t.mountPath == s.mountPath))
              terminationMessagePath:
                description: terminationMessagePath is the file to which the container
                  may write why it ended.
                maxLength: 262144
                type: string
              terminationMessagePolicy:
                description: terminationMessagePolicy says whether the log's end stands
                  in for that file.
                enum:
                - File
                - FallbackToLogsOnError
                type: string
              tty:
                description: tty gives the container a terminal.
                type: boolean
              verticalAutoscaling:
                description: verticalAutoscaling has a VerticalPodAutoscaler size
                  the main container.
                nullable: true
                properties:
                  controlledResources:
                    description: controlledResources are those that it sizes; by default
                      cpu and memory.
                    items:
                      enum:
                      - cpu
                      - memory
                      type: string
                    maxItems: 2
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: set
                  maxAllowed:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      maxLength: 64
                      pattern: ^(?<a_quantity_such_as_500m_or_2Gi>\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?)$
                      x-kubernetes-int-or-string: true
                    description: maxAllowed is the most that it may recommend, written
                      like minAllowed.
                    maxProperties: 256
                    type: object
                  minAllowed:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      maxLength: 64
                      pattern: ^(?<a_quantity_such_as_500m_or_2Gi>\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?)$
                      x-kubernetes-int-or-string: true
                    description: minAllowed is the least that it may recommend. Write
                      500m here, not 0.5.
                    maxProperties: 256
                    type: object
                  mode:
                    description: mode is Recommend, which only reports, or Apply,
                      which evicts pods to resize them.
                    enum:
                    - Recommend
                    - Apply
                    type: string
                type: object
                x-kubernetes-validations:
                - fieldPath: .mode
                  message: 'is required: Recommend or Apply'
                  rule: has(self.mode) || !has(self.minAllowed) && !has(self.maxAllowed)
                    && !has(self.controlledResources)
              volumeDevices:
                description: volumeDevices attach block volumes as devices.
                items:
                  properties:
                    devicePath:
                      maxLength: 262144
                      type: string
                    name:
                      maxLength: 253
                      type: string
                  required:
                  - devicePath
                  - name
                  type: object
                maxItems: 1000
                type: array
                x-kubernetes-list-map-keys:
                - devicePath
                x-kubernetes-list-type: map
              volumeMounts:
                description: volumeMounts mount volumes that pod.volumes or storage
                  declare.
                items:
                  properties:
                    bindMountOptions:
                      items:
                        maxLength: 262144
                        type: string
                      maxItems: 1000
                      type: array
                      x-kubernetes-list-type: set
                    mountPath:
                      maxLength: 512
                      type: string
                    mountPropagation:
                      maxLength: 262144
                      type: string
                    name:
                      maxLength: 253
                      type: string
                    readOnly:
                      type: boolean
                    recursiveReadOnly:
                      maxLength: 262144
                      type: string
                    subPath:
                      maxLength: 262144
                      type: string
                    subPathExpr:
                      maxLength: 262144
                      type: string
                  required:
                  - mountPath
                  - name
                  type: object
                maxItems: 128
                type: array
                x-kubernetes-list-map-keys:
                - mountPath
                x-kubernetes-list-type: map
              workingDir:
                description: workingDir replaces the image's working directory.
                maxLength: 262144
                type: string
              workload:
                description: 'workload is the kind of object that runs the main process:
                  Deployment, StatefulSet, DaemonSet or CronJob. By default it is
                  CronJob with a cronJob, and otherwise Deployment. It cannot be changed.'
                enum:
                - Deployment
                - StatefulSet
                - DaemonSet
                - CronJob
                type: string
              workloadName:
                description: workloadName names the main process's workload, to adopt
                  one whose name the app cannot have. It cannot be changed.
                maxLength: 253
                pattern: ^(?<lower_case_letters_digits_dots_and_hyphens>[a-z0-9]([-.a-z0-9]*[a-z0-9])?)$
                type: string
            required:
            - image
            type: object
            x-kubernetes-validations:
            - fieldPath: .port
              message: give port or ports, not both
              rule: '!has(self.port) || !has(self.ports)'
            - fieldPath: .selectorLabels
              message: 'cannot be changed, added or removed, as a Deployment''s selector
                cannot: create a new AppService, or use pod.labels'
              rule: has(self.selectorLabels) == has(oldSelf.selectorLabels) && (!has(self.selectorLabels)
                || self.selectorLabels == oldSelf.selectorLabels)
            - fieldPath: .pod.labels
              message: 'a label has another value in selectorLabels: remove it here'
              rule: '!has(self.selectorLabels) || !has(self.pod) || !has(self.pod.labels)
                || self.selectorLabels.all(key, !(key in self.pod.labels) || self.pod.labels[key]
                == self.selectorLabels[key])'
            - fieldPath: .ingress
              message: 'needs a Service to lead to: set spec.port, and leave the Service
                enabled'
              rule: '!has(self.ingress) || !(has(self.ingress.hosts) || has(self.ingress.paths)
                || has(self.ingress.className) || has(self.ingress.tlsSecretName)
                || has(self.ingress.annotations)) || ((has(self.port) || has(self.ports)
                && self.ports.size() > 0) || has(self.service) && has(self.service.ports))
                && (!has(self.service) || !has(self.service.enabled) || self.service.enabled)
                || has(self.ingress.rules) || has(self.ingress.defaultBackend)'
            - fieldPath: .route
              message: 'needs a Service to lead to: set spec.port, and leave the Service
                enabled'
              rule: '!has(self.route) || !has(self.route.parentRefs) || ((has(self.port)
                || has(self.ports) && self.ports.size() > 0) || has(self.service)
                && has(self.service.ports)) && (!has(self.service) || !has(self.service.enabled)
                || self.service.enabled) || has(self.route.rules)'
            - fieldPath: .extraServices
              message: 'one has no port: give it ports, or set spec.port'
              rule: '!has(self.extraServices) || (has(self.port) || has(self.ports)
                && self.ports.size() > 0) || self.extraServices.all(s, has(s.ports)
                || has(s.clusterIP) && s.clusterIP == ''None'')'
            - fieldPath: .service
              message: 'has no port: give it ports, or set spec.port'
              rule: '!has(self.service) || !has(self.service.type) || self.service.type
                == ''ClusterIP'' || has(self.service.ports) || (has(self.port) ||
                has(self.ports) && self.ports.size() > 0)'
            - fieldPath: .storage
              message: 'a name is also in pod.volumes: remove it there, as storage
                declares the volume itself'
              rule: '!has(self.storage) || !has(self.pod) || !has(self.pod.volumes)
                || self.storage.all(s, self.pod.volumes.all(v, v.name != s.name))'
            - fieldPath: .storage
              message: 'a mountPath is also in volumeMounts: use each path once'
              rule: '!has(self.storage) || !has(self.volumeMounts) || self.storage.all(s,
                !has(s.mountPath) || self.volumeMounts.all(m, m.mountPath != s.mountPath))'
            - fieldPath: .configFiles
              message: 'a path is also in volumeMounts: use each path once'
              rule: '!has(self.configFiles) || !has(self.volumeMounts) || self.configFiles.all(f,
                self.volumeMounts.all(m, m.mountPath != f.path))'
            - fieldPath: .configFiles
              message: 'a path is also a mountPath in storage: use each path once'
              rule: '!has(self.configFiles) || !has(self.storage) || self.configFiles.all(f,
                self.storage.all(s, !has(s.mountPath) || s.mountPath != f.path))'
            - fieldPath: .configFiles
              message: 'need the volume name config-files: rename your own volume'
              rule: '!has(self.configFiles) || (!has(self.storage) || self.storage.all(s,
                s.name != ''config-files'')) && (!has(self.pod) || !has(self.pod.volumes)
                || self.pod.volumes.all(v, v.name != ''config-files''))'
            - fieldPath: .rollout.canary
              message: 'canary pods could not share a ReadWriteOnce claim with the
                stable ones: use ReadWriteMany, or autoRollback instead'
              rule: '!has(self.rollout) || !has(self.rollout.canary) || !has(self.rollout.canary.steps)
                || !has(self.storage) || self.storage.all(s, has(s.accessModes) &&
                s.accessModes.exists(m, m == ''ReadWriteMany'' || m == ''ReadOnlyMany''))'
            - fieldPath: .verticalAutoscaling.mode
              message: 'Apply would fight autoscaling over the same resource: use
                Recommend, or leave that resource out of controlledResources'
              rule: '!has(self.verticalAutoscaling) || !has(self.verticalAutoscaling.mode)
                || self.verticalAutoscaling.mode != ''Apply'' || !has(self.autoscaling)
                || !has(self.autoscaling.maxReplicas) || ![''cpu'', ''memory''].exists(r,
                (!has(self.verticalAutoscaling.controlledResources) || r in self.verticalAutoscaling.controlledResources)
                && (r == ''cpu'' && (has(self.autoscaling.targetCPUUtilization) ||
                !has(self.autoscaling.targetMemoryUtilization) && (!has(self.autoscaling.metrics)
                || self.autoscaling.metrics.size() == 0)) || r == ''memory'' && has(self.autoscaling.targetMemoryUtilization)
                || has(self.autoscaling.metrics) && self.autoscaling.metrics.exists(m,
                has(m.resource) && m.resource.name == r || has(m.containerResource)
                && m.containerResource.name == r)))'
            - fieldPath: .monitoring
              message: 'needs a Service to scrape: set spec.port, and leave the Service
                enabled'
              rule: '!has(self.monitoring) || !(has(self.monitoring.port) || has(self.monitoring.path)
                || has(self.monitoring.interval)) || (has(self.port) || has(self.ports)
                && self.ports.size() > 0 || has(self.service) && has(self.service.ports))
                && (!has(self.service) || !has(self.service.enabled) || self.service.enabled)'
            - fieldPath: .workload
              message: 'cannot be changed, as the new workload would replace every
                pod: create a new AppService'
              rule: '!has(self.workload) || self.workload == (has(oldSelf.workload)
                ? oldSelf.workload : has(oldSelf.cronJob) ? ''CronJob'' : ''Deployment'')'
            - fieldPath: .workload
              message: 'cannot be changed, as the new workload would replace every
                pod: create a new AppService'
              rule: '!has(oldSelf.workload) || has(self.workload) || oldSelf.workload
                == (has(self.workload) ? self.workload : has(self.cronJob) ? ''CronJob''
                : ''Deployment'')'
            - fieldPath: .workloadName
              message: 'cannot be changed, as the new workload would replace every
                pod: create a new AppService'
              rule: '!has(self.workloadName) || has(oldSelf.workloadName) && self.workloadName
                == oldSelf.workloadName'
            - fieldPath: .workloadName
              message: 'cannot be removed, as the new workload would replace every
                pod: create a new AppService'
              rule: '!has(oldSelf.workloadName) || has(self.workloadName)'
            - fieldPath: .cronJob
              message: 'cannot be added, as that changes the kind of workload: create
                a new AppService, or add a scheduled process to processes'
              rule: '!has(self.cronJob) || has(oldSelf.cronJob)'
            - fieldPath: .cronJob
              message: 'cannot be removed, as that changes the kind of workload: create
                a new AppService, or set stopped'
              rule: '!has(oldSelf.cronJob) || has(self.cronJob)'
            - fieldPath: .cronJob
              message: 'goes with workload CronJob, and only with that: correct one
                of the two'
              rule: '!has(self.workload) || (self.workload == ''CronJob'') == has(self.cronJob)'
            - fieldPath: .statefulSet
              message: 'needs workload: StatefulSet'
              rule: '!has(self.statefulSet) || has(self.workload) && self.workload
                == ''StatefulSet'''
            - fieldPath: .daemonSet
              message: 'needs workload: DaemonSet'
              rule: '!has(self.daemonSet) || has(self.workload) && self.workload ==
                ''DaemonSet'''
            - fieldPath: .rollout.canary
              message: 'only a Deployment can run two revisions side by side: remove
                it, and use autoRollback'
              rule: '!has(self.workload) || self.workload == ''Deployment'' || !(has(self.rollout)
                && has(self.rollout.canary) && has(self.rollout.canary.steps))'
            - fieldPath: .selfHealing
              message: 'only a Deployment replaces a pod that is taken out of service:
                remove it'
              rule: '!has(self.workload) || self.workload == ''Deployment'' || !(has(self.selfHealing)
                && has(self.selfHealing.checks))'
            - fieldPath: .rollout.strategy
              message: 'is a Deployment''s: use statefulSet.updateStrategy or daemonSet.updateStrategy'
              rule: '!has(self.workload) || self.workload == ''Deployment'' || !(has(self.rollout)
                && has(self.rollout.strategy))'
            - fieldPath: .workload
              message: 'a DaemonSet runs one pod on each node: remove replicas and
                autoscaling'
              rule: '!has(self.workload) || self.workload != ''DaemonSet'' || !(self.replicas
                > 1 || has(self.autoscaling))'
            - fieldPath: .cronJob
              message: 'a scheduled app has no replicas, autoscaling, canary, selfHealing,
                strategy or disruptionBudget: remove them'
              rule: '!has(self.cronJob) || !(self.replicas > 1 || has(self.autoscaling)
                || has(self.rollout) && has(self.rollout.canary) && has(self.rollout.canary.steps)
                || has(self.selfHealing) && has(self.selfHealing.checks) || has(self.rollout)
                && has(self.rollout.strategy) || has(self.disruptionBudget))'
            - fieldPath: .statefulSet.serviceName
              message: 'cannot be changed, as a StatefulSet''s cannot: create a new
                AppService'
              rule: '!has(self.workload) || self.workload != ''StatefulSet'' || (has(self.statefulSet)
                && has(self.statefulSet.serviceName) ? self.statefulSet.serviceName
                : ''-'') == (has(oldSelf.statefulSet) && has(oldSelf.statefulSet.serviceName)
                ? oldSelf.statefulSet.serviceName : ''-'')'
            - fieldPath: .statefulSet.podManagementPolicy
              message: 'cannot be changed, as a StatefulSet''s cannot: create a new
                AppService'
              rule: '!has(self.workload) || self.workload != ''StatefulSet'' || (has(self.statefulSet)
                && has(self.statefulSet.podManagementPolicy) ? self.statefulSet.podManagementPolicy
                : ''OrderedReady'') == (has(oldSelf.statefulSet) && has(oldSelf.statefulSet.podManagementPolicy)
                ? oldSelf.statefulSet.podManagementPolicy : ''OrderedReady'')'
            - fieldPath: .storage
              message: 'perPod entries cannot be added, renamed or removed, as a StatefulSet''s
                claim templates cannot: create a new AppService'
              rule: '!has(self.workload) || self.workload != ''StatefulSet'' || sets.equivalent((has(self.storage)
                ? self.storage.filter(s, has(s.perPod) && s.perPod).map(s, s.name)
                : []), (has(oldSelf.storage) ? oldSelf.storage.filter(s, has(s.perPod)
                && s.perPod).map(s, s.name) : []))'
            - fieldPath: .storage
              message: 'perPod needs workload: StatefulSet'
              rule: '!has(self.storage) || self.storage.all(s, !has(s.perPod) || !s.perPod
                || has(self.workload) && self.workload == ''StatefulSet'')'
            - fieldPath: .rollout.blueGreen
              message: 'new pods could not share a ReadWriteOnce claim with the old:
                use ReadWriteMany, or the Recreate strategy instead'
              rule: '!has(self.rollout) || !has(self.rollout.blueGreen) || !has(self.storage)
                || self.storage.all(s, has(s.accessModes) && s.accessModes.exists(m,
                m == ''ReadWriteMany'' || m == ''ReadOnlyMany''))'
            - fieldPath: .rollout.blueGreen
              message: 'only a Deployment can run two revisions side by side: remove
                it'
              rule: '!has(self.rollout) || !has(self.rollout.blueGreen) || !has(self.cronJob)
                && (!has(self.workload) || self.workload == ''Deployment'')'
            - fieldPath: .route.parentRefs
              message: 'name a Gateway, such as parentRefs: [{name: public}]'
              rule: '!has(self.route) || has(self.route.parentRefs) && self.route.parentRefs.size()
                > 0 || !has(self.route.hostnames) && !has(self.route.paths) || has(self.appServiceClassName)'
            - fieldPath: .network.profile
              message: 'allowFrom and allowTo are exceptions to a profile: set it
                to Namespace or Isolated'
              rule: '!has(self.network) || has(self.network.profile) && self.network.profile
                != ''Open'' || !has(self.network.allowFrom) && !has(self.network.allowTo)
                || has(self.appServiceClassName)'
          status:
            default: {}
            description: status is the application as the operator last saw it.
            properties:
              autoscaling:
                description: autoscaling is the HorizontalPodAutoscaler's view, while
                  the operator keeps one.
                properties:
                  desiredReplicas:
                    description: desiredReplicas is the number of pods that it last
                      asked for.
                    format: int32
                    type: integer
                  message:
                    description: message says why it cannot scale, if it cannot.
                    type: string
                type: object
              availableReplicas:
                description: availableReplicas counts the pods that have been ready
                  for long enough.
                format: int32
                type: integer
              backup:
                description: backup is how the app's backups have gone.
                properties:
                  failure:
                    description: failure says how it failed, and which Job to read.
                    type: string
                  lastFailure:
                    description: lastFailure is when the last failed backup ended.
                    format: date-time
                    type: string
                  lastSuccess:
                    description: lastSuccess is when the last good backup ended.
                    format: date-time
                    type: string
                  overdueAfter:
                    description: overdueAfter is the first scheduled time after the
                      last good backup, plus the time limit.
                    format: date-time
                    type: string
                  running:
                    description: running names the backup or restore Job that is under
                      way.
                    type: string
                type: object
              class:
                description: class is the revision of spec.appServiceClassName that
                  the app has.
                properties:
                  name:
                    description: name is the AppServiceClass's.
                    type: string
                  revision:
                    description: revision is a hash of the defaults that the app has,
                      which may be earlier ones.
                    type: string
                required:
                - name
                - revision
                type: object
              conditions:
                description: conditions are Ready, Available, Reconciling and Stalled.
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
              currentImage:
                description: currentImage is the image that was last fully rolled
                  out.
                type: string
              message:
                description: 'message is the Ready condition''s message: the root
                  cause, when not ready.'
                type: string
              observedCommands:
                description: observedCommands is a hash of the annotations, such as
                  app.nebula.io/retry, that this status has seen.
                type: string
              observedGeneration:
                default: -1
                description: observedGeneration is the metadata.generation that this
                  status describes, or -1 before the operator has seen the app.
                format: int64
                type: integer
              phase:
                description: 'phase sums up the conditions in a word: Pending, Progressing,
                  Ready, Degraded, Paused, Stopped or Terminating.'
                type: string
              processSummary:
                description: processSummary is ready and wanted processes, such as
                  "2/3", for display.
                type: string
              processes:
                description: processes has a line for each process, the main one first,
                  in an app that has further processes or is a CronJob.
                items:
                  properties:
                    failedJob:
                      description: failedJob names a Job that cannot run, or that
                        failed with no success since.
                      type: string
                    failure:
                      description: failure says what is wrong with that Job.
                      type: string
                    image:
                      description: image is that of its workload, which is the last
                        good one while a release is held.
                      type: string
                    lastFailure:
                      description: lastFailure is when its last failed Job ended.
                      format: date-time
                      type: string
                    lastSuccess:
                      description: lastSuccess is when a scheduled process last ended
                        well.
                      format: date-time
                      type: string
                    message:
                      description: message says why it is not ready.
                      type: string
                    name:
                      description: name is the process's name, or main.
                      type: string
                    ready:
                      description: ready is true if its workload is rolled out and
                        not stopped. A failed run leaves it true.
                      type: boolean
                    readyReplicas:
                      description: readyReplicas counts its pods that pass their readiness
                        probes.
                      format: int32
                      type: integer
                    reason:
                      description: reason says in one word why it is not ready.
                      type: string
                    replicas:
                      description: replicas is how many pods it should have, unless
                        it is scheduled.
                      format: int32
                      type: integer
                    workload:
                      description: workload is the kind and the name of what runs
                        it, such as Deployment/shop-worker.
                      type: string
                  required:
                  - name
                  - ready
                  - workload
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              readyReplicas:
                description: readyReplicas counts the pods that pass their readiness
                  probes.
                format: int32
                type: integer
              release:
                description: release is how far the current pod template has come,
                  in an app with a preDeploy hook, a canary or autoRollback.
                properties:
                  checks:
                    description: checks are the last answers at this step.
                    items:
                      properties:
                        name:
                          description: name is the check's.
                          type: string
                        result:
                          description: result is Passed, Failed or Unknown.
                          type: string
                        value:
                          description: value is the number measured, or why there
                            is none.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  goodRevision:
                    description: goodRevision is the last pod template that was fully
                      rolled out.
                    type: string
                  job:
                    description: job is the Job of the hook that ran last.
                    type: string
                  revision:
                    description: 'revision names this release in the promote and abort
                      annotations: a hash of the pod template, and the attempt if
                      not the first.'
                    type: string
                  stage:
                    description: stage is Waiting, Hook, Verify, Canary (also for
                      blueGreen), Promoting, PostDeploy, Complete or Failed.
                    type: string
                  step:
                    description: step is the canary's current step, counted from 1.
                    format: int32
                    type: integer
                  traffic:
                    description: traffic says what share the canary gets, and by what
                      means.
                    type: string
                type: object
              replicaSummary:
                description: 'replicaSummary is ready and wanted pods, such as "2/3",
                  for display. Ready pods that run another image than spec.image are
                  counted apart: "0/3 (+3 old)".'
                type: string
              replicas:
                description: replicas counts the main workload's pods, old and new.
                  Neither it nor the other counts include canary pods.
                format: int32
                type: integer
              selector:
                description: selector selects the app's pods, in the form that `kubectl
                  get -l` takes.
                type: string
              selfHealing:
                description: selfHealing is what the checks of the pods have found.
                properties:
                  failing:
                    description: failing are the pods that fail a check now.
                    items:
                      properties:
                        pod:
                          description: pod is its name.
                          type: string
                        since:
                          description: since is when it was first seen to fail.
                          format: date-time
                          type: string
                      required:
                      - pod
                      - since
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - pod
                    x-kubernetes-list-type: map
                  isolated:
                    description: isolated names the pod that is being kept.
                    type: string
                  message:
                    description: message says what self-healing is doing, or why it
                      holds back.
                    type: string
                type: object
              storage:
                description: storage is the state of each claim.
                items:
                  properties:
                    capacity:
                      description: capacity is the size of the bound volume.
                      type: string
                    claimName:
                      description: claimName is the PersistentVolumeClaim's name;
                        of a perPod entry, the first pod's.
                      type: string
                    name:
                      description: name is the name in spec.storage.
                      type: string
                    phase:
                      description: phase is Pending, Bound or Lost.
                      type: string
                  required:
                  - name
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              updatedReplicas:
                description: updatedReplicas counts the pods that run the main workload's
                  template, which is the last good one while a release is held or
                  has failed.
                format: int32
                type: integer
              url:
                description: 'url is where the app is reached: through its Ingress,
                  else its route, else its Service.'
                type: string
              verticalAutoscaling:
                description: verticalAutoscaling sets the recommended requests beside
                  those in the spec.
                properties:
                  message:
                    description: message says why there is no recommendation.
                    type: string
                  recommended:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    description: recommended is what the VerticalPodAutoscaler would
                      request.
                    type: object
                  requests:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    description: requests are the main container's, in the spec.
                    type: object
                type: object
              warnings:
                description: warnings are what is missing or wrong besides the root
                  cause, such as a load balancer with no address yet. A Ready app
                  can have them.
                items:
                  properties:
                    kind:
                      description: kind is the kind of the object that it is about.
                      type: string
                    message:
                      description: message says what is wrong and, where that is known,
                        what to do.
                      type: string
                    name:
                      description: name is that object's name.
                      type: string
                    reason:
                      description: reason is the cause in one word, such as NoAddress.
                      type: string
                  required:
                  - kind
                  - message
                  - name
                  - reason
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: 'metadata.name also names the Service: use at most 63 lower-case
            letters, digits and ''-'', starting with a letter and not ending with
            ''-'''
          rule: self.metadata.name.matches('^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$')
        - fieldPath: .spec.pod.extraContainers
          message: 'one has the main container''s name: rename it, or set spec.containerName'
          rule: '!has(self.spec.pod) || !has(self.spec.pod.extraContainers) || self.spec.pod.extraContainers.all(c,
            c.name != (has(self.spec.containerName) ? self.spec.containerName : self.metadata.name))'
        - fieldPath: .spec.pod.initContainers
          message: 'one has the main container''s name: rename it, or set spec.containerName'
          rule: '!has(self.spec.pod) || !has(self.spec.pod.initContainers) || self.spec.pod.initContainers.all(c,
            c.name != (has(self.spec.containerName) ? self.spec.containerName : self.metadata.name))'
        - fieldPath: .spec.pod.labels
          message: 'the label app selects the pods and must be the app''s name: remove
            it, or set spec.selectorLabels'
          rule: has(self.spec.selectorLabels) || !has(self.spec.pod) || !has(self.spec.pod.labels)
            || !('app' in self.spec.pod.labels) || self.spec.pod.labels['app'] ==
            self.metadata.name
        - fieldPath: .spec.extraServices
          message: 'one has the main Service''s name: rename it, or describe it under
            spec.service'
          rule: '!has(self.spec.extraServices) || self.spec.extraServices.all(s, s.name
            != (has(self.spec.service) && has(self.spec.service.name) ? self.spec.service.name
            : self.metadata.name))'
        - fieldPath: .spec.dependsOn
          message: 'an app cannot wait for itself: remove its own name'
          rule: '!has(self.spec.dependsOn) || self.spec.dependsOn.all(d, d.name !=
            self.metadata.name)'
        - fieldPath: .spec.extraServices
          message: 'a canary with a route needs the names <app>-stable and <app>-canary:
            rename yours'
          rule: '!has(self.spec.rollout) || !has(self.spec.rollout.canary) || !has(self.spec.route)
            || !has(self.spec.extraServices) || self.spec.extraServices.all(s, !(s.name.endsWith(''-stable'')
            || s.name.endsWith(''-canary'')) || s.name.substring(0, s.name.size()
            - 7) != self.metadata.name)'
    selectableFields:
    - jsonPath: .status.phase
    served: true
    storage: true
    subresources:
      scale:
        labelSelectorPath: .status.selector
        specReplicasPath: .spec.replicas
        statusReplicasPath: .status.replicas
      status: {}
