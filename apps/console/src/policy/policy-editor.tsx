import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { JsonObject } from '../api/client.ts';
import { useMay, useRead, useTenant } from '../api/hooks.ts';
import { type Condition, type Stored, useDraft } from '../forms/draft.ts';
import { SaveForm } from '../forms/save-form.tsx';
import { SchemaForm } from '../forms/schema-form.tsx';
import { useApiSchema } from '../forms/api-schema.ts';
import { without, withSecretsHidden } from '../forms/schema.ts';
import { Suggested } from '../forms/suggested.tsx';
import { Diff } from '../ui/changes.tsx';
import { Section } from '../ui/page.tsx';
import { Loaded, Problem } from '../ui/states.tsx';
import { Effect } from './effect.tsx';
import { simulate } from './simulation.ts';

interface PolicyEditorProps {
  stored: Stored;
  /** The name of its schema in the API's description. */
  schema: string;
  /** Keys that the form leaves to other views. */
  hidden?: string[];
  /** Or else the only keys that it shows, under this `label`. */
  only?: string[];
  label?: string;
  save: (value: JsonObject, condition: Condition) => Promise<unknown>;
  /** Puts the edited value into the tenant's configuration. Without it there is no replay. */
  place?: (value: JsonObject, tenant: JsonObject) => JsonObject;
}

export function PolicyEditor({
  stored,
  schema: name,
  hidden = [],
  only,
  label = 'Configuration',
  save,
  place,
}: PolicyEditorProps): ReactNode {
  const schema = useApiSchema(name);
  const draft = useDraft(stored);
  const discard = (
    <button type="button" disabled={!draft.isChanged} onClick={draft.discard}>
      Discard
    </button>
  );
  return (
    <div className="columns leading">
      <SaveForm
        label="Save"
        save={() => save(draft.value, draft.condition)}
        done="Saved."
        onSaved={draft.discard}
        draft={draft}
        actions={discard}
      >
        <Loaded from={schema}>
          {(it) => (
            <Suggested>
              <SchemaForm
                label={label}
                schema={without(
                  it,
                  only
                    ? Object.keys(it.properties ?? {}).filter((key) => !only.includes(key))
                    : hidden,
                )}
                value={draft.value}
                onChange={draft.edit}
              />
            </Suggested>
          )}
        </Loaded>
      </SaveForm>
      {useMay() && (
        <div className="stack pinned">
          <Section card title="Unsaved changes">
            {draft.isChanged ? (
              <Diff
                brief
                before={draft.base}
                after={withSecretsHidden(draft.value, draft.base, schema.data)}
              />
            ) : (
              <p className="muted">None yet.</p>
            )}
          </Section>
          {place && <Replay value={draft.value} place={place} />}
        </div>
      )}
    </div>
  );
}

type ReplayProps = { value: JsonObject } & Required<Pick<PolicyEditorProps, 'place'>>;

/** An answer is shown only while the draft and the saved policy are those that it compared. */
export function Replay({ value, place }: ReplayProps): ReactNode {
  const tenant = useTenant();
  const saved = useRead('GET ~', {}).data?.version;
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: [tenant, 'simulation', saved, value],
    queryFn: () => simulate(tenant, (stored) => place(value, stored)),
    enabled: false,
    gcTime: 0,
  });
  if (!useMay('POST ~/simulate')) return null;
  const button = (
    <button type="button" disabled={isFetching} onClick={() => void refetch()}>
      {isFetching ? 'Replaying…' : 'Replay'}
    </button>
  );
  return (
    <Section card title="Effect on past calls" aside={button}>
      <Problem error={error} />
      {data ? (
        <Effect simulation={data} />
      ) : (
        <p className="muted">
          See which recent calls the draft would judge differently from the saved policy. Nothing
          runs and nothing is saved.
        </p>
      )}
    </Section>
  );
}
