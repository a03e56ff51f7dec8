apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ctlcontrolplanes.controlplane.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/v1beta1: v1alpha1, cluster.x-k8s.io/v1beta2: v1alpha1}
spec:
  group: controlplane.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: CtlControlPlane, plural: ctlcontrolplanes, categories: [cluster-api]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Version, type: string, jsonPath: .status.version}
        - {name: Host, type: string, jsonPath: .spec.controlPlaneEndpoint.host}
        - {name: Port, type: integer, jsonPath: .spec.controlPlaneEndpoint.port}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          description: >-
            A control plane that runs as pods beside this object. No operator watches it: `ctl provision` writes it and
            reconciles it, and `ctl destroy` removes its finalizer.
          required: [spec]
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required: [formatVersion, version, replicas]
              properties:
                formatVersion: {type: integer}
                version: {type: string}
                replicas: {type: integer, minimum: 0}
                controlPlaneEndpoint:
                  type: object
                  properties: {host: {type: string}, port: {type: integer}}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
