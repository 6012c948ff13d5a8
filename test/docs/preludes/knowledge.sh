mkdir -p ~/Notes
echo 'See [[Atlas]].' >~/Notes/Ada.md
# The page's own records.
grep '^{"' node_modules/toolplane/docs/knowledge.md >graph.jsonl
