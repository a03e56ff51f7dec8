# Every key of an install-config, declared once. The reader takes its allowed keys and its hints from here, the wizard
# the order of its sections, and `ctl generate schema` prints this with the fields of platforms/*.yaml added.
#
# A file may be a base or extend one, so only an item of a list that is replaced whole has `required` keys.
#
# To add a key: declare it here, read its value in src/config/install/, and run scripts/completions.
$schema: http://json-schema.org/draft-07/schema#
title: ctl install-config
type: object
additionalProperties: false
definitions:
  value:
    description: A value, or where to take it from
    anyOf:
      - {type: [string, number, boolean, array, "null"]}
      - {type: object, required: [fromEnv], additionalProperties: false, properties: {fromEnv: {type: string}}}
      - {type: object, required: [fromFile], additionalProperties: false, properties: {fromFile: {type: string}}}
      - type: object
        required: [fromSops]
        additionalProperties: false
        properties:
          fromSops: {type: object, additionalProperties: false, properties: {file: {type: string}, key: {type: [string, integer]}}}
  size: {type: [integer, string, "null"], minimum: 0, maximum: 100000, pattern: "^[0-9]+$"}
  version: {type: [string, "null"], pattern: "^v?[0-9]+\\.[0-9]+\\.[0-9]+"}
  duration: {type: [string, "null"], description: "As in 90s, 15m or 1h30m"}
  command: {type: [array, "null"], minItems: 1, description: A program and its arguments. No shell runs it}
  openShiftOnly: # The reader accepts a key that refers to this, and names it in a notice.
    description: Only OpenShift uses this. It is ignored, with a notice
  range: {type: string, description: As in 10.128.0.0/14}
  amount: {type: [integer, string, "null"], description: "A number of machines, or a percentage such as 25%"}
