import type { HereDoc, Redirection } from 'unbash';
import { COMPUTED, DOWNLOADED } from '../text/unknown-text.ts';
import type { Frame } from './frame.ts';
import type { LineRecord } from './line-record.ts';
import type { WordExpander } from './word-expander.ts';

export interface Redirections {
  stdin: string | undefined;
  isRedirected: boolean;
  /** Stores a command's output in the files that take it, and returns what is left for a pipe. */
  deliver: (output: string) => string;
}

function hereDocument(node: HereDoc, frame: Frame, words: WordExpander): string {
  const { parts, text } = node.body;
  const value = node.delimiter?.quoted ? text : text.replace(/\\([\\$`])|\\\n/g, '$1');
  return words.texts({ parts, value }, frame).join('\n');
}

export function readRedirections(
  nodes: readonly Redirection[],
  frame: Frame,
  { record, words }: { record: LineRecord; words: WordExpander },
): Redirections {
  let { stdin, isRedirected = false } = frame;
  const outputs: { path: string; append: boolean }[] = [];
  for (const node of nodes) {
    const number = node.descriptor?.type === 'FileDescriptor' ? node.descriptor.value : undefined;
    if (node.type !== 'Redirect') {
      let text = '';
      if (node.type === 'HereDoc') text = hereDocument(node, frame, words);
      else if (node.target) text = words.texts(node.target, frame).join('\n');
      if (number) record.writeFile(frame, `/dev/fd/${number}`, text);
      else stdin = text;
      continue;
    }
    const targets = node.target ? words.fields(node.target, frame).flat() : [];
    const files = targets.filter(
      (target) => !node.operator.endsWith('&') || !/^[\d-]+$/.test(target),
    );
    const paths = record.resolve(frame, files);
    const isOutput = node.operator.includes('>');
    record.add(frame, { paths, writes: isOutput ? paths : [] });
    if (isOutput && (number ?? 1) === 1) {
      outputs.push(...files.map((path) => ({ path, append: node.operator.endsWith('>>') })));
    } else if (!isOutput && !number) {
      const contents = files.flatMap((path) => record.readFile(frame, path) ?? []);
      stdin = contents.length > 0 ? contents.join('\n') : undefined;
      isRedirected = !paths.includes('/dev/null');
      if (node.operator === '<&')
        stdin = record.readFile(frame, `/dev/fd/${targets[0]}`) ?? COMPUTED;
      if (paths.some((path) => path.startsWith('/dev/tcp/'))) stdin = DOWNLOADED;
    }
  }
  const deliver = (output: string): string => {
    for (const { path, append } of outputs) record.writeFile(frame, path, output, { append });
    return outputs.some(({ path }) => !path.startsWith('/dev/')) ? '' : output;
  };
  return { stdin, isRedirected, deliver };
}
