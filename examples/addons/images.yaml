images:
  - {name: controller, repository: registry.example.test/cloud-controller, tag: v1.33.2, targetVersion: "< 1.34"}
  - {name: controller, repository: registry.example.test/cloud-controller, tag: v1.34.0, targetVersion: ">= 1.34"}
