# What each service's NATS login may do. The chart and the Compose file both read it.
#   requests, answers: subjects under toolplane.internal.v1 that it sends to and listens on
#   writes, reads:     types of event stream
#   publish, subscribe: whole subjects
# Every login also has its own inbox, may reply once to a request, and answers discovery and
# `toolplane doctor`.
tool-gateway:
  requests: ['>']
  answers: [policy.note_change, supervisor.note_change, mcp_notices.*]
  writes: [call]
  reads: [mcp_server]
  publish: [toolplane.hooks.>, $SRV.>, $JS.API.INFO]
  subscribe: [toolplane.v1.>]
policy:
  requests: [policy.note_change]
  answers:
    [
      policy.*,
      admin.*,
      resources.*,
      keys.*,
      user_credentials.*,
      mcp_access.*,
      policy_erasure.*,
      removals.*,
    ]
  writes: [config, mcp_access]
secure-cli-exec:
  requests: [policy.get_revisions, policy.get_snapshot, policy.get_credentials, policy.find_secrets]
  answers:
    - policy.note_change
    - host.run.secure-cli-exec
    - host.follow.secure-cli-exec.*
    - container.*
    - container.find_writer.*
mcp-manager:
  requests:
    [
      policy.get_revisions,
      policy.get_snapshot,
      policy.get_secrets,
      removals.*,
      policy.get_credentials,
    ]
  answers: [policy.note_change, host.run.mcp-manager, host.follow.mcp-manager.*, mcp.*]
  writes: [mcp_server]
media-workers:
  requests:
    - policy.get_revisions
    - policy.get_snapshot
    - policy.get_secrets
    - removals.*
    - supervisor.claim_for_adapter
    - loop.ack_delivery
  answers:
    - policy.note_change
    - host.run.media-workers
    - host.follow.media-workers.*
    - embeddings.*
    - providers.*
subagent-supervisor:
  requests:
    [
      policy.get_revisions,
      policy.get_snapshot,
      policy.get_secrets,
      removals.*,
      supervisor.note_change,
      board.find_copies,
    ]
  answers:
    - policy.note_change
    - host.run.subagent-supervisor
    - host.follow.subagent-supervisor.*
    - supervisor.*
    - loop.*
    - schedules.*
  writes: [run, delivery, schedule]
team-board:
  requests:
    - policy.get_revisions
    - policy.get_snapshot
    - policy.get_secrets
    - removals.*
    - supervisor.start_run
    - supervisor.stop_run
    - supervisor.get_run
    - supervisor.keep_attachment
  answers: [policy.note_change, host.run.team-board, host.follow.team-board.*, board.*]
  writes: [task]
  reads: [run]
