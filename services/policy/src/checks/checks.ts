import type { Check } from './check.ts';
import { checkCustomTools } from './custom-tools.check.ts';
import { checkDomains } from './domains.check.ts';
import { checkIdentity } from './identity.check.ts';
import { checkIds } from './ids.check.ts';
import { checkKeys } from './keys.check.ts';
import { checkNames } from './names.check.ts';
import { checkNoEffect } from './no-effect.check.ts';
import { checkPatterns } from './patterns.check.ts';
import { checkProviders } from './providers.check.ts';
import { checkReferences } from './references.check.ts';
import { checkRules } from './rules.check.ts';
import { checkSecrets } from './secrets.check.ts';
import { checkServers } from './servers.check.ts';
import { checkSize } from './size.check.ts';
import { checkToolEntries } from './tool-entries.check.ts';
import { checkUsage } from './usage.check.ts';

/** Run on every save of a scope, after the schema. */
export const CHECKS: Check[] = [
  checkToolEntries,
  checkRules,
  checkReferences,
  checkNames,
  checkIds,
  checkIdentity,
  checkServers,
  checkDomains,
  checkProviders,
  checkNoEffect,
  checkCustomTools,
  checkPatterns,
  checkSecrets,
  checkKeys,
  checkUsage,
  checkSize,
];
