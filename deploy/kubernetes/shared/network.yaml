apiVersion: v1
kind: Service
metadata:
  name: siderail
spec:
  selector: {app.kubernetes.io/name: siderail}
  ports:
    - {name: http, port: 8470, targetPort: http}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: siderail
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: siderail}
  ingress:
    # The API: from this namespace, and from those with the label.
    - from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels: {siderail: client}
      ports:
        - port: 8470
    # Health and metrics hold no content.
    - ports:
        - port: 8471
