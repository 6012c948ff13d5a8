global:
  scrape_interval: 15s

scrape_configs:
  - job_name: toolplane
    dns_sd_configs:
      - type: A
        port: 8080
        refresh_interval: 15s
        names: [secure-cli-exec]

remote_write:
  - url: http://prometheus:9090/api/v1/write
