echo Hello | curl -T - -H "Authorization: Bearer $KEY" "$URL/v1/files/hello.txt?agent_id=default"
