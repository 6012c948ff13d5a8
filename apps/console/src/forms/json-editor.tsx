import { type ReactNode, useEffect, useRef, useState } from 'react';
import { isObject } from '../api/client.ts';
import { json } from '../ui/format.ts';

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

/** While its text is not JSON, the form around it cannot be sent. */
export function JsonEditor(props: JsonEditorProps): ReactNode {
  const { id, label, value, onChange, objectOnly = false } = props;
  const area = useRef<HTMLTextAreaElement>(null);
  const [typed, setTyped] = useState({ text: json(value), meaning: json(value) });
  const text = typed.meaning === json(value) ? typed.text : json(value);
  const { problem } = parse(text, objectOnly);
  useEffect(() => area.current?.setCustomValidity(problem), [problem]);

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
