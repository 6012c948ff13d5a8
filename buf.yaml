version: v2
modules:
  - path: proto
lint:
  use: [STANDARD]
  # Operations share messages: three of them answer with a call's result.
  except: [RPC_REQUEST_RESPONSE_UNIQUE, RPC_REQUEST_STANDARD_NAME, RPC_RESPONSE_STANDARD_NAME]
  ignore_only:
    # A field's name is its JSON key, and these were released in camel case.
    FIELD_LOWER_SNAKE_CASE: [proto/toolplane/internal/v1/tool_output.proto]
breaking:
  use: [FILE]
