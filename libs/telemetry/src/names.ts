/** OpenTelemetry's GenAI conventions are still in development, so their names stand only here. */
export const ATTRIBUTE = {
  operation: 'gen_ai.operation.name',
  tool: 'gen_ai.tool.name',
  toolType: 'gen_ai.tool.type',
  callId: 'gen_ai.tool.call.id',
  agent: 'gen_ai.agent.name',
  conversation: 'gen_ai.conversation.id',
  mcpMethod: 'mcp.method.name',
  mcpServer: 'toolplane.mcp.server',
  networkTransport: 'network.transport',
  errorType: 'error.type',
  messagingSystem: 'messaging.system',
  subject: 'messaging.destination.name',
  service: 'toolplane.service',
  tenant: 'toolplane.tenant',
  verdict: 'toolplane.policy.verdict',
  redactions: 'toolplane.redactions',
  replayed: 'toolplane.replayed',
} as const;

/** Seconds, doubling from 0.01 to 81.92. */
export const TOOL_DURATION_BUCKETS = Array.from({ length: 14 }, (_, step) => 0.01 * 2 ** step);
