# Scenarios of the conformance suite that /mcp does not pass. Any other failure fails CI, and so
# does a pass of one of these.
server:
  # Toolplane serves tools. It offers no resources, and says so in its capabilities.
  - resources-list
  - resources-read-text
  - resources-read-binary
  - resources-templates-read
  - resources-subscribe
  - resources-unsubscribe

  # It offers no prompts, and so has no prompt arguments to complete.
  - completion-complete
  - prompts-list
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image

  # Log messages are not relayed. On a connection that callers share, a server's message cannot be
  # tied to one call, and would reach the wrong user. The 2026 revision deprecates them.
  - logging-set-level
  - tools-call-with-logging

  # Sampling and elicitation are not relayed. The client's answer is a request of its own, which
  # needs a sticky session to find the call, and it would reach the server unjudged by policy.
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
