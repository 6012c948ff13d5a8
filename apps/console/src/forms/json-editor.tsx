import { type MouseEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import { isObject } from '../api/client.ts';
import { json } from '../ui/format.ts';
import { useUnsaved } from '../ui/unsaved.tsx';

const ROWS_MIN = 3;
const ROWS_MAX = 28;

interface JsonEditorProps {
  id?: string;
  label: string;
  value: unknown;
  onChange: (value: unknown) => void;
  objectOnly?: boolean;
}

function parse(text: string, objectOnly: boolean): { value?: unknown; problem: string } {
  if (text.trim() === '') return { value: objectOnly ? {} : undefined, problem: '' };
  try {
    const value: unknown = JSON.parse(text);
    return { value, problem: objectOnly && !isObject(value) ? 'This must be a JSON object.' : '' };
  } catch (error) {
    return { problem: error instanceof Error ? error.message : 'This is not JSON.' };
  }
}

/** Stops a click that would hide an editor, and so drop its text, before that text is JSON. */
export function keepBrokenJson(event: MouseEvent): void {
  const part = event.currentTarget.closest('details, .section');
  if (
    part?.querySelector<HTMLTextAreaElement>('.json-editor :invalid')?.reportValidity() === false
  ) {
    event.preventDefault();
    event.stopPropagation();
  }
}

/** While its text is not JSON, the form around it cannot be sent. */
export function JsonEditor(props: JsonEditorProps): ReactNode {
  const { id, label, value, onChange, objectOnly = false } = props;
  const area = useRef<HTMLTextAreaElement>(null);
  const [typed, setTyped] = useState({ text: json(value), meaning: json(value) });
  const text = typed.meaning === json(value) ? typed.text : json(value);
  const { problem } = parse(text, objectOnly);
  useEffect(() => area.current?.setCustomValidity(problem), [problem]);
  useUnsaved(problem !== '');

  function edit(next: string): void {
    const parsed = parse(next, objectOnly);
    setTyped({ text: next, meaning: json(parsed.problem ? value : parsed.value) });
    if (!parsed.problem) onChange(parsed.value);
  }
  return (
    <div className="json-editor">
      <textarea
        ref={area}
        id={id}
        aria-label={label}
        aria-invalid={problem !== ''}
        placeholder="JSON"
        spellCheck={false}
        rows={Math.min(Math.max(text.split('\n').length, ROWS_MIN), ROWS_MAX)}
        value={text}
        onChange={({ target }) => edit(target.value)}
      />
      {problem && <p className="complaint">{problem}</p>}
    </div>
  );
}
