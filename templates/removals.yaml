# What each minor version of Kubernetes has removed, for the checks before a change. An API without a kind is removed whole.
# The facts are from Kubernetes' deprecation guide and from the lists that Gardener and Talos keep.
- version: v1.22.0
  apis: [admissionregistration.k8s.io/v1beta1 MutatingWebhookConfiguration,
    admissionregistration.k8s.io/v1beta1 ValidatingWebhookConfiguration, apiextensions.k8s.io/v1beta1,
    apiregistration.k8s.io/v1beta1, extensions/v1beta1, networking.k8s.io/v1beta1 Ingress,
    networking.k8s.io/v1beta1 IngressClass, rbac.authorization.k8s.io/v1beta1,
    scheduling.k8s.io/v1beta1 PriorityClass]
- version: v1.25.0
  apis: [autoscaling/v2beta1, batch/v1beta1, discovery.k8s.io/v1beta1, node.k8s.io/v1beta1, policy/v1beta1]
- version: v1.26.0
  apis: [autoscaling/v2beta2, flowcontrol.apiserver.k8s.io/v1beta1]
- version: v1.27.0
  apis: [storage.k8s.io/v1beta1 CSIStorageCapacity]
- version: v1.29.0
  apis: [flowcontrol.apiserver.k8s.io/v1beta2]
- version: v1.31.0
  flags:
    controllerManager: [horizontal-pod-autoscaler-downscale-delay, horizontal-pod-autoscaler-upscale-delay,
      volume-host-allow-local-loopback, volume-host-cidr-denylist]
    kubelet: [iptables-drop-bit, iptables-masquerade-bit, keep-terminated-pod-volumes]
  featureGates: [APIPriorityAndFairness, CSIMigrationRBD, CSINodeExpandSecret, ConsistentHTTPGetHandlers,
    CustomResourceValidationExpressions, DefaultHostNetworkHostPortsInPodTemplates, InTreePluginAWSUnregister,
    InTreePluginAzureDiskUnregister, InTreePluginAzureFileUnregister, InTreePluginGCEUnregister,
    InTreePluginOpenStackUnregister, InTreePluginRBDUnregister, InTreePluginvSphereUnregister, JobReadyPods,
    ReadWriteOncePod, ServiceNodePortStaticSubrange, SkipReadOnlyValidationGCE]
- version: v1.32.0
  apis: [flowcontrol.apiserver.k8s.io/v1beta3]
  featureGates: [CloudDualStackNodeIPs, DRAControlPlaneController, HPAContainerMetrics, KMSv2, KMSv2KDF,
    LegacyServiceAccountTokenCleanUp, MinDomainsInPodTopologySpread, NewVolumeManagerReconstruction,
    NodeOutOfServiceVolumeDetach, PodHostIPs, ServerSideApply, ServerSideFieldValidation,
    StableLoadBalancerNodeSet, ValidatingAdmissionPolicy, ZeroLimitedNominalConcurrencyShares]
- version: v1.33.0
  flags:
    apiServer: [cloud-config, cloud-provider]
  featureGates: [APIListChunking, AdmissionWebhookMatchConditions, AggregatedDiscoveryEndpoint, AppArmor, AppArmorFields,
    CPUManager, DisableCloudProviders, DisableKubeletCloudCredentialProviders, EfficientWatchResumption,
    JobPodFailurePolicy, KubeProxyDrainingTerminatingNodes, PDBUnhealthyPodEvictionPolicy,
    PersistentVolumeLastPhaseTransitionTime, RemainingItemCount, VolumeCapacityPriority, WatchBookmark]
- version: v1.34.0
  apis: [admissionregistration.k8s.io/v1beta1 ValidatingAdmissionPolicy,
    admissionregistration.k8s.io/v1beta1 ValidatingAdmissionPolicyBinding]
  flags:
    kubelet: [cloud-config]
  featureGates: [DevicePluginCDIDevices, ElasticIndexedJob, LegacySidecarContainers, PodDisruptionConditions,
    StatefulSetStartOrdinal]
- version: v1.35.0
  flags:
    kubelet: [pod-infra-container-image]
  featureGates: [AllowServiceLBStatusOnNonLB, ComponentSLIs, CronJobsScheduledAnnotation, LoadBalancerIPMode, PodIndexLabel,
    ProbeHostPodSecurityStandards, SizeMemoryBackedVolumes, StatefulSetAutoDeletePVC,
    StrictCostEnforcementForVAP, StrictCostEnforcementForWebhooks, UserNamespacesPodSecurityStandards]
- version: v1.36.0
  featureGates: [CSIMigrationPortworx, HonorPVReclaimPolicy, InPlacePodVerticalScalingAllocatedStatus,
    InTreePluginPortworxUnregister, MemoryManager, ServiceTrafficDistribution,
    StructuredAuthorizationConfiguration, TopologyAwareHints, WatchFromStorageWithoutResourceVersion]
