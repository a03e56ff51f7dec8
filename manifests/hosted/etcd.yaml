# The shared datastore. Its volume is added by the code.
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
          command:
            - etcd
            - --name=ctl-etcd
            - --data-dir=/data/etcd
            - --listen-client-urls=https://0.0.0.0:2379
            - --advertise-client-urls=https://127.0.0.1:2379
            - --listen-peer-urls=http://127.0.0.1:2380
            - --initial-advertise-peer-urls=http://127.0.0.1:2380
            - --initial-cluster=ctl-etcd=http://127.0.0.1:2380
            - --listen-metrics-urls=http://0.0.0.0:2381
            - --cert-file=/pki/tls.crt
            - --key-file=/pki/tls.key
            - --trusted-ca-file=/pki/ca.crt
            - --client-cert-auth=true
            # The gateway would speak to etcd with the server's own certificate.
            - --enable-grpc-gateway=false
            # A compaction concerns every tenant, so no API server makes one.
            - --auto-compaction-mode=periodic
            - --auto-compaction-retention=5m
            - --quota-backend-bytes=4294967296
          ports: [{name: client, containerPort: 2379}, {name: metrics, containerPort: 2381}]
          # A full etcd must stay reachable, so that a tenant can be removed.
          readinessProbe: {httpGet: {path: "/health?exclude=NOSPACE", port: metrics}, periodSeconds: 1, timeoutSeconds: 10, failureThreshold: 10}
          livenessProbe: {tcpSocket: {port: metrics}, initialDelaySeconds: 60, failureThreshold: 8}
          resources: {requests: {cpu: 100m, memory: 128Mi}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: data, mountPath: /data}, {name: pki, mountPath: /pki, readOnly: true}]
      volumes: [{name: pki, secret: {secretName: ctl-etcd-server}}]
