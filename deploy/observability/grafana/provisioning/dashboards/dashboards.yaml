apiVersion: 1
providers:
  - name: Toolplane
    folder: Toolplane
    type: file
    options:
      path: /var/lib/grafana/dashboards
