KEY_ID=$(toolplane keys create old --tenant acme --json | grep -o 'key_[0-9a-f]*')
# A later page needs the agent that this one disables.
trap 'curl -X PATCH "$URL/v1/admin/tenants/acme/agents/coder" -H "Authorization: Bearer $TOOLPLANE_KEY" \
  -H "Content-Type: application/json" -d "{\"enabled\": true}"' EXIT
