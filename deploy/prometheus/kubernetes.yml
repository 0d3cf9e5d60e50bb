# Finds sidecars and the shared service by their port's name, and leaves the agent's own scrape annotations alone.
rule_files: [alerts.yml]
scrape_configs:
  - job_name: siderail
    scrape_interval: 15s
    kubernetes_sd_configs:
      - role: pod
    relabel_configs:
      - source_labels: [__meta_kubernetes_pod_container_port_name, __meta_kubernetes_pod_phase]
        regex: siderail-ops;Running
        action: keep
      - source_labels: [__meta_kubernetes_namespace]
        target_label: namespace
      - source_labels: [__meta_kubernetes_pod_name]
        target_label: instance
