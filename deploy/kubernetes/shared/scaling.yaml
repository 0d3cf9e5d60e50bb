apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: siderail
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: siderail}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    # A pod has one worker, which can use one core. At half of that, one pod can take over another's load.
    - type: Resource
      resource:
        name: cpu
        target: {type: AverageValue, averageValue: 500m}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: siderail
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: siderail}
