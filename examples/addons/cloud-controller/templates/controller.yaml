{{- $name := printf "%s-cloud" .Values.cluster }}
apiVersion: v1
kind: Secret
metadata: {name: "{{ $name }}"}
stringData:
  CLOUD_TOKEN: {{ .Values.token | quote }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: "{{ $name }}"}
spec:
  replicas: 1
  selector:
    matchLabels: {app: "{{ $name }}"}
  template:
    metadata:
      labels: {app: "{{ $name }}"}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: controller
          image: {{ .Values.images.controller }}
          args: [--kubeconfig=/cluster/value, "--cluster-name={{ .Values.cluster }}"]
          envFrom: [{secretRef: {name: "{{ $name }}"}}]
          volumeMounts: [{name: cluster, mountPath: /cluster, readOnly: true}]
      volumes: [{name: cluster, secret: {secretName: "{{ $name }}-kubeconfig"}}]
