import { X } from 'lucide-react';
import { createContext, type ReactNode, useContext, useState } from 'react';
import { Suggestions } from '../ui/filters.tsx';
import { type FieldProps, MASK } from './schema.ts';

const LONG_TEXT = /^(command|content|message|task|text|tips|when|prompt|key|old_\w+|new_\w+)$/;
const SECRET = /^(client_secret|token)$/;

/** Values to offer, by the name of the field. */
export const SuggestionContext = createContext<ReadonlyMap<string, string[]>>(new Map());

const show = (value: unknown): string =>
  typeof value === 'string' ? value : (JSON.stringify(value) ?? '');

export function ChoiceField({ id, schema, value, onChange }: FieldProps): ReactNode {
  const options = schema.enum ?? [true, false];
  return (
    <select
      id={id}
      value={options.indexOf(value)}
      onChange={({ target }) => onChange(options[Number(target.value)])}
    >
      <option value={-1}>
        {schema.default === undefined ? 'Not set' : `Default (${show(schema.default)})`}
      </option>
      {options.map((option, index) => (
        <option key={index} value={index}>
          {show(option)}
        </option>
      ))}
    </select>
  );
}

export function SwitchField({ id, schema, value, onChange }: FieldProps): ReactNode {
  return (
    <input
      id={id}
      type="checkbox"
      role="switch"
      checked={(value ?? schema.default) === true}
      onChange={({ target }) => onChange(target.checked)}
    />
  );
}

export function NumberField({ id, schema, value, onChange }: FieldProps): ReactNode {
  return (
    <input
      id={id}
      type="number"
      min={schema.minimum}
      max={schema.maximum}
      step={schema.type === 'integer' ? 1 : 'any'}
      placeholder={show(schema.default)}
      value={show(value)}
      onChange={({ target }) => onChange(target.value === '' ? undefined : target.valueAsNumber)}
    />
  );
}

export function TextField({ id, name, schema, value, onChange }: FieldProps): ReactNode {
  const options = useContext(SuggestionContext).get(name);
  const text = show(value);
  const shared = {
    id,
    value: text,
    placeholder: show(schema.default),
    spellCheck: false,
    autoComplete: 'off',
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value || undefined),
  };
  if (SECRET.test(name)) {
    return (
      <SecretInput id={id} label={name} value={text} onChange={(it) => onChange(it || undefined)} />
    );
  }
  if (LONG_TEXT.test(name) || text.includes('\n')) return <textarea {...shared} rows={2} />;
  return (
    <>
      <input {...shared} list={options && `${id}-options`} />
      {options && <Suggestions id={`${id}-options`} options={options} />}
    </>
  );
}

interface SecretInputProps {
  id?: string;
  label: string;
  value: string;
  onChange: (value: string) => void;
}

/** A stored secret can be replaced and never read. It may span lines, as a key file does. */
export function SecretInput({ id, label, value, onChange }: SecretInputProps): ReactNode {
  const [isReplacing, setReplacing] = useState(false);
  if (value === MASK && !isReplacing) {
    return (
      <span className="row masked">
        <span className="muted">••••••••</span>
        <button type="button" aria-label={`Replace ${label}`} onClick={() => setReplacing(true)}>
          Replace
        </button>
      </span>
    );
  }
  return (
    <textarea
      id={id}
      className="secret"
      aria-label={label}
      rows={1}
      autoFocus={isReplacing}
      autoComplete="off"
      spellCheck={false}
      placeholder={isReplacing ? 'Left empty, it stays as it is' : ''}
      value={value === MASK ? '' : value}
      onChange={({ target }) => onChange(target.value || (isReplacing ? MASK : ''))}
    />
  );
}

export function RemoveButton({ what, onClick }: { what: string; onClick: () => void }): ReactNode {
  return (
    <button type="button" className="icon" aria-label={`Remove ${what}`} onClick={onClick}>
      <X />
    </button>
  );
}

interface AdderProps {
  id?: string;
  label?: string;
  placeholder: string;
  options?: string[];
  onAdd: (text: string) => void;
}

/** Takes a word on Enter, or on leaving, so that none is lost by going straight to Save. */
export function Adder({ id, label, placeholder, options, onAdd }: AdderProps): ReactNode {
  const [text, setText] = useState('');
  function add(): void {
    if (text.trim()) onAdd(text.trim());
    setText('');
  }
  return (
    <>
      <input
        id={id}
        aria-label={label}
        placeholder={placeholder}
        list={options && `${id}-options`}
        spellCheck={false}
        autoComplete="off"
        value={text}
        onChange={({ target }) => setText(target.value)}
        onBlur={add}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || event.ctrlKey || event.metaKey) return;
          event.preventDefault();
          add();
        }}
      />
      {options && <Suggestions id={`${id}-options`} options={options} />}
    </>
  );
}

export function WordsField({ id, name, value, onChange }: FieldProps): ReactNode {
  const options = useContext(SuggestionContext).get(name);
  const items: unknown[] = Array.isArray(value) ? value : [];
  const remove = (index: number): void =>
    onChange(items.length > 1 ? items.toSpliced(index, 1) : undefined);
  return (
    <div className="words">
      {items.map((item, index) => (
        <span key={index} className="tag plain">
          {show(item)}
          <RemoveButton what={`${show(item)} from ${name}`} onClick={() => remove(index)} />
        </span>
      ))}
      <Adder
        id={id}
        placeholder="Add…"
        options={options}
        onAdd={(it) => onChange([...items, it])}
      />
    </div>
  );
}
