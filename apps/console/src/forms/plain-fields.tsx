import { X } from 'lucide-react';
import { type ReactNode, useContext, useState } from 'react';
import { MASK } from '../api/values.ts';
import { Suggestions } from '../ui/filters.tsx';
import { type FieldProps } from './schema.ts';
import { SuggestionContext } from './suggested.tsx';

const LONG_TEXT = /^(command|content|message|task|text|tips|when|prompt|old_\w+|new_\w+)$/;

export const show = (value: unknown): string =>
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

/** A blank field is either left out or empty text, and says which. */
export function TextField(props: FieldProps): ReactNode {
  const { id, name, schema, isRequired, value, onChange } = props;
  const options = useContext(SuggestionContext).get(name);
  const text = show(value);
  const mayBeEmpty = !schema.minLength && !schema.format && !schema.pattern;
  const cleared = isRequired && mayBeEmpty ? '' : undefined;
  const shared = {
    id,
    value: text,
    placeholder: value === '' ? 'Empty text' : show(schema.default),
    spellCheck: false,
    autoComplete: 'off',
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value || cleared),
  };
  return (
    <div className="text-field">
      {LONG_TEXT.test(name) || text.includes('\n') ? (
        <textarea {...shared} rows={2} />
      ) : (
        <input {...shared} list={options && `${id}-options`} />
      )}
      {options && <Suggestions id={`${id}-options`} options={options} />}
      {value === undefined && mayBeEmpty && !options && (
        <button
          type="button"
          className="quiet"
          aria-label={`Set ${name} to empty text`}
          onClick={() => onChange('')}
        >
          Empty text
        </button>
      )}
      {value === '' && !isRequired && (
        <UnsetButton name={name} onClick={() => onChange(undefined)} />
      )}
    </div>
  );
}

export function SecretField({ id, name, isRequired, value, onChange }: FieldProps): ReactNode {
  return (
    <SecretInput
      id={id}
      label={name}
      isRequired={isRequired}
      value={show(value)}
      onChange={(it) => onChange(it || undefined)}
    />
  );
}

interface SecretInputProps {
  id?: string;
  label: string;
  isRequired?: boolean;
  value: string;
  onChange: (value: string) => void;
}

/** The end of a line that was copied along with a token is no part of it, and cannot be seen. */
const withoutStrayEnd = (text: string): string => /^(.*)\n+$/.exec(text)?.[1] ?? text;

/** A stored secret can be replaced and never read. One that is pasted may span lines, as a key does. */
export function SecretInput(props: SecretInputProps): ReactNode {
  const { id, label, isRequired, value, onChange } = props;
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
      required={isRequired && !isReplacing}
      autoFocus={isReplacing}
      autoComplete="off"
      spellCheck={false}
      placeholder={isReplacing ? 'Left empty, it stays as it is' : ''}
      value={value === MASK ? '' : value}
      onChange={({ target }) =>
        onChange(withoutStrayEnd(target.value) || (isReplacing ? MASK : ''))
      }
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

export function UnsetButton({ name, onClick }: { name: string; onClick: () => void }): ReactNode {
  return (
    <button type="button" className="quiet" aria-label={`Unset ${name}`} onClick={onClick}>
      Unset
    </button>
  );
}
