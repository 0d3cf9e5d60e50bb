apiVersion: apps/v1
kind: Deployment
metadata:
  name: siderail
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
      terminationGracePeriodSeconds: 60  # --drain, and the longest shutdown after it
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: siderail}
      containers:
        - name: siderail
          image: siderail:0.1.0
          args:
            - serve
            - --policies=/etc/siderail/policies
            - --host=0.0.0.0
            # Spelled out, since the Service makes the kubelet set SIDERAIL_PORT to a URL.
            - --port=8470
            - --ops-host=$(POD_IP)
            - --ops-port=8471
            # Nodes go on sending checks until they have heard that the pod is leaving.
            - --drain=10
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
            - name: SIDERAIL_STATE
              value: redis://:$(REDIS_PASSWORD)@siderail-redis:6379
            - name: SIDERAIL_STATE_KEY
              valueFrom:
                secretKeyRef: {name: siderail, key: SIDERAIL_STATE_KEY}
          ports:
            - {name: http, containerPort: 8470}
            - {name: siderail-ops, containerPort: 8471}
          startupProbe:
            httpGet: {path: /readyz, port: siderail-ops}
            periodSeconds: 1
            failureThreshold: 300  # time for local models to load
          readinessProbe:
            httpGet: {path: /readyz, port: siderail-ops}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: siderail-ops}
            timeoutSeconds: 5
            failureThreshold: 6
          # No CPU limit: throttling would add its pauses to every check.
          resources:
            requests: {cpu: 500m, memory: 160Mi}
            limits: {memory: 1280Mi}  # several payloads of 10 MiB at once
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            runAsGroup: 10001
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: policies, mountPath: /etc/siderail/policies, readOnly: true}
            - {name: home, mountPath: /var/lib/siderail}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: policies, configMap: {name: siderail-policies}}
        - {name: home, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
