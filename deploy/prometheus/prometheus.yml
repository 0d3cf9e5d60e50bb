# For docker-compose.yml. In a cluster, use the job in kubernetes.yml.
global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: siderail
    static_configs:
      - targets: ["siderail:8470"]
