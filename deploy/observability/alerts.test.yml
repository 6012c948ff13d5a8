# promtool test rules alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: one unknown outcome is enough, the first included
    interval: 1m
    input_series:
      - series: 'gen_ai_execute_tool_duration_count{toolplane_tenant="acme", error_type="outcome_unknown"}'
        values: '_x5 1x24 2x20'
      - series: 'toolplane_abandoned_calls_total{toolplane_tenant="beta"}'
        values: '_x5 1x24 2x20'
      - series: 'gen_ai_execute_tool_duration_count{toolplane_tenant="calm", error_type="tool_failed"}'
        values: '0+1x50'
    alert_rule_test:
      - { eval_time: 4m, alertname: ToolplaneUnknownOutcomes }
      - eval_time: 6m
        alertname: ToolplaneUnknownOutcomes
        exp_alerts:
          - exp_labels: { severity: warning, toolplane_tenant: acme }
            exp_annotations:
              summary: Calls of acme may or may not have taken effect.
          - exp_labels: { severity: warning, toolplane_tenant: beta }
            exp_annotations:
              summary: Calls of beta may or may not have taken effect.
      - { eval_time: 25m, alertname: ToolplaneUnknownOutcomes }
      - eval_time: 32m
        alertname: ToolplaneUnknownOutcomes
        exp_alerts:
          - exp_labels: { severity: warning, toolplane_tenant: acme }
            exp_annotations:
              summary: Calls of acme may or may not have taken effect.
          - exp_labels: { severity: warning, toolplane_tenant: beta }
            exp_annotations:
              summary: Calls of beta may or may not have taken effect.

  - name: a tool that says no is not failing
    interval: 1m
    input_series:
      - series: 'gen_ai_execute_tool_duration_count{gen_ai_tool_name="exec"}'
        values: '0+90x20'
      - series: 'gen_ai_execute_tool_duration_count{gen_ai_tool_name="exec", error_type="unavailable"}'
        values: '0+10x20'
      - series: 'gen_ai_execute_tool_duration_count{gen_ai_tool_name="edit"}'
        values: '0+90x20'
      - series: 'gen_ai_execute_tool_duration_count{gen_ai_tool_name="edit", error_type="tool_failed"}'
        values: '0+90x20'
      - series: 'gen_ai_execute_tool_duration_count{gen_ai_tool_name="edit", error_type="unavailable"}'
        values: '0+1x20'
    alert_rule_test:
      - { eval_time: 9m, alertname: ToolplaneCallsFailing }
      - eval_time: 15m
        alertname: ToolplaneCallsFailing
        exp_alerts:
          - exp_labels: { severity: critical, gen_ai_tool_name: exec }
            exp_annotations:
              summary: Over 5% of exec calls cannot reach their tool.

  - name: a bug is told from an outage
    interval: 1m
    input_series:
      - series: 'toolplane_requests_turned_away_total{error_type="unavailable"}'
        values: '0+5x20'
      - series: 'toolplane_requests_turned_away_total{error_type="internal"}'
        values: '1x10 2x10'
    alert_rule_test:
      - { eval_time: 9m, alertname: ToolplaneInternalErrors }
      - eval_time: 12m
        alertname: ToolplaneInternalErrors
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Requests are failing on a bug in Toolplane.

  - name: a burst of overload passes
    interval: 1m
    input_series:
      - series: 'toolplane_refusals_total{toolplane_tenant="acme", error_type="overloaded"}'
        values: '0+5x20'
      - series: 'toolplane_refusals_total{toolplane_tenant="beta", error_type="overloaded"}'
        values: '0 50x20'
      - series: 'toolplane_requests_shed_total{toolplane_tenant="flood", reason="line"}'
        values: '0+500x20'
    alert_rule_test:
      - eval_time: 15m
        alertname: ToolplaneOverloaded
        exp_alerts:
          - exp_labels: { severity: warning, toolplane_tenant: flood }
            exp_annotations:
              summary: Calls of flood are turned away for lack of room.
          - exp_labels: { severity: warning, toolplane_tenant: acme }
            exp_annotations:
              summary: Calls of acme are turned away for lack of room.

  - name: approvals that are answered do not count
    interval: 1m
    input_series:
      - series: 'toolplane_approvals_waiting{toolplane_tenant="acme"}'
        values: '2x70'
      - series: 'toolplane_approvals_waiting{toolplane_tenant="beta"}'
        values: '2x30 0 1x40'
    alert_rule_test:
      - eval_time: 65m
        alertname: ToolplaneApprovalsWaiting
        exp_alerts:
          - exp_labels: { severity: info, toolplane_tenant: acme }
            exp_annotations:
              summary: Calls of acme have been waiting for approval for an hour.

  - name: one service goes missing
    interval: 1m
    input_series:
      - series: 'toolplane_service_info{toolplane_service="tool-gateway"}'
        values: '1x10'
      - series: 'toolplane_service_info{toolplane_service="policy"}'
        values: '1x10'
      - series: 'toolplane_service_info{toolplane_service="secure-cli-exec"}'
        values: '1x10'
      - series: 'toolplane_service_info{toolplane_service="mcp-manager"}'
        values: '1x10'
      - series: 'toolplane_service_info{toolplane_service="media-workers"}'
        values: '1x10'
      - series: 'toolplane_service_info{toolplane_service="subagent-supervisor"}'
        values: '1x10'
      - series: 'toolplane_service_info{toolplane_service="team-board"}'
        values: '1x4 stale'
    alert_rule_test:
      - { eval_time: 6m, alertname: ToolplaneServiceAbsent }
      - eval_time: 8m
        alertname: ToolplaneServiceAbsent
        exp_alerts:
          - exp_labels: { severity: critical, toolplane_service: team-board }
            exp_annotations:
              summary: No replica of team-board is running.

  - name: the policy service was lost, or never seen, but a replica may take a moment to start
    interval: 1m
    input_series:
      - series: 'toolplane_config_age_seconds{toolplane_service="tool-gateway"}'
        values: '0.5x3 30+60x5'
      - series: 'toolplane_dependency_up{toolplane_service="team-board", dependency="policy"}'
        values: '_x2 0x8'
    alert_rule_test:
      - { eval_time: 2m, alertname: ToolplanePolicyUnreachable }
      - eval_time: 4m
        alertname: ToolplanePolicyUnreachable
        exp_alerts:
          - exp_labels: { severity: critical, toolplane_service: tool-gateway }
            exp_annotations:
              summary: The policy service does not answer tool-gateway.
          - exp_labels: { severity: critical, toolplane_service: team-board }
            exp_annotations:
              summary: The policy service does not answer team-board.

  - name: one replica of two loses Postgres
    interval: 1m
    input_series:
      - series: 'toolplane_dependency_up{toolplane_service="policy", dependency="postgres", instance="a"}'
        values: '1x10'
      - series: 'toolplane_dependency_up{toolplane_service="policy", dependency="postgres", instance="b"}'
        values: '1x2 0x8'
    alert_rule_test:
      - { eval_time: 3m, alertname: ToolplaneDependencyDown }
      - eval_time: 5m
        alertname: ToolplaneDependencyDown
        exp_alerts:
          - exp_labels: { severity: critical, toolplane_service: policy, dependency: postgres }
            exp_annotations:
              summary: A replica of policy cannot reach postgres.

  - name: a busy program that is not ours does not count
    interval: 1m
    input_series:
      - series: 'nodejs_eventloop_utilization{toolplane_service="tool-gateway"}'
        values: '0.9x15'
      - series: 'nodejs_eventloop_utilization{toolplane_service="policy"}'
        values: '0.7x15'
      - series: 'nodejs_eventloop_utilization{job="other"}'
        values: '1x15'
    alert_rule_test:
      - eval_time: 11m
        alertname: ToolplaneServiceBusy
        exp_alerts:
          - exp_labels: { severity: warning, toolplane_service: tool-gateway }
            exp_annotations:
              summary: The replicas of tool-gateway are over 80% busy.

  - name: an outbox falls behind
    interval: 1m
    input_series:
      - series: 'toolplane_outbox_lag_seconds{table="board.events"}'
        values: '0+60x10'
      - series: 'toolplane_outbox_lag_seconds{table="policy.events"}'
        values: '59x10'
    alert_rule_test:
      - { eval_time: 6m, alertname: ToolplaneOutboxLag }
      - eval_time: 8m
        alertname: ToolplaneOutboxLag
        exp_alerts:
          - exp_labels: { severity: warning, table: board.events }
            exp_annotations:
              summary: Events in board.events are over a minute late for JetStream.

  - name: runs wait for a loop
    interval: 1m
    input_series:
      - series: 'toolplane_queue_lag_seconds{toolplane_tenant="acme", queue="runs"}'
        values: '0+60x15'
      - series: 'toolplane_queue_lag_seconds{toolplane_tenant="acme", queue="deliveries"}'
        values: '200x15'
    alert_rule_test:
      - { eval_time: 10m, alertname: ToolplaneQueueLag }
      - eval_time: 12m
        alertname: ToolplaneQueueLag
        exp_alerts:
          - exp_labels: { severity: warning, toolplane_tenant: acme, queue: runs }
            exp_annotations:
              summary: Nobody claims the runs of acme.

  - name: the volume fills up
    interval: 1m
    input_series:
      - series: 'toolplane_workspace_bytes{state="free"}'
        values: '11x9 9x10'
      - series: 'toolplane_workspace_bytes{state="total"}'
        values: '100x20'
    alert_rule_test:
      - { eval_time: 14m, alertname: ToolplaneWorkspaceSpaceLow }
      - eval_time: 16m
        alertname: ToolplaneWorkspaceSpaceLow
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: The workspace volume is over 90% full.

  - name: an MCP server is down when no replica reaches it
    interval: 1m
    input_series:
      - series: 'toolplane_mcp_server_up{toolplane_tenant="acme", toolplane_mcp_server="crm"}'
        values: '0x15'
      - series: 'toolplane_mcp_server_up{toolplane_tenant="acme", toolplane_mcp_server="wiki", instance="a"}'
        values: '0x15'
      - series: 'toolplane_mcp_server_up{toolplane_tenant="acme", toolplane_mcp_server="wiki", instance="b"}'
        values: '1x15'
    alert_rule_test:
      - eval_time: 11m
        alertname: ToolplaneMcpServerDown
        exp_alerts:
          - exp_labels: { severity: warning, toolplane_tenant: acme, toolplane_mcp_server: crm }
            exp_annotations:
              summary: The MCP server crm of acme is not connected.

  - name: a provider that failed once is let be
    interval: 1m
    input_series:
      - series: 'toolplane_provider_fallbacks_total{chain="web_search", provider="brave"}'
        values: '0+1x20'
      - series: 'toolplane_provider_fallbacks_total{chain="web_search", provider="exa"}'
        values: '0 1x20'
    alert_rule_test:
      - eval_time: 18m
        alertname: ToolplaneProviderFailing
        exp_alerts:
          - exp_labels: { severity: warning, chain: web_search, provider: brave }
            exp_annotations:
              summary: The provider brave keeps failing for web_search.

  - name: a budget warns at 80%, and then says that it is spent
    interval: 1m
    input_series:
      - series: 'toolplane_budget_used_ratio{toolplane_tenant="acme", per="user", period="day"}'
        values: '0.79 0.8 1'
    alert_rule_test:
      - { eval_time: 0m, alertname: ToolplaneBudgetNearlySpent, exp_alerts: [] }
      - eval_time: 1m
        alertname: ToolplaneBudgetNearlySpent
        exp_alerts:
          - exp_labels: { severity: warning, toolplane_tenant: acme, per: user, period: day }
            exp_annotations:
              summary: A budget of acme, per user and day, is 80% spent.
      - { eval_time: 2m, alertname: ToolplaneBudgetNearlySpent, exp_alerts: [] }
      - eval_time: 2m
        alertname: ToolplaneBudgetSpent
        exp_alerts:
          - exp_labels: { severity: warning, toolplane_tenant: acme, per: user, period: day }
            exp_annotations:
              summary: A budget of acme, per user and day, refuses calls.
