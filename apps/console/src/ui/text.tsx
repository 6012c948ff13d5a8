import { Check, Copy } from 'lucide-react';
import { Fragment, type ReactNode, useState } from 'react';
import { isObject } from '../api/client.ts';
import { json } from './format.ts';
import { Section } from './page.tsx';
import { announce } from './toasts.tsx';

const COPIED_MS = 1_500;
const MARKS_MAX = 2_000;
/** Characters that draw nothing, or that reorder their neighbours. */
const UNSEEN = /((?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}])/u;

const codeOf = (character: string): string =>
  `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;

/** Text as it is, with nothing that could hide from someone who is about to approve it. */
export function Exact({ text }: { text: string }): ReactNode {
  const parts = text.split(UNSEEN);
  if (parts.length > MARKS_MAX) {
    return parts.map((part, index) => (index % 2 === 0 ? part : `‹${codeOf(part)}›`)).join('');
  }
  return parts.map((part, index) =>
    index % 2 === 0 ? part : <mark key={index}>{codeOf(part)}</mark>,
  );
}

export function CopyButton({ text, label }: { text: string; label: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
      setTimeout(() => setCopied(false), COPIED_MS);
    } catch {
      announce('The browser does not allow copying here. Select the text instead.', 'warning');
    }
  }
  return (
    <button type="button" className="icon" aria-label={`Copy ${label}`} onClick={() => void copy()}>
      {copied ? <Check /> : <Copy />}
    </button>
  );
}

interface CodeProps {
  value: unknown;
  label: string;
  /** Never scrolls, so that no part can be overlooked. */
  whole?: boolean;
}

export function Code({ value, label, whole }: CodeProps): ReactNode {
  const text = typeof value === 'string' ? value : json(value);
  return (
    <div className={whole ? 'code whole' : 'code'}>
      <pre tabIndex={whole ? undefined : 0}>
        <Exact text={text} />
      </pre>
      <CopyButton text={text} label={label} />
    </div>
  );
}

/** One block for each argument, so that a command or a file reads as it would be used. */
export function Arguments({ value, whole }: { value: unknown; whole?: boolean }): ReactNode {
  if (!isObject(value)) return <Code value={value} label="the arguments" whole={whole} />;
  if (Object.keys(value).length === 0) return <p className="muted">No arguments.</p>;
  return (
    <dl className="arguments">
      {Object.entries(value).map(([name, argument]) => (
        <Fragment key={name}>
          <dt>
            <Exact text={name} />
          </dt>
          <dd>
            <Code value={argument} label={name} whole={whole} />
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}

/** Names and values. Those with no value are left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }): ReactNode {
  const known = Object.entries(of).filter(([, value]) => Boolean(value) || value === 0);
  return (
    <dl className="facts">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Longer texts, each under its name. Empty ones are left out. */
export function Texts({ of }: { of: Record<string, string> }): ReactNode {
  return Object.entries(of).map(
    ([title, text]) =>
      text && (
        <Section key={title} title={title}>
          <Code value={text} label={`the ${title.toLowerCase()}`} />
        </Section>
      ),
  );
}
