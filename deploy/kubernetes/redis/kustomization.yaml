# One store for all replicas, which outlives their pods. List it after ../sidecar.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [redis.yaml]
patches:
  - path: sidecar.yaml
    target: {kind: Deployment, labelSelector: siderail=sidecar}
