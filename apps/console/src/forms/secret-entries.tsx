import type { ReactNode } from 'react';
import { isObject } from '../api/client.ts';
import { MASK } from '../api/values.ts';
import { Adder } from './adder.tsx';
import { RemoveButton, SecretInput } from './plain-fields.tsx';
import { type FieldProps, type Schema, valuesOf, withKey } from './schema.ts';

export const holdsSecrets = (schema: Schema): boolean =>
  valuesOf(schema).anyOf?.some((it) => it.properties?.kind?.enum?.includes('sensitive')) ?? false;

function entryOf(stored: unknown): { kind: string; value: string } {
  const { kind, value } = isObject(stored) ? stored : { kind: 'sensitive', value: stored };
  return {
    kind: kind === 'value' ? 'value' : 'sensitive',
    value: typeof value === 'string' ? value : '',
  };
}

/** Variables and headers: a `sensitive` one is replace-only, and a `value` is shown. */
export function SecretEntries({ id, value: all, onChange }: FieldProps): ReactNode {
  const entries = isObject(all) ? all : {};
  const set = (name: string, entry: unknown): void => onChange(withKey(entries, name, entry));
  return (
    <div className="entries">
      {Object.entries(entries).map(([name, stored]) => {
        const { kind, value } = entryOf(stored);
        return (
          <div key={name} className="entry">
            <code>{name}</code>
            <select
              aria-label={`Kind of ${name}`}
              value={kind}
              onChange={({ target }) =>
                set(name, { kind: target.value, value: value === MASK ? '' : value })
              }
            >
              <option>sensitive</option>
              <option>value</option>
            </select>
            {kind === 'sensitive' ? (
              <SecretInput
                isRequired
                label={name}
                value={value}
                onChange={(it) => set(name, { kind, value: it })}
              />
            ) : (
              <input
                aria-label={name}
                value={value}
                onChange={({ target }) => set(name, { kind, value: target.value })}
              />
            )}
            <RemoveButton what={name} onClick={() => set(name, undefined)} />
          </div>
        );
      })}
      <Adder
        id={id}
        placeholder="Add a name…"
        onAdd={(name) =>
          Object.hasOwn(entries, name) || set(name, { kind: 'sensitive', value: '' })
        }
      />
    </div>
  );
}
