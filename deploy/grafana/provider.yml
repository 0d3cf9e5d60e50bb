apiVersion: 1
providers:
  - name: Siderail
    type: file
    options:
      path: /etc/grafana/dashboards
