# The plane that the manual's examples run against.
tenants:
  default:
    agents: { default: {}, coder: {} }
    tools:
      rules:
        - name: production-needs-a-person
          tools: [write_file]
          when: args.path.startsWith("deploy/prod/")
          verdict: ask
    mcp_servers:
      docs: { transport: streamable-http, url: 'https://docs.example/mcp', enabled: false }
  acme:
    agents: { coder: {} }
    secure_cli: [{ binary_name: git, preset: git, grants: [coder] }]
