# The part of Cluster API's v1beta2 Cluster and Machine that the built-in core acts on.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusters.cluster.x-k8s.io
spec:
  group: cluster.x-k8s.io
  scope: Namespaced
  names: {kind: Cluster, plural: clusters, categories: [cluster-api]}
  versions:
    - name: v1beta2
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [infrastructureRef]
              properties:
                paused: {type: boolean}
                infrastructureRef:
                  type: object
                  required: [apiGroup, kind, name]
                  properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}}
                controlPlaneEndpoint:
                  type: object
                  properties: {host: {type: string}, port: {type: integer}}
                clusterNetwork:
                  type: object
                  properties:
                    pods: &ranges
                      type: object
                      properties:
                        cidrBlocks: {type: array, items: {type: string}}
                    services: *ranges
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: machines.cluster.x-k8s.io
spec:
  group: cluster.x-k8s.io
  scope: Namespaced
  names: {kind: Machine, plural: machines, categories: [cluster-api]}
  versions:
    - name: v1beta2
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [clusterName, bootstrap, infrastructureRef]
              properties:
                clusterName: {type: string}
                providerID: {type: string}
                version: {type: string}
                bootstrap:
                  type: object
                  required: [dataSecretName]
                  properties: {dataSecretName: {type: string}}
                infrastructureRef:
                  type: object
                  required: [apiGroup, kind, name]
                  properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
