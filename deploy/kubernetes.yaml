# Two replicas on one Redis. Make the Secrets toolgate-tokens and toolgate-redis first, as
# docs/operations.md shows, and point `image` at where you pushed the build of deploy/Dockerfile.

apiVersion: v1
kind: ConfigMap
metadata:
  name: toolgate
data:
  # Add every name by which clients reach the service to allowedHosts.
  config.json: |
    {
      "serve": { "allowedHosts": ["toolgate", "toolgate.default.svc.cluster.local"] },
      "redis": { "url": "redis://toolgate-redis:6379", "secret": "redis", "resultsMegabytes": 128 },
      "secrets": { "redis": { "env": "REDIS_PASSWORD" } },
      "cache": { "diskMegabytes": 128 },
      "network": { "allow": [] },
      "profiles": { "metrics": {} }
    }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: toolgate
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: toolgate }
  template:
    metadata:
      labels: { app.kubernetes.io/name: toolgate }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # 5 s of preStop, 25 s for running calls, and the last replies and spans.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: toolgate }
      initContainers:
        # A link follows changes to the ConfigMap. A subPath mount would not.
        - name: link-settings
          image: toolgate:0.1.0
          command: [ln, -sf, /etc/toolgate/config.json, /var/lib/toolgate/config.json]
          resources:
            requests: { cpu: 10m, memory: 16Mi }
            limits: { memory: 64Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: home, mountPath: /var/lib/toolgate }
      containers:
        - name: toolgate
          image: toolgate:0.1.0
          args: [serve, --host, 0.0.0.0, --port, "7345", --wait-for-settings]
          ports:
            - { name: http, containerPort: 7345 }
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: { name: toolgate-redis, key: password }
            - name: NODE_OPTIONS
              value: --max-old-space-size=640
          # For the values of secrets, and for OpenTelemetry's variables.
          envFrom:
            - secretRef: { name: toolgate-env, optional: true }
          # A restart mends neither broken settings nor a lost Redis, so only readiness asks /health.
          startupProbe:
            httpGet: { path: /health/live, port: http }
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /health/live, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /health, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
            failureThreshold: 2
          lifecycle:
            # Requests keep coming until every node has heard that the pod is leaving.
            preStop:
              exec: { command: [sleep, "5"] }
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: home, mountPath: /var/lib/toolgate }
            - { name: tokens, mountPath: /var/lib/toolgate/tokens/v1, readOnly: true }
            - { name: settings, mountPath: /etc/toolgate, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        # Long results alone pass 1Gi before the oldest go, and a pod past this limit is evicted.
        - name: home
          emptyDir: { sizeLimit: 2Gi }
        - name: tokens
          secret: { secretName: toolgate-tokens }
        - name: settings
          configMap: { name: toolgate }
        - name: tmp
          emptyDir: { sizeLimit: 1Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: toolgate
spec:
  selector: { app.kubernetes.io/name: toolgate }
  # Sessions, tasks and copies of hosted servers live in one replica.
  sessionAffinity: ClientIP
  ports:
    - { name: http, port: 7345, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: toolgate
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: toolgate }
---
# If you have a Redis or a Valkey, leave out the rest and change redis.url above.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: toolgate-redis
spec:
  replicas: 1
  # Two at once would each count half of the calls.
  strategy: { type: Recreate }
  selector:
    matchLabels: { app.kubernetes.io/name: toolgate-redis }
  template:
    metadata:
      labels: { app.kubernetes.io/name: toolgate-redis }
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: redis
          image: redis:7-alpine
          command: [redis-server]
          args: [--requirepass, $(REDIS_PASSWORD), --save, "", --maxmemory, 384mb]
          ports:
            - { name: redis, containerPort: 6379 }
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: { name: toolgate-redis, key: password }
          readinessProbe:
            tcpSocket: { port: redis }
            periodSeconds: 2
          resources:
            requests: { cpu: 50m, memory: 256Mi }
            limits: { memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
---
apiVersion: v1
kind: Service
metadata:
  name: toolgate-redis
spec:
  selector: { app.kubernetes.io/name: toolgate-redis }
  ports:
    - { name: redis, port: 6379, targetPort: redis }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: toolgate-redis
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: toolgate-redis }
  ingress:
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: toolgate }
      ports:
        - { port: 6379 }
