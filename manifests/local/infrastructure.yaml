# The infrastructure provider of platform local.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: localclusters.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/v1beta2: v1alpha1}
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: LocalCluster, plural: localclusters, categories: [cluster-api]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          description: A loopback endpoint in front of the API servers of a cluster on this host.
          required: [spec]
          properties:
            spec:
              type: object
              required: [members]
              properties:
                members:
                  type: array
                  description: The names of the LocalMachines that form the control plane.
                  minItems: 1
                  maxItems: 3
                  items: {type: string, maxLength: 253}
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: a local control plane cannot be resized; destroy the cluster and provision it again
                serviceNetwork:
                  type: string
                  description: The ranges that Services take their addresses from, joined by commas.
                  default: 172.30.0.0/16
                  maxLength: 128
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: the service network cannot change; destroy the cluster and provision it again
                machineNetwork: {type: string, description: The range of the nodes' addresses. By default a free one.}
                clusterDNS: {type: boolean, description: Whether CoreDNS runs and the nodes use it. By default they do.}
                controlPlaneEndpoint:
                  type: object
                  description: Set by the provider.
                  properties: {host: {type: string}, port: {type: integer}}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: localmachines.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/v1beta2: v1alpha1}
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: LocalMachine, plural: localmachines, categories: [cluster-api]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          description: etcd, an API server, a controller manager and a scheduler, as processes on this host.
          properties:
            spec:
              type: object
              properties:
                providerID: {type: string, description: Set by the provider.}
                node:
                  type: object
                  description: Makes it a worker node instead.
                  properties:
                    images: {type: array, items: {type: string}, description: Image archives on this host to load.}
                    revision: {type: string, description: Changes when an archive does.}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
