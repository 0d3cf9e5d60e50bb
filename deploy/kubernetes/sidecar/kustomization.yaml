# Adds Siderail to each Deployment that has the label `siderail: sidecar`. See ../example.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: sidecar.yaml
    target: {kind: Deployment, labelSelector: siderail=sidecar}
