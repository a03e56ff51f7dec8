# One member of a shared datastore. Its image, labels, flags and volume come from the code.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: "${NAME}", namespace: ctl-system}
spec:
  serviceName: "${DATASTORE}"
  replicas: 1
  template:
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector: {matchLabels: {ctl.cluster.x-k8s.io/datastore: "${DATASTORE}"}}
            - weight: 50
              podAffinityTerm:
                topologyKey: topology.kubernetes.io/zone
                labelSelector: {matchLabels: {ctl.cluster.x-k8s.io/datastore: "${DATASTORE}"}}
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        {runAsNonRoot: true, runAsUser: 65532, fsGroup: 65532, fsGroupChangePolicy: OnRootMismatch, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: etcd
          ports: [{name: client, containerPort: 2379}, {name: metrics, containerPort: 2381}]
          # A full etcd must stay reachable, so that a tenant can be removed.
          readinessProbe: {httpGet: {path: "/health?exclude=NOSPACE", port: metrics}, periodSeconds: 1, timeoutSeconds: 10, failureThreshold: 10}
          livenessProbe: {tcpSocket: {port: metrics}, initialDelaySeconds: 60, failureThreshold: 8}
          resources: {requests: {cpu: 100m, memory: 128Mi}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: data, mountPath: /data}, {name: pki, mountPath: /pki, readOnly: true}]
      volumes: [{name: pki, secret: {secretName: "${DATASTORE}-server"}}]
