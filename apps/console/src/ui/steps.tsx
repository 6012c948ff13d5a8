import type { ReactNode } from 'react';
import type { DecisionStep, ExplainedStep } from '../api/generated/api.ts';
import { Status } from './badges.tsx';
import { words } from './format.ts';
import { Exact } from './text.tsx';

const placeOf = (step: DecisionStep | ExplainedStep): string =>
  'source' in step ? step.source.join('.') : [step.path, step.origin].filter(Boolean).join(' · ');

/** What policy did, in order, with the configuration that did it. */
export function Steps({ steps }: { steps: (DecisionStep | ExplainedStep)[] }): ReactNode {
  if (steps.length === 0) return <p className="muted">No profile, list or rule had a say.</p>;
  return (
    <ol className="timeline">
      {steps.map((step, index) => (
        <li key={index}>
          <div className="row">
            <strong>{words(step.step)}</strong>
            <Status state={step.effect} />
          </div>
          <p>
            <Exact text={step.detail} />
          </p>
          {placeOf(step) && <code className="hint">{placeOf(step)}</code>}
        </li>
      ))}
    </ol>
  );
}
