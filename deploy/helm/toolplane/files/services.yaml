# What each service is given. It gets nothing that is not listed here.
#   outside: may connect to public addresses
tool-gateway: { database: true, workspaces: write, keys: master-keys, outside: true }
policy: { database: true, keys: encryption-keys }
secure-cli-exec: { workspaces: write, outside: true }
mcp-manager: { database: true, workspaces: write, outside: true }
media-workers: { database: true, workspaces: write, outside: true }
subagent-supervisor: { database: true }
team-board: { database: true }
