version: v2
modules:
  - path: proto
lint:
  use: [STANDARD]
  # Operations share messages: three of them answer with a call's result.
  except: [RPC_REQUEST_RESPONSE_UNIQUE, RPC_REQUEST_STANDARD_NAME, RPC_RESPONSE_STANDARD_NAME]
breaking:
  use: [FILE]
