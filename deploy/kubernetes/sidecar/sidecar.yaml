# Generated from deploy/helm by `make manifests`.
apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    spec:
      shareProcessNamespace: false
      initContainers:
      - name: siderail
        image: siderail:0.1.0
        restartPolicy: Always
        args: [serve, --policies=/etc/siderail/policies, --host=127.0.0.1, --port=8470, --ops-host=$(POD_IP), --ops-port=8471]
        env:
        - name: POD_IP
          valueFrom:
            fieldRef: {fieldPath: status.podIP}
        - name: SIDERAIL_REVIEWER_TOKEN
          valueFrom:
            secretKeyRef: {name: siderail, key: SIDERAIL_REVIEWER_TOKEN}
        ports:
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
          requests: {cpu: 100m, memory: 256Mi}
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
