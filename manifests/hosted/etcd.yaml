# The shared datastore. Its flags and its volume come from the code.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: ctl-etcd, namespace: ctl-system}
spec:
  serviceName: ctl-etcd
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: ctl-etcd}
  template:
    metadata:
      labels: {app.kubernetes.io/name: ctl-etcd}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        {runAsNonRoot: true, runAsUser: 65532, fsGroup: 65532, fsGroupChangePolicy: OnRootMismatch, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: etcd
          image: "${IMAGE}"
          command: ${COMMAND}
          ports: [{name: client, containerPort: 2379}, {name: metrics, containerPort: 2381}]
          # A full etcd must stay reachable, so that a tenant can be removed.
          readinessProbe: {httpGet: {path: "/health?exclude=NOSPACE", port: metrics}, periodSeconds: 1, timeoutSeconds: 10, failureThreshold: 10}
          livenessProbe: {tcpSocket: {port: metrics}, initialDelaySeconds: 60, failureThreshold: 8}
          resources: {requests: {cpu: 100m, memory: 128Mi}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: data, mountPath: /data}, {name: pki, mountPath: /pki, readOnly: true}]
      volumes: [{name: pki, secret: {secretName: ctl-etcd-server}}]
