# The infrastructure provider of platform ssh.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sshclusters.infrastructure.cluster.x-k8s.io
  # The second has `move` take these objects along.
  labels: {cluster.x-k8s.io/v1beta2: v1alpha1, clusterctl.cluster.x-k8s.io: ""}
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: SSHCluster, plural: sshclusters, categories: [cluster-api]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          description: The endpoint of a cluster whose hosts are reached over SSH.
          properties:
            spec:
              type: object
              x-kubernetes-validations:
                - rule: has(self.virtualIP) == has(oldSelf.virtualIP)
                  message: a running cluster cannot gain or lose its virtualIP
              properties:
                controlPlaneEndpoint:
                  type: object
                  properties: {host: {type: string, maxLength: 253}, port: {type: integer}}
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: the endpoint is in every certificate and kubeconfig, and cannot change
                virtualIP: {type: string, description: The address that the control plane hosts pass between them.}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sshmachines.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/v1beta2: v1alpha1, clusterctl.cluster.x-k8s.io: ""}
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: SSHMachine, plural: sshmachines, categories: [cluster-api]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns: [{name: Host, type: string, jsonPath: .spec.host.address}]
      schema:
        openAPIV3Schema:
          type: object
          description: A Machine's use of one host. The provider sets all of its spec.
          properties:
            spec:
              type: object
              properties:
                providerID: {type: string, description: Set once the host has been bootstrapped.}
                claim: {type: string, description: "What the host's own mark says, if it is this machine's."}
                host:
                  type: object
                  required: [address, pool]
                  properties:
                    address: {type: string}
                    pool: {type: string}
                    user: {type: string}
                    port: {type: integer}
                    identityFile: {type: string, description: A path where ctl runs. The key itself is never stored.}
                    hostKey: {type: string}
                    privateAddress: {type: string}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sshmachinetemplates.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/v1beta2: v1alpha1, clusterctl.cluster.x-k8s.io: ""}
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: SSHMachineTemplate, plural: sshmachinetemplates, categories: [cluster-api]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: It has no settings, since a Machine takes any free host of its pool.
          properties:
            spec:
              type: object
              properties:
                template:
                  type: object
                  properties:
                    metadata: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    spec: {type: object}
