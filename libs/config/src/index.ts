export {
  type BindingCondition,
  compileBinding,
  compileRule,
  type RuleCondition,
  type RuleInput,
} from './rules/compile-rule.ts';
export { usesOfRule, type RuleUse } from './rules/rule-uses.ts';
export type { AgentConfig } from './schema/agent.schema.ts';
export { TENANT_NAME } from './schema/common.schema.ts';
export type { CustomToolConfig } from './schema/custom-tool.schema.ts';
export { DIGEST_PREFIX, type DeclaredKey } from './schema/declared-key.schema.ts';
export { hookSubject, type HookConfig } from './schema/hook.schema.ts';
export type { Binding, IssuerConfig } from './schema/identity.schema.ts';
export * from './schema/installation.schema.ts';
export {
  type McpConfinement,
  mcpConfinementOf,
  mcpPrefixOf,
  type McpGrant,
  type McpServerConfig,
} from './schema/mcp-server.schema.ts';
export type { MemoryConfig } from './schema/memory.schema.ts';
export type { DocumentParserConfig } from './schema/providers.schema.ts';
export type { SubagentLimits } from './schema/runs.schema.ts';
export { isContainer, SANDBOX_DEFAULTS, type SandboxConfig } from './schema/sandbox.schema.ts';
export type { CliGrant, SecureCliConfig } from './schema/secure-cli.schema.ts';
export type { LinkConfig, TeamConfig } from './schema/team.schema.ts';
export {
  PROFILES,
  type Rule,
  type ToolLists,
  type ToolPolicy,
} from './schema/tool-policy.schema.ts';
export type { UndoConfig } from './schema/undo.schema.ts';
export type { Budget, Prices } from './schema/usage.schema.ts';
export * from './snapshot/api-key.ts';
export * from './snapshot/overlay.ts';
export * from './snapshot/secret-path.ts';
export * from './snapshot/snapshot.ts';
export * from './snapshot/token-holder.ts';

export { carryOver, OPEN_WHEN_EMPTY } from './document/carry-over.ts';
export { diff, merge, same, tidy, type Difference } from './document/merge.ts';
export { normalise } from './document/normalise.ts';
export * from './document/path.ts';
export * from './document/problem.ts';
export { nodeAt } from './document/schema-node.ts';
export * from './document/secrets.ts';
export { childrenOf, namesAt, treeAt, treeOf, valueAt, walk, withValue } from './document/tree.ts';
export { validate } from './document/validate.ts';
export { parseConfigSource, readConfigSource, type ConfigSource } from './file/read-source.ts';
export { decodeText } from './file/decode-text.ts';
export { formatConfig } from './file/write-source.ts';
export { pack, unpack } from './file/pack.ts';
export { userCredentialSchema, type UserCredential } from './schema/user-credential.schema.ts';
export { editorSchema, schemaAt } from './document/published-schema.ts';
export { type Money, moneyOf, showMoney } from './money.ts';
