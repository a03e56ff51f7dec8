defaultFlavor: development
cluster:
  serviceDomain: {variables: [SERVICE_DOMAIN]}
  podSecurityStandard: {variables: [POD_SECURITY_STANDARD_ENABLED], yaml: true}
machine:
  image:
    set:
      DevMachine: {/spec/backend/docker/customImage: $}
      DockerMachine: {/spec/customImage: $}
      DockerMachinePool: {/spec/template/customImage: $}
  # How long each part of a simulated machine takes to start.
  startupDuration:
    set:
      DevMachine:
        /spec/backend/inMemory/vm/provisioning/startupDuration: $
        /spec/backend/inMemory/node/provisioning/startupDuration: $
        /spec/backend/inMemory/etcd/provisioning/startupDuration: $
        /spec/backend/inMemory/apiServer/provisioning/startupDuration: $
# The in-memory backend's debug server, which no flag moves.
fixedPorts: [19000]
