/**
 * The names that no custom tool may have. The list never grows: a tenant may already have given a
 * later built-in tool's name to a tool of its own, which then keeps it.
 */
export const RESERVED_NAMES: ReadonlySet<string> = new Set(
  `bash create_audio create_forum_topic create_image create_video cron datetime delegate edit
  edit_file exec heartbeat knowledge_graph_search list_files list_group_members memory_expand
  memory_get memory_search message publish_skill read_audio read_document read_file read_image
  read_video send_file session_status sessions_history sessions_list sessions_send sessions_spawn
  skill_manage skill_search spawn team_tasks tts use_skill vault_read vault_search wait web_fetch
  web_search write_file`.split(/\s+/),
);
