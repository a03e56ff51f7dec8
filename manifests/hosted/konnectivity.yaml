# The server asks the API server whose an agent's token is.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "system:konnectivity-server"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:auth-delegator"}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: "system:konnectivity-server"}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: konnectivity-agent, namespace: kube-system}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: konnectivity-agent, namespace: kube-system, labels: {k8s-app: konnectivity-agent}}
spec:
  selector: {matchLabels: {k8s-app: konnectivity-agent}}
  template:
    metadata: {labels: {k8s-app: konnectivity-agent}}
    spec:
      serviceAccountName: konnectivity-agent
      priorityClassName: system-node-critical
      # So that the logs of a network plugin that does not start can be read.
      hostNetwork: true
      nodeSelector: {kubernetes.io/os: linux}
      tolerations: [{operator: Exists}]
      securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: konnectivity-agent
          image: "${IMAGE}"
          args:
            - "--proxy-server-host=${HOST}"
            - "--proxy-server-port=${PORT}"
            - --ca-cert=/var/run/secrets/kubernetes.io/serviceaccount/ca.crt
            - --service-account-token-path=/var/run/secrets/konnectivity/token
            - --health-server-host=127.0.0.1
            - --health-server-port=8134
            - --admin-server-port=8133
            # During a rollout there are more servers than they say.
            - --sync-forever=true
            - --sync-interval-cap=3s
            # A NAT forgets a connection that is idle for a few minutes.
            - --keepalive-time=40s
          livenessProbe: {httpGet: {host: 127.0.0.1, port: 8134, path: /healthz}, initialDelaySeconds: 15, timeoutSeconds: 15}
          resources: {requests: {cpu: 10m, memory: 32Mi}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: token, mountPath: /var/run/secrets/konnectivity, readOnly: true}]
      volumes:
        - name: token
          projected: {sources: [{serviceAccountToken: {path: token, audience: "system:konnectivity-server"}}]}
