import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { flushSync } from 'react-dom';
import { Suggestions } from '../ui/filters.tsx';
import { useUnsaved } from '../ui/unsaved.tsx';

interface AdderProps {
  id?: string;
  label?: string;
  placeholder: string;
  options?: string[];
  isSecret?: boolean;
  onAdd: (text: string) => void;
}

/** Takes a word on Enter, or on leaving, so that none is lost by going straight to Save. */
export function Adder({ id, label, placeholder, options, isSecret, onAdd }: AdderProps): ReactNode {
  const [text, setText] = useState('');
  function add(): void {
    if (text.trim()) onAdd(text.trim());
    setText('');
  }
  useUnsaved(text !== '');
  useBeforeClick(text !== '', add);
  return (
    <>
      <input
        id={id}
        className={isSecret ? 'secret' : undefined}
        aria-label={label}
        placeholder={placeholder}
        list={options && `${id}-options`}
        spellCheck={false}
        autoComplete="off"
        value={text}
        onChange={({ target }) => setText(target.value)}
        // Going to another window, to look something up, is not leaving.
        onBlur={({ target }) => target === document.activeElement || add()}
        onKeyDown={({ key, nativeEvent }) => {
          // Rendered at once, since Ctrl-Enter goes on to send the form.
          if (key === 'Enter' && !nativeEvent.isComposing) flushSync(add);
        }}
      />
      {options && <Suggestions id={`${id}-options`} options={options} />}
    </>
  );
}

const isOnControl = ({ target }: Event): boolean =>
  target instanceof Element && target.closest('a, button, summary, [role=switch]') !== null;

/**
 * A word that was added as the mouse went down would move the button from under it. So the field
 * keeps the focus, and `step` is taken, and rendered, just before the button hears of the click.
 */
function useBeforeClick(isOn: boolean, step: () => void): void {
  const onClick = useEffectEvent((event: Event) => isOnControl(event) && flushSync(step));
  useEffect(() => {
    if (!isOn) return undefined;
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    addEventListener('mousedown', (event) => isOnControl(event) && event.preventDefault(), options);
    addEventListener('click', (event) => onClick(event), options);
    return () => listening.abort();
  }, [isOn]);
}
