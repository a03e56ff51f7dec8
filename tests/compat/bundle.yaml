formatVersion: 1
name: providers
version: 1.0.0
preview: true
endOfLife: 2099-06-30
imageRegistry: registry.example.test/capi
providers:
  - name: cluster-api
    type: CoreProvider
    version: v2.0.0
    source: https://releases.example.test/cluster-api/v2.0.0/core-components.yaml
    files:
      core-components.yaml: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
    images: [images.test/cluster-api:v2.0.0]
certManager:
  version: v1.0.0
  source: https://releases.example.test/cert-manager/v1.0.0/cert-manager.yaml
  files:
    cert-manager.yaml: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
  images: [images.test/cert-manager:v1.0.0]
