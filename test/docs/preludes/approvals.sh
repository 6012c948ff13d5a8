CALL_ID=held-1 OTHER_ID=held-2
for id in $CALL_ID $OTHER_ID; do
  curl "$URL/v1/tools/call" -H "Authorization: Bearer $KEY" -d '{"call_id": "'$id'", "tool": "write_file",
    "args": {"path": "deploy/prod/a", "content": "a"}, "context": {"agent_id": "coder"}}'
done
