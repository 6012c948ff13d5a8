import { type ReactNode, useState } from 'react';
import type { JsonObject } from '../api/client.ts';
import { useMay } from '../api/hooks.ts';
import { Fields } from './fields.tsx';
import { JsonEditor } from './json-editor.tsx';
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
  const isTyped = schema?.properties !== undefined;
  const isBare = isTyped && Object.keys(schema.properties ?? {}).length === 0;
  return (
    <div className="section">
      <header>
        <h2>{label}</h2>
        {isTyped && (
          <div className="segments">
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

interface FormProps {
  onSubmit: () => void;
  /** Buttons, which stay in sight at the bottom. */
  footer: ReactNode;
  children: ReactNode;
}

export function Form({ onSubmit, footer, children }: FormProps): ReactNode {
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
      onKeyDown={({ key, ctrlKey, metaKey, currentTarget: form }) => {
        if (key !== 'Enter' || !(ctrlKey || metaKey)) return;
        // Leaving a field hands over what is still being typed in it.
        const submit = form.querySelector<HTMLButtonElement>('footer .primary');
        submit?.focus();
        setTimeout(() => submit?.click());
      }}
    >
      {children}
      <footer>{useMay() ? footer : <p className="muted">A viewer cannot save changes.</p>}</footer>
    </form>
  );
}
