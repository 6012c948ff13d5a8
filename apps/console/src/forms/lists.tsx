import { createContext, type ReactNode, useContext, useState } from 'react';
import { MASK } from '../api/values.ts';
import { Warning } from '../ui/modal.tsx';
import { Adder } from './adder.tsx';
import { same } from './overlay.ts';
import { RemoveButton, show, UnsetButton } from './plain-fields.tsx';
import { type FieldProps, isSecret, type Schema } from './schema.ts';
import { SuggestionContext } from './suggested.tsx';

/** The lists that limit something only while they have entries, and what they cover without. */
export const OPEN_LISTS: ReadonlyMap<string, string> = new Map([
  ['allow', 'every tool that is not otherwise kept out'],
  ['tool_allow', 'every tool of the server'],
  ['tools', 'every tool'],
  ['agent_ids', 'every agent'],
  ['subcommands', 'every subcommand'],
  ['providers', 'every provider'],
  ['allowed_domains', 'every domain, unless policy is allowlist'],
]);

/** Empty where the names are not the configuration's, as in a tool's arguments. */
export const OpenListContext = createContext<typeof OPEN_LISTS>(new Map());

/**
 * A list that is left out takes its default or the level above's, which may well be more than the
 * nothing on screen, so an emptied one stays. But an empty deny list would switch off its preset's.
 */
function withoutItem({ name, schema, value }: FieldProps, index: number): unknown {
  const left = (Array.isArray(value) ? value : []).toSpliced(index, 1);
  const isLeftOut = same(schema.default, []) || name.startsWith('deny_');
  return left.length === 0 && isLeftOut ? undefined : left;
}

/** A sandbox has an `allowed_domains` too, with no default, and that one is shut when empty. */
const opensWhenEmpty = (schema: Schema, name: string): boolean =>
  name !== 'allowed_domains' || schema.default !== undefined;

interface ListEditing {
  items: unknown[];
  remove: (index: number) => void;
  /** What it means to have no items, and the question before the last one goes. */
  notes: ReactNode;
}

export function useListEditing(props: FieldProps): ListEditing {
  const { name, schema, value, onChange } = props;
  const openLists = useContext(OpenListContext);
  const [isAsking, setAsking] = useState(false);
  const items: unknown[] = Array.isArray(value) ? value : [];
  const all = opensWhenEmpty(schema, name) ? openLists.get(name) : undefined;
  function remove(index: number): void {
    if (all && items.length === 1) setAsking(true);
    else onChange(withoutItem(props, index));
  }
  function answer(isYes: boolean): void {
    setAsking(false);
    if (isYes) onChange(undefined);
  }
  const isEmpty = same(value, []);
  const notes = (
    <>
      {(all ? items.length === 0 : isEmpty) && (
        <p className="hint">
          {all ? `With no entry, this covers ${all}.` : 'An empty list.'}{' '}
          {isEmpty && <UnsetButton name={name} onClick={() => onChange(undefined)} />}
        </p>
      )}
      {isAsking && (
        <Warning title="Lift this limit?" no="Keep the entry" yes="Lift it" onAnswer={answer}>
          Without its last entry, <code>{name}</code> covers {all}. To change the entry, add the new
          one first.
        </Warning>
      )}
    </>
  );
  return { items, remove, notes };
}

export function WordsField(props: FieldProps): ReactNode {
  const { id, name, schema, onChange } = props;
  const options = useContext(SuggestionContext).get(name);
  const { items, remove, notes } = useListEditing(props);
  const isHidden = isSecret(schema.items);
  const textOf = (item: unknown): string => (isHidden ? MASK : show(item));
  return (
    <>
      <div className="words">
        {items.map((item, index) => (
          <span key={index} className="tag plain">
            {textOf(item)}
            <RemoveButton what={`${textOf(item)} from ${name}`} onClick={() => remove(index)} />
          </span>
        ))}
        <Adder
          id={id}
          placeholder={options?.length ? 'Choose or type…' : 'Add…'}
          options={options?.filter((option) => !items.includes(option))}
          isSecret={isHidden}
          onAdd={(it) => onChange([...items, it])}
        />
      </div>
      {notes}
    </>
  );
}