properties:
  extends:
    description: The files that this one goes over, in order. Maps merge, lists of named items merge by name, and null removes
    type: [array, string]
    items: {type: string}
  apiVersion: {const: v1}
  kind: {type: string}
  metadata:
    type: object
    additionalProperties: false
    properties:
      name: {type: string, maxLength: 54, pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"}
      namespace: {type: [string, "null"], maxLength: 63, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$", default: default}
      labels:
        description: For --selector and --waves. The Cluster gets them too
        type: [object, "null"]
        additionalProperties: {type: [string, number, boolean, "null"]}
      creationTimestamp: {}
  baseDomain: {type: [string, "null"], description: The API server's certificate also names api.NAME.BASEDOMAIN}
  kubernetesVersion: {$ref: "#/definitions/version"}
  upgradeVia:
    description: The releases that an upgrade over several minor versions goes through, in place of the newest of each
    type: [array, "null"]
    items: {$ref: "#/definitions/version"}
  controlPlane:
    type: [object, "null"]
    additionalProperties: false
    properties:
      name: {type: [string, "null"]}
      replicas: {$ref: "#/definitions/size"}
      platform: {type: [object, "null"]}
      zones: &zones {type: [array, "null"], description: The failure domains to spread the machines over}
      labels: &labels {type: [object, "null"], description: For the nodes}
      taints: &taints
        type: [array, "null"]
        items:
          type: object
          required: [key, effect]
          additionalProperties: false
          properties: {key: {type: string}, value: {}, effect: {enum: [NoSchedule, PreferNoSchedule, NoExecute]}}
      schedulable: {type: [boolean, "null"], description: Whether its nodes run workloads too}
      rollout:
        type: [object, "null"]
        additionalProperties: false
        properties: {maxSurge: {enum: [0, 1]}}
      oidc:
        description: Lets users log in through an OpenID Connect provider
        type: [object, "null"]
        additionalProperties: false
        properties:
          issuerURL: {type: string}
          clientID: {type: [string, number]}
          usernameClaim: {type: [string, "null"]}
          usernamePrefix: {type: [string, "null"]}
          groupsClaim: {type: [string, "null"]}
          groupsPrefix: {type: [string, "null"]}
          ca: {$ref: "#/definitions/value"}
      encryption: {enum: [true, false, decryptOnly, null], description: "Encrypts Secrets in etcd, with a generated key"}
      auditPolicy: {type: [object, string, "null"], description: "An audit policy, or {fromFile: PATH}"}
      extraArgs:
        description: Flags under apiServer, controllerManager, scheduler, etcd or kubelet
        type: [object, "null"]
      hosted:
        description: Runs the control plane as pods of the management cluster
        type: [object, "null"]
        additionalProperties: false
        properties:
          service:
            type: [object, "null"]
            additionalProperties: false
            properties:
              type: {examples: [ClusterIP, NodePort, LoadBalancer], default: LoadBalancer}
              address: {type: [string, "null"], description: The IP address or host name that users and nodes are told}
              port: &port {type: [integer, string, "null"], minimum: 1, maximum: 65535}
              annotations: &pairs {type: [object, "null"], additionalProperties: {type: [string, number, boolean, "null"]}}
              certSANs: &texts {type: [array, "null"], items: {type: string}}
              ingress:
                type: [object, "null"]
                additionalProperties: false
                properties:
                  hostname: {type: string}
                  port: *port
                  className: &text {type: [string, "null"]}
                  annotations: *pairs
                  konnectivityHostname: *text
          datastore:
            type: [object, "null"]
            additionalProperties: false
            properties:
              name: {type: [string, "null"], default: default, description: Changing it migrates the cluster's data}
              replicas: {type: [integer, string, "null"], examples: [1, 3, 5]}
              image: *text
              hostPath: *text
              storageClass: *text
              size: *text
              endpoints: *texts
              secret: *text
          addons:
            type: [object, "null"]
            additionalProperties: false
            properties:
              coreDNS: &switch {type: [boolean, "null"], default: true}
              kubeProxy: *switch
              konnectivity: {type: [boolean, "null"], default: false}
          apiServer: &component
            type: [object, "null"]
            additionalProperties: false
            properties:
              extraArgs: *pairs
              resources: {type: [object, "null"]}
              extraVolumeMounts: &mappings {type: [array, "null"], items: {type: object}}
          controllerManager: *component
          scheduler: *component
          kubelet: {type: [object, "null"], description: A merge patch on the KubeletConfiguration of nodes that join}
          extraVolumes: *mappings
          nodeSelector: *pairs
          tolerations: *mappings
          affinity: {type: [object, "null"]}
          topologySpreadConstraints: *mappings
          podMetadata: {type: [object, "null"], additionalProperties: false, properties: {labels: *pairs, annotations: *pairs}}
      hyperthreading: &openShiftOnly {$ref: "#/definitions/openShiftOnly"}
      architecture: *openShiftOnly
  compute:
    description: The worker pools. By default one of three machines
    type: [array, "null"]
    items:
      type: object
      additionalProperties: false
      properties:
        name: {type: [string, "null"], default: worker}
        replicas: {$ref: "#/definitions/size"}
        platform: {type: [object, "null"]}
        zones: *zones
        labels: *labels
        taints: *taints
        version: {$ref: "#/definitions/version"}
        rollout:
          type: [object, "null"]
          additionalProperties: false
          properties: {maxSurge: {$ref: "#/definitions/amount"}, maxUnavailable: {$ref: "#/definitions/amount"}}
        hosted: {description: Only controlPlane can be hosted}
        autoscaling:
          description: Leaves the pool's size to the cluster autoscaler
          type: [object, "null"]
          additionalProperties: false
          properties: {min: {$ref: "#/definitions/size"}, max: {$ref: "#/definitions/size"}}
        hyperthreading: *openShiftOnly
        architecture: *openShiftOnly
  healthCheck:
    description: Has Cluster API replace machines whose nodes fail
    type: [object, boolean, "null"]
    additionalProperties: false
    properties:
      unhealthyAfter: {$ref: "#/definitions/duration"}
      nodeStartupTimeout: {$ref: "#/definitions/duration"}
      maxUnhealthy: {$ref: "#/definitions/amount"}
  networking:
    type: [object, "null"]
    additionalProperties: false
    properties:
      clusterNetwork:
        type: [array, "null"]
        items:
          type: object
          required: [cidr]
          additionalProperties: false
          properties: {cidr: {$ref: "#/definitions/range"}, hostPrefix: *openShiftOnly}
      clusterNetworks:
        type: [array, "null"]
        items:
          type: object
          required: [cidr]
          additionalProperties: false
          properties: {cidr: {$ref: "#/definitions/range"}, hostSubnetLength: *openShiftOnly}
      machineNetwork:
        type: [array, "null"]
        items:
          type: object
          required: [cidr]
          additionalProperties: false
          properties: {cidr: {$ref: "#/definitions/range"}}
      serviceNetwork: {type: [array, "null"], items: {$ref: "#/definitions/range"}}
      serviceCIDR: {$ref: "#/definitions/range"}
      machineCIDR: {$ref: "#/definitions/range"}
      networkType: *openShiftOnly
      ovnKubernetesConfig: *openShiftOnly
      clusterNetworkMTU: *openShiftOnly
      type: *openShiftOnly
  platform:
    description: local, ssh, or the name of an infrastructure provider
    type: object
    properties:
      local:
        type: [object, "null"]
        additionalProperties: false
        properties:
          images: &images {type: [array, "null"], items: {type: string}, description: Image archives to load into each node}
          clusterDNS: {type: [boolean, "null"], default: true, description: Whether CoreDNS runs and the nodes use it}
      ssh:
        type: object
        additionalProperties: false
        properties:
          endpoint: {type: [string, "null"], description: "Your load balancer, as HOST:PORT"}
          virtualIP: {type: [string, "null"], description: A free address that the control plane hosts pass between them}
          user: &user {type: [string, "null"], description: "root, or a user who has sudo"}
          sudoPassword: &sudoPassword {$ref: "#/definitions/value"}
          port: &port {type: [integer, "null"]}
          identityFile: &identityFile {type: [string, "null"], description: The path of a private key}
          images: *images
          hosts:
            type: array
            items:
              type: object
              required: [address, pool]
              additionalProperties: false
              properties:
                address: {type: string, description: "A name or an IP address, as you would give it to ssh"}
                pool: {type: string, description: "control-plane, or the name of a pool of compute"}
                user: *user
                sudoPassword: *sudoPassword
                labels: *labels
                taints: *taints
                port: *port
                identityFile: *identityFile
                hostKey: {type: [string, "null"], description: "The host's public key, as ssh-keyscan prints it"}
                privateAddress: {type: [string, "null"], description: "Where the other hosts reach it, if not where SSH does"}
  management:
    description: The management plane that this cluster must be on. With self, it is moved into itself once it is up
    enum: [cluster, embedded, self, null]
  state:
    description: The object store that keeps the asset directory, as in s3://bucket/demo
    type: [string, object, "null"]
    additionalProperties: false
    properties:
      url: {type: string}
      recipients: {type: [array, "null"], description: The age public keys to encrypt it to}
      unencrypted: {type: [boolean, "null"]}
  backup:
    description: Where the cluster's backups go. One is made before each change that replaces or removes machines
    type: [object, "null"]
    additionalProperties: false
    properties:
      to: {type: string, description: "A folder, or a prefix such as s3://bucket/backups"}
      keep: {type: [integer, "null"], minimum: 1, description: How many of the newest stay}
      maxAge: {type: [string, "null"], description: "The age at which status complains, as in 26h or 7d"}
      recipients: {type: [array, "null"], description: The age public keys to encrypt them to}
      unencrypted: {type: [boolean, "null"]}
  deletionProtection: {type: [boolean, "null"], description: Stops destroy until a provision without it has run}
  template:
    description: Which of the provider's templates gives the objects
    type: [object, "null"]
    additionalProperties: false
    properties:
      flavor: {type: [string, "null"]}
      version: {$ref: "#/definitions/version"}
      from: {type: [string, "null"], description: A path or URL}
  bundle: {type: [string, "null"], description: "A bundle's file or archive, which then gives the templates and providers"}
  providers:
    description: Further providers or chosen versions for the embedded plane, as LABEL or LABEL:VERSION, and changes to their Deployments
    type: [array, "null"]
    items:
      type: [string, object]
      required: [name]
      additionalProperties: false
      properties:
        name: {type: string, examples: [infrastructure-aws]}
        version: {type: [string, "null"]}
        args: {type: [array, "null"], items: {$ref: "#/definitions/value"}}
        env: {type: [object, "null"], additionalProperties: {$ref: "#/definitions/value"}}
        patches: {type: [array, "null"], items: {type: [object, array]}, description: "Parts of the Deployment, or JSON patches"}
  manifests: {type: [array, "null"], items: {type: string}, description: Files and folders with objects of your own}
  variables: {type: [object, "null"], additionalProperties: {$ref: "#/definitions/value"}}
  patches:
    type: [array, "null"]
    items:
      type: object
      additionalProperties: false
      properties:
        name: {type: string, description: "If every patch has one, the list merges with that of a base"}
        target: {type: object, additionalProperties: false, properties: {kind: {type: string}, name: {type: string}}}
        patch: {type: [object, array], description: "A JSON merge patch, or as a list a JSON patch"}
  bootstrapData: {type: [object, "null"], additionalProperties: {$ref: "#/definitions/value"}}
  sshKey: {$ref: "#/definitions/value"}
  additionalTrustBundle: {$ref: "#/definitions/value"}
  proxy:
    type: [object, "null"]
    additionalProperties: false
    properties:
      httpProxy: {$ref: "#/definitions/value"}
      httpsProxy: {$ref: "#/definitions/value"}
      noProxy: {type: [string, "null"], description: "Names, addresses and networks, between commas"}
  registries:
    description: The mirrors, logins and CAs with which the machines pull images
    type: [array, "null"]
    items:
      type: object
      required: [name]
      additionalProperties: false
      properties:
        name: {type: string, description: "The registry's host, as in docker.io"}
        mirrors: {type: [array, "null"], items: {type: string}, description: The URLs to try first}
        username: {$ref: "#/definitions/value"}
        password: {$ref: "#/definitions/value"}
        ca: {$ref: "#/definitions/value"}
  addons:
    description: Manifests and Helm charts to keep in line with this file
    type: [array, "null"]
    items:
      type: object
      anyOf: [{required: [name]}, {required: [preset]}]
      additionalProperties: false
      properties:
        name: {type: string, maxLength: 53}
        preset: {type: [string, "null"], examples: [cilium, calico, cloud-controller, storage, load-balancer, autoscaler]}
        addresses: {type: [array, "null"], items: {type: string}, description: The addresses that preset load-balancer gives to Services}
        target: {enum: [cluster, management, null], default: cluster}
        namespace: *text
        manifests:
          type: [array, "null"]
          items:
            type: [string, object]
            required: [url, sha256]
            additionalProperties: false
            properties: {url: {type: string}, sha256: {type: string}}
        chart: {type: [string, "null"], description: "A folder, an archive, an oci:// reference, or a name in the repository"}
        repository: *text
        version: {type: [string, number, "null"]}
        values: {type: [object, "null"]}
        valuesFiles: *texts
        secrets:
          type: [array, "null"]
          items:
            type: object
            required: [name]
            additionalProperties: false
            properties: {name: *text, type: {examples: [ca, certificate, kubeconfig]}, ca: *text, user: *text, group: *text, hosts: *texts}
        images: {type: [string, "null"], description: The file of its image vector}
        architecture: {description: Which architecture's entries to take from the image vector}
        dependsOn: *texts
        wait: *switch
        keep: *switch
  hooks:
    type: [object, "null"]
    additionalProperties: false
    properties:
      preProvision: &command {$ref: "#/definitions/command"}
      infraReady: *command
      bootstrapData: *command
      postProvision: *command
      preDestroy: *command
      postDestroy: *command
  timeouts:
    type: [object, "null"]
    additionalProperties: false
    properties:
      infrastructure: &duration {$ref: "#/definitions/duration"}
      addons: *duration
      machines: *duration
      api: *duration
      nodes: *duration
      hooks: *duration
      destroy: *duration
  pullSecret: *openShiftOnly
  capabilities: *openShiftOnly
  featureSet: *openShiftOnly
  featureGates: *openShiftOnly
  cpuPartitioningMode: *openShiftOnly
  bootstrapInPlace: *openShiftOnly
  osImageStream: *openShiftOnly
  publish: {description: "With Internal, the API gets no public address, where the provider can do without one"}
  credentialsMode: *openShiftOnly
  fips: *openShiftOnly
  imageDigestSources: *openShiftOnly
  imageContentSources: *openShiftOnly
  additionalTrustBundlePolicy: *openShiftOnly
