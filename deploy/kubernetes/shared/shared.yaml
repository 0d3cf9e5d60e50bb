# Generated from deploy/helm by `make manifests`.
apiVersion: apps/v1
kind: Deployment
metadata: {name: siderail}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: siderail}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    metadata:
      labels: {app.kubernetes.io/name: siderail, siderail-redis: client}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {app.kubernetes.io/name: siderail}
      containers:
      - name: siderail
        image: siderail:0.1.0
        args: [serve, --policies=/etc/siderail/policies, --host=0.0.0.0, --port=8470, --ops-host=$(POD_IP), --ops-port=8471,
          --drain=10]
        env:
        - name: POD_IP
          valueFrom:
            fieldRef: {fieldPath: status.podIP}
        - name: SIDERAIL_TOKEN
          valueFrom:
            secretKeyRef: {name: siderail, key: SIDERAIL_TOKEN}
        - name: SIDERAIL_REVIEWER_TOKEN
          valueFrom:
            secretKeyRef: {name: siderail, key: SIDERAIL_REVIEWER_TOKEN}
        - name: REDIS_PASSWORD
          valueFrom:
            secretKeyRef: {name: siderail, key: REDIS_PASSWORD}
        - name: SIDERAIL_STATE_KEY
          valueFrom:
            secretKeyRef: {name: siderail, key: SIDERAIL_STATE_KEY}
        - {name: SIDERAIL_STATE, value: 'redis://:$(REDIS_PASSWORD)@siderail-redis:6379'}
        ports:
        - {name: http, containerPort: 8470}
        - {name: siderail-ops, containerPort: 8471}
        startupProbe:
          httpGet: {path: /readyz, port: siderail-ops}
          periodSeconds: 1
          failureThreshold: 300
        readinessProbe:
          httpGet: {path: /readyz, port: siderail-ops}
          timeoutSeconds: 5
        livenessProbe:
          httpGet: {path: /healthz, port: siderail-ops}
          timeoutSeconds: 5
          failureThreshold: 6
        resources:
          limits: {memory: 1280Mi}
          requests: {cpu: 500m, memory: 256Mi}
        securityContext:
          runAsNonRoot: true
          runAsUser: 10001
          runAsGroup: 10001
          readOnlyRootFilesystem: true
          allowPrivilegeEscalation: false
          capabilities:
            drop: [ALL]
          seccompProfile: {type: RuntimeDefault}
        volumeMounts:
        - {name: siderail-policies, mountPath: /etc/siderail/policies, readOnly: true}
        - {name: siderail-home, mountPath: /var/lib/siderail}
        - {name: siderail-tmp, mountPath: /tmp}
      volumes:
      - name: siderail-policies
        configMap: {name: siderail-policies}
      - name: siderail-home
        emptyDir: {}
      - name: siderail-tmp
        emptyDir: {}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: siderail}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: siderail}
  minReplicas: 2
  maxReplicas: 10
  metrics:
  - type: Resource
    resource:
      name: cpu
      target: {type: AverageValue, averageValue: 500m}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: siderail}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: siderail}
  ingress:
  - from:
    - podSelector: {}
    - namespaceSelector:
        matchLabels: {siderail: client}
    ports:
    - {port: 8470}
  - ports:
    - {port: 8471}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: siderail}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: siderail}
---
apiVersion: v1
kind: Service
metadata: {name: siderail}
spec:
  selector: {app.kubernetes.io/name: siderail}
  ports:
  - {name: http, port: 8470, targetPort: http}
