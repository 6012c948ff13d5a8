global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: toolplane
    # By address, so that each replica of a scaled service is scraped. exec-metrics.yml has the seventh.
    dns_sd_configs:
      - type: A
        port: 8080
        refresh_interval: 15s
        names:
          - tool-gateway
          - policy
          - mcp-manager
          - media-workers
          - subagent-supervisor
          - team-board
