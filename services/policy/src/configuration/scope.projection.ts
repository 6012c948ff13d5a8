import { maskAll } from '#config';
import type { Projection } from '#event-store';
import { ScopeRow } from './configuration.entity.ts';
import { scopeDecider, type ScopeState } from './scope.decider.ts';
import { asFile, partOf } from './scope.ts';

export const scopeProjection: Projection<ScopeState> = {
  decider: scopeDecider,
  tables: ['policy.scopes'],

  async save(tx, { tenant: scope }, { document, revision, suspended }) {
    const scopes = tx.repository(ScopeRow);
    if (!document) {
      await scopes.delete({ scope });
      return;
    }
    // Events are encrypted and keep entries of kind `value`. This table is not, and masks them too.
    const masked = partOf(maskAll(asFile(scope, document)), scope);
    await scopes.upsert({ scope, revision, document: masked, suspended }, ['scope']);
  },
};
