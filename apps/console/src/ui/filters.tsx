import { Plus } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useId, useState } from 'react';
import { Link } from 'react-router';
import { useMay } from '../api/hooks.ts';
import { useAddress } from './address.ts';
import { words } from './format.ts';

const TYPING_MS = 250;

interface FilterProps {
  /** The query parameter that it sets. */
  name: string;
  label: string;
  options?: readonly string[];
}

/** `any` names the empty choice. Without it, the first option stands in. */
export function SelectFilter(
  props: FilterProps & { any?: string; show?: (option: string) => string },
): ReactNode {
  const { name, label, options = [], any, show = words } = props;
  const address = useAddress();
  const value = address.get(name) || (any ? '' : options[0]);
  return (
    <select
      aria-label={label}
      value={value}
      onChange={({ target }) => address.set({ [name]: target.value })}
    >
      {any && <option value="">{any}</option>}
      {[...new Set(value ? [...options, value] : options)].map((option) => (
        <option key={option} value={option}>
          {show(option)}
        </option>
      ))}
    </select>
  );
}

export function TextFilter({ name, label, options = [] }: FilterProps): ReactNode {
  const address = useAddress();
  const suggestions = useId();
  const value = address.get(name);
  const [typed, setTyped] = useState<string>();
  const apply = (): void => address.set({ [name]: typed }, { replace: true });
  const commit = useEffectEvent(apply);
  if (typed === value) setTyped(undefined);
  useEffect(() => {
    if (typed === undefined) return undefined;
    const timer = setTimeout(commit, TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <>
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        list={options.length > 0 ? suggestions : undefined}
        spellCheck={false}
        value={typed ?? value}
        onChange={({ target }) => setTyped(target.value)}
        // A button pressed right after typing must act on what was typed.
        onBlur={() => typed !== undefined && apply()}
      />
      <Suggestions id={suggestions} options={options} />
    </>
  );
}

/** The address holds an instant, and the field shows it in the reader's time zone. */
export function TimeFilter({ name, label }: FilterProps): ReactNode {
  const address = useAddress();
  const at = new Date(address.get(name));
  const local = new Date(at.getTime() - at.getTimezoneOffset() * 60_000);
  return (
    <label className="prefixed">
      <span>{label}</span>
      <input
        type="datetime-local"
        max="9999-12-31T23:59"
        value={local.toJSON()?.slice(0, 16) ?? ''}
        onChange={({ target }) =>
          address.set({ [name]: new Date(target.value).toJSON() }, { replace: true })
        }
      />
    </label>
  );
}

export function Suggestions({
  id,
  options,
}: {
  id: string;
  options: readonly string[];
}): ReactNode {
  return (
    <datalist id={id}>
      {options.map((option) => (
        <option key={option} value={option} />
      ))}
    </datalist>
  );
}

export function NewButton({ noun }: { noun: string }): ReactNode {
  const address = useAddress();
  if (!useMay()) return null;
  return (
    <Link className="button primary" to={address.with({ new: '1', open: '' })}>
      <Plus /> New {noun}
    </Link>
  );
}
