import { type KeyboardEvent, type ReactNode, useState } from 'react';
import type { JsonObject } from '../api/client.ts';
import { useMay } from '../api/hooks.ts';
import { Section } from '../ui/page.tsx';
import { Arguments } from '../ui/text.tsx';
import { Fields } from './fields.tsx';
import { JsonEditor, keepBrokenJson } from './json-editor.tsx';
import type { Schema } from './schema.ts';

interface SchemaFormProps {
  label: string;
  /** Without one there is only the JSON editor. */
  schema?: Schema;
  value: JsonObject;
  onChange: (value: JsonObject) => void;
}

export function SchemaForm({ label, schema, value, onChange }: SchemaFormProps): ReactNode {
  const [wantsJson, setWantsJson] = useState(false);
  if (!useMay()) return <Values label={label} schema={schema} value={value} />;
  const isTyped = schema?.properties !== undefined;
  const isBare = isTyped && Object.keys(schema.properties ?? {}).length === 0;
  return (
    <div className="section">
      <header>
        <h2>{label}</h2>
        {isTyped && (
          <div className="segments" onClickCapture={keepBrokenJson}>
            <button type="button" aria-pressed={!wantsJson} onClick={() => setWantsJson(false)}>
              Form
            </button>
            <button type="button" aria-pressed={wantsJson} onClick={() => setWantsJson(true)}>
              JSON
            </button>
          </div>
        )}
      </header>
      {isBare && !wantsJson && <p className="muted">There is nothing to fill in.</p>}
      {isTyped && !wantsJson ? (
        <Fields schema={schema} value={value} onChange={onChange} />
      ) : (
        <JsonEditor
          objectOnly
          label={`${label} as JSON`}
          value={value}
          onChange={(next) => onChange(next as JsonObject)}
        />
      )}
    </div>
  );
}

/** What the form would show, for someone who cannot save it. */
function Values({ label, schema, value }: Omit<SchemaFormProps, 'onChange'>): ReactNode {
  const shown = Object.entries(value).filter(
    ([key]) => !schema?.properties || key in schema.properties,
  );
  return (
    <Section title={label}>
      {shown.length > 0 ? (
        <Arguments whole value={Object.fromEntries(shown)} />
      ) : (
        <p className="muted">Nothing is set here.</p>
      )}
    </Section>
  );
}

interface FormProps {
  onSubmit: () => void;
  /** Buttons, which stay in sight at the bottom. */
  footer: ReactNode;
  /** Lets Enter send it. A longer form would go with the fields below still unread. */
  isShort?: boolean;
  children: ReactNode;
}

export function Form({ onSubmit, footer, isShort, children }: FormProps): ReactNode {
  function takeEnter(event: KeyboardEvent<HTMLFormElement>): void {
    const { key, ctrlKey, metaKey, target, currentTarget: form } = event;
    if (key !== 'Enter' || event.nativeEvent.isComposing || !(target instanceof Element)) return;
    if (target.closest('dialog') !== form.closest('dialog')) return;
    const isChord = ctrlKey || metaKey;
    if (!isChord && !target.matches('input, .secret')) return;
    event.preventDefault();
    if (isChord || isShort) form.querySelector<HTMLButtonElement>('footer .primary')?.click();
  }
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
      onKeyDown={takeEnter}
    >
      {children}
      <footer>{useMay() ? footer : <p className="muted">A viewer cannot save changes.</p>}</footer>
    </form>
  );
}
