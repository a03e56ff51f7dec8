# The Bare Metal Operator and the provider ipam-metal3 bring the real ones.
watches: [baremetalhosts.metal3.io/v1alpha1/BareMetalHost]
controlPlane:
  type: {variables: [METAL3_CONTROL_PLANE_MACHINE_TYPE, METAL3_TYPE], yaml: true}
compute:
  type: {variables: [METAL3_NODE_MACHINE_TYPE, METAL3_WORKER_MACHINE_TYPE, METAL3_TYPE], yaml: true}
