formatVersion: 3
name: site
version: 1.0.0
providers:
  - name: cluster-api
    type: CoreProvider
    version: v2.0.0
    source: https://releases.example.test/cluster-api/v2.0.0/core-components.yaml
    files:
      core-components.yaml: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
    images: [images.test/cluster-api:v2.0.0]
addons:
  - name: network
    manifests:
      - url: https://releases.example.test/network.yaml
        sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
    images: []
architectures: [amd64]
controlPlanes:
  - {name: kubeadm, version: v1.34.3, images: [images.test/kube-apiserver:v1.34.3]}
programs:
  - name: runc
    version: v1.4.3
    architecture: amd64
    files: {runc: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855}
digests:
  images.test/cluster-api:v2.0.0:
    digest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
    architectures:
      amd64: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
  images.test/kube-apiserver:v1.34.3:
    digest: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
    architectures:
      amd64: sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
