import { compileRule, type Problem } from '#config';
import { policiesOf, type Proposal } from './check.ts';

export function* checkRules({ snapshot }: Proposal): Generator<Problem> {
  for (const [path, { rules, wait }] of policiesOf(snapshot)) {
    for (const { name, when } of rules) {
      const compiled = compileRule(when);
      if (compiled.ok) continue;
      const message = `is not a valid CEL condition: ${compiled.error.message}`;
      yield { path: [...path, 'rules', name, 'when'], message };
    }
    if ((wait?.min_ms ?? 0) > (wait?.max_ms ?? Infinity)) {
      yield { path: [...path, 'wait', 'min_ms'], message: 'is above max_ms' };
    }
  }
}
