# Scenarios of the conformance suite that /mcp does not pass. Any other failure fails CI, and so
# does a pass of one of these.
server:
  # Toolplane serves tools. It offers no resources, and says so in its capabilities.
  - resources-list
  - resources-read-text
  - resources-read-binary
  - resources-templates-read
  - sep-2164-resource-not-found
  - caching:sep-2549-resources-list-caching-hints
  - caching:sep-2549-resources-templates-list-caching-hints

  # It offers no prompts, and so has no prompt arguments to complete.
  - completion-complete
  - prompts-list
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
  - caching:sep-2549-prompts-list-caching-hints

  # No tool asks the client for input in the middle of a call: policy judges a call's arguments once,
  # before it runs, and later answers would pass it by.
  - input-required-result-basic-elicitation
  - input-required-result-basic-sampling
  - input-required-result-basic-list-roots
  - input-required-result-request-state
  - input-required-result-multiple-input-requests
  - input-required-result-multi-round
  - input-required-result-missing-input-response
  - input-required-result-non-tool-request
  - input-required-result-result-type
  - input-required-result-tampered-state
  - input-required-result-capability-check
  - input-required-result-ignore-extra-params

# The suite also runs the tasks-* scenarios, and does not score them. They fail: the tasks extension
# is not offered.
