apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ctlcontrolplanetemplates.controlplane.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/v1beta1: v1alpha1, cluster.x-k8s.io/v1beta2: v1alpha1}
spec:
  group: controlplane.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: CtlControlPlaneTemplate, plural: ctlcontrolplanetemplates, categories: [cluster-api]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Lets a ClusterClass name a hosted control plane, whose settings come from each cluster's install-config.
          properties:
            spec:
              type: object
              properties:
                template: {type: object, properties: {spec: {type: object}}}
