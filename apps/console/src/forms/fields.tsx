import { Plus } from 'lucide-react';
import { type ComponentType, type ReactNode, useContext, useId, useState } from 'react';
import { isObject, type JsonObject } from '../api/client.ts';
import { ownValue } from '../api/values.ts';
import { Adder } from './adder.tsx';
import { JsonEditor, keepBrokenJson } from './json-editor.tsx';
import { useListEditing, WordsField } from './lists.tsx';
import { withoutMasterChoice } from './master-only.ts';
import {
  ChoiceField,
  NumberField,
  RemoveButton,
  SecretField,
  SwitchField,
  TextField,
} from './plain-fields.tsx';
import { type FieldProps, isSecret, type Schema, valuesOf, withKey } from './schema.ts';
import { holdsSecrets, SecretEntries } from './secret-entries.tsx';
import { SuggestionContext } from './suggested.tsx';

const OPEN_AT_FIRST = /^(tools|grants|agent_grants|identity|issuers)$/;

const objectForm = (schema: Schema = {}): Schema | undefined =>
  [schema, ...(schema.anyOf ?? [])].find((option) => option.properties);

function controlOf(schema: Schema): ComponentType<FieldProps> {
  if (schema.enum) return ChoiceField;
  if (schema.type === 'boolean') return schema.default === undefined ? ChoiceField : SwitchField;
  if (schema.type === 'integer' || schema.type === 'number') return NumberField;
  if (schema.type === 'string') return isSecret(schema) ? SecretField : TextField;
  if (schema.items?.type === 'string') return WordsField;
  if (objectForm(schema.items)) return ListField;
  if (holdsSecrets(schema)) return SecretEntries;
  if (schema.properties) return ObjectField;
  return valuesOf(schema).type ? MapField : AnyField;
}

interface FieldsProps {
  schema: Schema;
  value: JsonObject;
  onChange: (value: JsonObject) => void;
}

/** One field for each of an object's properties. Keys that the schema lacks are kept. */
export function Fields({ schema, value, onChange }: FieldsProps): ReactNode {
  return (
    <div className="fields">
      {Object.entries(schema.properties ?? {}).map(([name, field]) => (
        <Field
          key={name}
          name={name}
          schema={field}
          isRequired={schema.required?.includes(name)}
          value={ownValue(value, name)}
          onChange={(next) => onChange(withKey(value, name, next))}
        />
      ))}
    </div>
  );
}

function Field(props: Omit<FieldProps, 'id'>): ReactNode {
  const { name, isRequired, value } = props;
  const id = useId();
  const [first] = useState(value);
  const schema = withoutMasterChoice(props.schema, first);
  const [isOpen, setOpen] = useState(value !== undefined || isRequired || OPEN_AT_FIRST.test(name));
  const Control = controlOf(schema);
  if (schema.needsMaster && first === undefined && value === undefined) {
    return (
      <div className="property">
        <div>
          <span className="mono muted">{name}</span>
        </div>
        <p className="hint">Only a master key can set this.</p>
      </div>
    );
  }
  const about = [
    schema.description,
    schema.needsMaster && 'Only a master key can add to it or change it.',
  ]
    .filter(Boolean)
    .join(' ');
  const hint = about && <p className="hint">{about.replaceAll('`', '')}</p>;
  if (Control === ObjectField || Control === ListField || Control === MapField) {
    return (
      <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary onClick={keepBrokenJson}>
          {name} {value === undefined && <span className="hint">not set</span>}
        </summary>
        {isOpen && (
          <div className="nested" role="group" aria-label={name}>
            {hint}
            <Control id={id} {...props} />
          </div>
        )}
      </details>
    );
  }
  return (
    <div className="property">
      <div>
        <label htmlFor={id}>{name}</label>
        {isRequired && <span className="hint"> required</span>}
      </div>
      <div>
        <Control id={id} {...props} schema={schema} />
        {hint}
      </div>
    </div>
  );
}

const unlessEmpty = (object: JsonObject): JsonObject | undefined =>
  Object.keys(object).length > 0 ? object : undefined;

function AnyField({ id, name, value, onChange }: FieldProps): ReactNode {
  return <JsonEditor id={id} label={name} value={value} onChange={onChange} />;
}

function ObjectField({ schema, value, onChange }: FieldProps): ReactNode {
  const object = isObject(value) ? value : {};
  return <Fields schema={schema} value={object} onChange={(it) => onChange(unlessEmpty(it))} />;
}

function ListField(props: FieldProps): ReactNode {
  const { name, schema, onChange } = props;
  const itemSchema = objectForm(schema.items) ?? {};
  const { items, remove, notes } = useListEditing(props);
  // An item given as plain text is short for its one required key.
  const expand = (item: unknown): JsonObject =>
    isObject(item) ? item : { [itemSchema.required?.[0] ?? 'name']: item };
  return (
    <>
      {items.map((item, index) => (
        <div key={index} className="item">
          <header>
            <span className="muted">{index + 1}</span>
            <RemoveButton what={`item ${index + 1} of ${name}`} onClick={() => remove(index)} />
          </header>
          <Fields
            schema={itemSchema}
            value={expand(item)}
            onChange={(next) => onChange(items.with(index, next))}
          />
        </div>
      ))}
      {notes}
      <button type="button" onClick={() => onChange([...items, {}])}>
        <Plus /> Add to {name}
      </button>
    </>
  );
}

function MapField({ id, name, schema, value, onChange }: FieldProps): ReactNode {
  const suggested = useContext(SuggestionContext).get(name);
  const entries = isObject(value) ? value : {};
  const itemSchema = valuesOf(schema);
  const Control = controlOf(itemSchema);
  const blank =
    new Map<unknown, unknown>([
      ['string', ''],
      ['boolean', true],
    ]).get(itemSchema.type) ?? {};
  const set = (key: string, next: unknown): void =>
    onChange(unlessEmpty(withKey(entries, key, next)));
  return (
    <>
      {Object.entries(entries).map(([key, item], index) => (
        <div key={key} className="item">
          <header>
            <label htmlFor={`${id}-${index}`}>{key}</label>
            <RemoveButton what={`${key} from ${name}`} onClick={() => set(key, undefined)} />
          </header>
          <Control
            id={`${id}-${index}`}
            name={key}
            schema={itemSchema}
            isRequired
            value={item}
            onChange={(next) => set(key, next ?? blank)}
          />
        </div>
      ))}
      <Adder
        id={id}
        label={`Add to ${name}`}
        placeholder="Add a name…"
        options={schema.propertyNames?.enum?.map(String) ?? suggested}
        onAdd={(key) => Object.hasOwn(entries, key) || set(key, blank)}
      />
    </>
  );
}
