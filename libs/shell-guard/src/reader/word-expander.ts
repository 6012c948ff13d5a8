import { forEachChild } from 'unbash';
import type { ParameterExpansionPart, ParsedScript, SyntaxNode, Word, WordPart } from 'unbash';
import { COMPUTED, QUOTED, WORD_BREAK, ABSENT, isKnown } from '../text/unknown-text.ts';
import { expandBraces, markBraces } from './braces.ts';
import { inBranch, type Frame } from './frame.ts';
import type { LineRecord } from './line-record.ts';
import { edited, valuesOf, withDefault } from './parameters.ts';
import { combinations, possibilities } from './readings.ts';

const ALTERNATIVE_LINES_MAX = 4;

/** Bash runs a substitution in an array subscript whenever it does arithmetic on such a text. */
export const hidesSubstitution = (text: string): boolean =>
  /\w\[/.test(text) && /\$\(|`/.test(text.slice(text.search(/\w\[/)));

const isTextTest = (node: SyntaxNode): boolean =>
  (node.type === 'TestUnary' || node.type === 'TestBinary') &&
  !/^-(v|eq|ne|lt|le|gt|ge)$/.test(node.operator);

/** The values of a substitution. In `$(a || b)`, any one of the lines may be all that is printed. */
function substituted(output: string): string[] {
  const whole = output.trimEnd();
  const values = [whole, ...whole.split('\n', ALTERNATIVE_LINES_MAX)];
  // A prediction of another program's output is a reason to refuse, never one to trust.
  return isKnown(whole) ? [...values, COMPUTED] : values;
}

type Quoting = 'bare' | 'quoted' | 'braces';
type Expandable = Pick<Word, 'parts' | 'value'>;

/** Works out what words may expand to, and reads the commands that they hold on the way. */
export class WordExpander {
  constructor(
    private readonly record: LineRecord,
    private readonly readScript: (script: ParsedScript, frame: Frame) => string,
  ) {}

  /** Each possible list of arguments that the word turns into. */
  fields(word: Word, frame: Frame): string[][] {
    if (!word.parts) return [[word.value]];
    return this.join(word.parts, frame, 'bare').map((text) =>
      expandBraces(text, this.record.budget)
        .flatMap((expanded) => expanded.split(WORD_BREAK))
        .filter((field) => field.replaceAll(ABSENT, '') !== '')
        .map((field) => field.replaceAll(QUOTED, '')),
    );
  }

  /** As `fields`, for an item of `name=(…)`. Bash expands the key of `[key]=value` twice. */
  element(word: Word, frame: Frame): string[][] {
    const readings = this.fields(word, frame);
    if (!word.text.startsWith('[')) return readings;
    const keys = readings.map((fields) => /^\[(.*)\]\+?=/s.exec(fields.join(' '))?.[1] ?? '');
    this.checkArithmetic([...keys, ...keys.map((key) => `array[${key}]`)], frame);
    if (!keys.every(isKnown)) this.record.warn(frame, 'hidden_expansion');
    return readings;
  }

  /** Each possible value where the shell does not split words, as in an assignment. */
  texts({ parts, value }: Expandable, frame: Frame): string[] {
    if (!parts) return [value];
    const texts = this.join(parts, frame, 'quoted');
    return texts.map((text) => text.replaceAll(QUOTED, '').replaceAll(WORD_BREAK, ' '));
  }

  /** Reads the commands within a node whose value does not matter, such as a test or a sum. */
  scan(node: SyntaxNode, frame: Frame): void {
    this.record.budget.descend(() => {
      if (node.type === 'Script') this.readScript(node, inBranch(frame));
      else if (isTextTest(node)) this.readOperands(node, frame);
      else if (node.type === 'Word') this.checkArithmetic(this.texts(node, frame), frame);
      else if (node.type === 'ArithmeticWord') this.checkArithmetic(this.texts(node, frame), frame);
      else forEachChild(node, (child) => this.scan(child, frame));
    });
  }

  private readOperands(test: SyntaxNode, frame: Frame): void {
    forEachChild(test, (operand) => {
      if (operand.type === 'Word') this.texts(operand, frame);
    });
  }

  private checkArithmetic(texts: string[], frame: Frame): void {
    const values = texts.flatMap((text) => [text, ...frame.scope.get(text.replace(/^\$/, ''))]);
    if (values.some(hidesSubstitution)) this.record.warn(frame, 'hidden_expansion');
  }

  private join(parts: readonly WordPart[], frame: Frame, quoting: Quoting): string[] {
    return this.record.budget.descend(() => {
      const pieces = parts.map((part) => this.expand(part, frame, quoting));
      const texts = combinations(pieces).map((chosen) => {
        this.record.budget.spend(chosen);
        return chosen.join('');
      });
      return possibilities(texts);
    });
  }

  private expand(part: WordPart, frame: Frame, quoting: Quoting): string[] {
    this.record.budget.spend([part.text]);
    switch (part.type) {
      case 'Literal':
        return [quoting === 'braces' ? markBraces(part.text) : part.value];
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        // The shell ends such a string at a NUL.
        return [QUOTED + (part.value.split('\0')[0] ?? '')];
      case 'DoubleQuoted':
      case 'LocaleString': {
        const mayVanish = /^"\$(@|\{@\}|\{\w+\[@\]\})"$/.test(part.text);
        return this.join(part.parts, frame, 'quoted').map((text) =>
          mayVanish ? text : QUOTED + text,
        );
      }
      case 'BraceExpansion':
        if (quoting === 'quoted') break;
        if (!part.parts) return [markBraces(part.text)];
        return this.join(part.parts, frame, 'braces').map(
          (body) => markBraces('{') + body + markBraces('}'),
        );
      case 'SimpleExpansion':
        return this.split(valuesOf(frame.scope, part.text.slice(1)), frame, quoting);
      case 'ParameterExpansion':
        return this.parameter(part, frame, quoting);
      case 'CommandExpansion':
        return this.split(substituted(this.output(part.script, frame)), frame, quoting);
      case 'ProcessSubstitution': {
        const stdin = part.operator === '>' ? COMPUTED : frame.stdin;
        return [this.record.openPipe(this.output(part.script, { ...frame, stdin }))];
      }
      case 'ArithmeticExpansion':
        this.scan(part, frame);
        return [COMPUTED];
      default:
    }
    forEachChild(part, (child) => this.scan(child, frame));
    return [part.text];
  }

  private output(script: ParsedScript | undefined, frame: Frame): string {
    if (script) return this.readScript(script, inBranch(frame));
    this.record.warn(frame, 'unparsed', 'a substitution cannot be read');
    return COMPUTED;
  }

  private parameter(part: ParameterExpansionPart, frame: Frame, quoting: Quoting): string[] {
    const { parameter, prefix, index, operation } = part;
    if (index) this.scan(index, frame);
    let values = valuesOf(frame.scope, parameter, index?.value);
    if (prefix === '#') values = [COMPUTED];
    if (prefix === '!') {
      this.checkArithmetic(values, frame);
      values = values.flatMap((name) => (isKnown(name) ? valuesOf(frame.scope, name) : COMPUTED));
    }
    values = possibilities(values);

    if (operation?.type === 'Default') {
      const { operand, operator } = operation;
      const others = operand.parts
        ? this.join(operand.parts, frame, quoting)
        : this.split([operand.value], frame, quoting);
      values = this.split(values, frame, quoting);
      values = possibilities(values.flatMap((value) => withDefault(value, operator, others)));
      if (operator.endsWith('=')) {
        const plain = values.map((text) => text.replaceAll(QUOTED, '').replaceAll(WORD_BREAK, ' '));
        this.record.assign(frame, parameter, plain);
      }
      return values;
    }
    if (operation) {
      const isPrompt = operation.type === 'Transform' && operation.operand.value === 'P';
      if (isPrompt || operation.type === 'Unknown') this.record.warn(frame, 'hidden_expansion');
      this.scan(operation, frame);
      values = values.map((value) => edited(value, operation));
    }
    return this.split(values, frame, quoting);
  }

  private split(values: string[], frame: Frame, quoting: Quoting): string[] {
    this.record.budget.spend(values);
    if (quoting === 'quoted') return possibilities(values);
    const texts = frame.scope.get('IFS').flatMap((separators) => {
      this.record.budget.spend([separators, ...values]);
      const breaks = new Set(isKnown(separators) ? separators : ' \t\n');
      const mark = (character: string): string => (breaks.has(character) ? WORD_BREAK : character);
      return values.map((value) => Array.from(value, mark).join(''));
    });
    return possibilities(texts);
  }
}
