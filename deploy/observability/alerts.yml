# The runbook in docs/observability.md has a row for each alert.
groups:
  - name: toolplane-calls
    rules:
      # A series begins at its first count, which increase() misses. Hence the `unless` halves.
      - alert: ToolplaneUnknownOutcomes
        expr: |
          sum by (toolplane_tenant) (
            (increase(gen_ai_execute_tool_duration_count{error_type="outcome_unknown"}[10m]) > 0)
            or (gen_ai_execute_tool_duration_count{error_type="outcome_unknown"}
              unless gen_ai_execute_tool_duration_count{error_type="outcome_unknown"} offset 10m)
            or (increase(toolplane_abandoned_calls_total[10m]) > 0)
            or (toolplane_abandoned_calls_total unless toolplane_abandoned_calls_total offset 10m)
          )
        labels: { severity: warning }
        annotations:
          summary: Calls of {{ $labels.toolplane_tenant }} may or may not have taken effect.
      - alert: ToolplaneCallsFailing
        expr: |
          sum by (gen_ai_tool_name) (
            rate(gen_ai_execute_tool_duration_count{error_type=~"unavailable|outcome_unknown"}[5m])
          ) / sum by (gen_ai_tool_name) (rate(gen_ai_execute_tool_duration_count[5m])) > 0.05
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Over 5% of {{ $labels.gen_ai_tool_name }} calls cannot reach their tool.
      - alert: ToolplaneInternalErrors
        expr: |
          sum(
            rate(toolplane_refusals_total{error_type="internal"}[5m])
            or rate(toolplane_requests_turned_away_total{error_type="internal"}[5m])
            or rate(gen_ai_execute_tool_duration_count{error_type="internal"}[5m])
          ) > 0
        labels: { severity: warning }
        annotations:
          summary: Requests are failing on a bug in Toolplane.
      - alert: ToolplaneOverloaded
        expr: |
          sum by (toolplane_tenant) (
            rate(toolplane_refusals_total{error_type="overloaded"}[5m])
            or rate(toolplane_requests_shed_total[5m])
            or rate(gen_ai_execute_tool_duration_count{error_type="overloaded"}[5m])
          ) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Calls of {{ $labels.toolplane_tenant }} are turned away for lack of room.
      - alert: ToolplaneApprovalsWaiting
        expr: max by (toolplane_tenant) (toolplane_approvals_waiting) > 0
        for: 1h
        labels: { severity: info }
        annotations:
          summary: Calls of {{ $labels.toolplane_tenant }} have been waiting for approval for an hour.

  - name: toolplane-services
    rules:
      - alert: ToolplaneServiceAbsent
        expr: |
          absent(toolplane_service_info{toolplane_service="tool-gateway"})
          or absent(toolplane_service_info{toolplane_service="policy"})
          or absent(toolplane_service_info{toolplane_service="secure-cli-exec"})
          or absent(toolplane_service_info{toolplane_service="mcp-manager"})
          or absent(toolplane_service_info{toolplane_service="media-workers"})
          or absent(toolplane_service_info{toolplane_service="subagent-supervisor"})
          or absent(toolplane_service_info{toolplane_service="team-board"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No replica of {{ $labels.toolplane_service }} is running.
      # At once, since calls are refused when the age reaches 60 s.
      - alert: ToolplanePolicyUnreachable
        expr: |
          max by (toolplane_service) (toolplane_config_age_seconds) > 20
          or min by (toolplane_service) (
            max_over_time(toolplane_dependency_up{dependency="policy"}[1m])
            and toolplane_dependency_up{dependency="policy"} offset 1m
          ) == 0
        labels: { severity: critical }
        annotations:
          summary: The policy service does not answer {{ $labels.toolplane_service }}.
      - alert: ToolplaneDependencyDown
        expr: |
          min by (toolplane_service, dependency) (toolplane_dependency_up{dependency!="policy"}) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: A replica of {{ $labels.toolplane_service }} cannot reach {{ $labels.dependency }}.
      - alert: ToolplaneServiceBusy
        expr: |
          avg by (toolplane_service) (nodejs_eventloop_utilization{toolplane_service!=""}) > 0.8
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The replicas of {{ $labels.toolplane_service }} are over 80% busy.

  - name: toolplane-dependencies
    rules:
      - alert: ToolplaneOutboxLag
        expr: max by (table) (toolplane_outbox_lag_seconds) > 60
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Events in {{ $labels.table }} are over a minute late for JetStream.
      - alert: ToolplaneQueueLag
        expr: max by (toolplane_tenant, queue) (toolplane_queue_lag_seconds) > 300
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Nobody claims the {{ $labels.queue }} of {{ $labels.toolplane_tenant }}.
      - alert: ToolplaneWorkspaceSpaceLow
        expr: |
          min(toolplane_workspace_bytes{state="free"}
            / ignoring (state) toolplane_workspace_bytes{state="total"}) < 0.1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The workspace volume is over 90% full.
      - alert: ToolplaneMcpServerDown
        expr: max by (toolplane_tenant, toolplane_mcp_server) (toolplane_mcp_server_up) == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The MCP server {{ $labels.toolplane_mcp_server }} of {{ $labels.toolplane_tenant }} is not connected.
      - alert: ToolplaneProviderFailing
        expr: sum by (chain, provider) (rate(toolplane_provider_fallbacks_total[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The provider {{ $labels.provider }} keeps failing for {{ $labels.chain }}.
      - alert: ToolplaneBudgetNearlySpent
        expr: max by (toolplane_tenant, per, period) (toolplane_budget_used_ratio) >= 0.8 < 1
        labels: { severity: warning }
        annotations:
          summary: A budget of {{ $labels.toolplane_tenant }}, per {{ $labels.per }} and {{ $labels.period }}, is 80% spent.
      - alert: ToolplaneBudgetSpent
        expr: max by (toolplane_tenant, per, period) (toolplane_budget_used_ratio) >= 1
        labels: { severity: warning }
        annotations:
          summary: A budget of {{ $labels.toolplane_tenant }}, per {{ $labels.per }} and {{ $labels.period }}, refuses calls.
