# The provider inventory. clusterctl reads and writes the same objects, so the names and fields are fixed.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: providers.clusterctl.cluster.x-k8s.io
  labels:
    clusterctl.cluster.x-k8s.io/core: inventory
spec:
  group: clusterctl.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: Provider, listKind: ProviderList, plural: providers, singular: provider, categories: [cluster-api]}
  versions:
    - name: v1alpha3
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Type, type: string, jsonPath: .type}
        - {name: Provider, type: string, jsonPath: .providerName}
        - {name: Version, type: string, jsonPath: .version}
      schema:
        openAPIV3Schema:
          type: object
          description: One installed Cluster API provider.
          properties:
            providerName: {type: string, description: "The provider's name, such as kubeadm."}
            type: {type: string, description: "The provider's type, such as BootstrapProvider."}
            version: {type: string, description: The installed release.}
            watchedNamespace: {type: string, description: Unused. Old installs may have set it.}
