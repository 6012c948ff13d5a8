import { parse } from 'unbash';
import type * as Syntax from 'unbash';
import { ABSENT, COMPUTED, WORD_BREAK, derivedFrom } from '../text/unknown-text.ts';
import { inBranch, type Frame } from './frame.ts';
import type { LineRecord } from './line-record.ts';
import { ProgramFollower } from './program-follower.ts';
import { combinations } from './readings.ts';
import { readRedirections, type Redirections } from './redirections.ts';
import { POSITIONAL } from './scope.ts';
import { spellingHazard } from './spelling.ts';
import { WordExpander } from './word-expander.ts';

type Runnable = Syntax.Statement | Syntax.CompoundList | Syntax.PipelineNode | Syntax.AndOr;

interface Definition {
  node: Syntax.Function;
  frame: Frame;
  wasCalled: boolean;
}

/** Walks a script as the shell would run it. Each method returns what its node may print. */
export class ScriptReader {
  private readonly words: WordExpander;
  private readonly programs: ProgramFollower;
  private readonly definitions = new Map<string, Definition[]>();

  constructor(private readonly record: LineRecord) {
    this.words = new WordExpander(record, (script, frame) => this.script(script, frame));
    this.programs = new ProgramFollower(record, (source, frame) => this.source(source, frame));
  }

  source(source: string, frame: Frame): string {
    this.record.budget.spend([source]);
    return this.script(parse(source), frame);
  }

  /** A function that is never called by name may still be run, by a trap or another shell. */
  finish(): void {
    for (const namesakes of this.definitions.values()) {
      for (const definition of namesakes) {
        if (!definition.wasCalled) this.call(definition, [COMPUTED], definition.frame);
      }
    }
  }

  private script(script: Syntax.ParsedScript, frame: Frame): string {
    const [error] = script.errors ?? [];
    if (error) this.record.warn(frame, 'unparsed', error.message);
    return this.sequence(script.commands, frame);
  }

  private sequence(nodes: readonly Runnable[], frame: Frame): string {
    return nodes.map((node) => this.read(node, frame)).join('');
  }

  private read(node: Runnable, frame: Frame): string {
    switch (node.type) {
      case 'Statement':
        if (!node.background) return this.read(node.command, frame);
        return this.read(node.command, { ...inBranch(frame), isConcurrent: true });
      case 'CompoundList':
        return this.sequence(node.commands, frame);
      case 'AndOr':
        return this.andOr(node, frame);
      case 'Pipeline':
        return this.pipeline(node, frame);
      case 'Command':
        return this.simple(node, { ...frame, site: `${frame.site}/${node.pos}` });
      default:
        return this.record.budget.descend(() => this.compound(node, frame));
    }
  }

  private compound(node: Exclude<Syntax.CommandNode, Syntax.Command>, frame: Frame): string {
    switch (node.type) {
      case 'Redirected': {
        const { deliver, ...input } = this.redirections(node.redirects, frame);
        return deliver(this.read(node.command, { ...frame, ...input }));
      }
      case 'BraceGroup':
        return this.read(node.body, frame);
      case 'Subshell':
        return this.read(node.body, inBranch(frame));
      case 'Coproc':
        return this.read(node.body, { ...inBranch(frame), stdin: COMPUTED, isConcurrent: true });
      case 'If': {
        const arms = [[node.then], ...node.elif.map((arm) => [arm.clause, arm.then])];
        if (node.else) arms.push([node.else]);
        return this.read(node.clause, frame) + this.alternatives(arms, frame);
      }
      case 'Case':
        for (const word of [node.word, ...node.items.flatMap((item) => item.pattern)]) {
          this.words.texts(word, frame);
        }
        return this.alternatives(
          node.items.map((item) => [item.body]),
          frame,
        );
      case 'While':
        return this.loop(frame, (round) => this.sequence([node.clause, node.body], round));
      case 'For':
      case 'Select':
        return this.forEach(node, frame);
      case 'ArithmeticFor':
        for (const sum of [node.initialize, node.test, node.update]) {
          if (sum) this.words.scan(sum, frame);
        }
        return this.loop(frame, (round) => this.read(node.body, round));
      case 'Function':
        this.define(node, frame);
        return '';
      case 'TestCommand':
        this.words.scan(node, frame);
        return '';
      case 'ArithmeticCommand':
        this.words.scan(node, frame);
        // Two words in a row are no sum, and a plain `sh` runs them as a command in two subshells.
        return /^[^$`]*\w\s+\/?\w/.test(node.body) ? this.source(node.body, inBranch(frame)) : '';
    }
  }

  private alternatives(arms: readonly (readonly Runnable[])[], frame: Frame): string {
    const outputs = arms.map((arm) => {
      const branch = inBranch(frame);
      const output = this.sequence(arm, branch);
      branch.scope.merge();
      return output;
    });
    return outputs.join('');
  }

  /** Within a run of `&&`, each command can count on the ones before it. */
  private andOr({ commands, operators }: Syntax.AndOr, frame: Frame): string {
    const arms: Runnable[][] = [];
    for (const [index, command] of commands.slice(1).entries()) {
      const continues = operators[index] === '&&' && operators[index - 1] === '&&';
      if (continues) arms.at(-1)?.push(command);
      else arms.push([command]);
    }
    return this.sequence(commands.slice(0, 1), frame) + this.alternatives(arms, frame);
  }

  private pipeline({ commands }: Syntax.Pipeline, frame: Frame): string {
    if (commands.length < 2) return this.sequence(commands, frame);
    let { stdin } = frame;
    for (const command of commands) {
      // What seems silent may still print, on a descriptor that is not followed.
      stdin = this.read(command, { ...inBranch(frame), stdin, isConcurrent: true }) || COMPUTED;
    }
    return stdin ?? '';
  }

  private loop(frame: Frame, readRound: (frame: Frame) => string, variable?: string): string {
    const round = inBranch(frame);
    let output = readRound(round);
    if (round.scope.widen({ except: variable })) output += readRound(round);
    round.scope.merge();
    return output;
  }

  private forEach(node: Syntax.For | Syntax.Select, frame: Frame): string {
    const items =
      node.wordlist?.flatMap((word) => this.words.fields(word, frame).flat()) ??
      frame.scope.get(POSITIONAL).flatMap((array) => array.split(WORD_BREAK));
    const readRound = (round: Frame): string => {
      this.record.assign(round, node.name.value, items.length > 0 ? items : [ABSENT]);
      return this.read(node.body, round);
    };
    return this.loop(frame, readRound, node.name.value);
  }

  private redirections(nodes: readonly Syntax.Redirection[], frame: Frame): Redirections {
    return readRedirections(nodes, frame, { record: this.record, words: this.words });
  }

  private simple(node: Syntax.Command, frame: Frame): string {
    const words = node.name ? [node.name, ...node.args] : [];
    const readings = combinations(words.map((word) => this.argument(word, frame)));
    const { deliver, ...input } = this.redirections(node.redirects, frame);
    const hazard = spellingHazard(node.name, readings);
    if (hazard) this.record.warn(frame, hazard);
    if (input.stdin !== frame.stdin && readings.some((reading) => reading.at(-1)?.[0] === 'exec')) {
      this.record.shellInput = input.stdin;
    }

    const assignments = node.prefix.filter((item) => item.type === 'Assignment');
    const isTemporary = node.name !== undefined && assignments.length > 0;
    const own = { ...(isTemporary ? inBranch(frame) : frame), ...input };
    for (const assignment of assignments) this.assign(assignment, own);

    const outputs = readings.map((reading) => {
      const branch = readings.length > 1 ? inBranch(own) : own;
      const output = this.invoke(reading.flat(), branch);
      return { branch, output };
    });
    if (readings.length > 1) for (const { branch } of outputs) branch.scope.merge();
    if (isTemporary) own.scope.merge({ except: assignments.map(({ name }) => name) });
    return deliver([...new Set(outputs.map(({ output }) => output))].join('\n'));
  }

  private argument(word: Syntax.CommandArgument, frame: Frame): string[][] {
    if (word.type === 'Word') return this.words.fields(word, frame);
    return this.assignedValues(word, frame).map((value) => [`${word.name}=${value}`]);
  }

  private assign(assignment: Syntax.Assignment, frame: Frame): void {
    this.record.assign(frame, assignment.name, this.assignedValues(assignment, frame));
  }

  private assignedValues(assignment: Syntax.Assignment, frame: Frame): string[] {
    const { name, value, index, append } = assignment;
    if (index) this.words.scan(index, frame);
    const values =
      value.type === 'Word'
        ? this.words.texts(value, frame)
        : combinations(value.elements.map((item) => this.words.element(item, frame))).map((items) =>
            items.flat().join(WORD_BREAK),
          );
    if (!append && !index) return values;
    const joint = index || value.type === 'ArrayValue' ? WORD_BREAK : '';
    const before = frame.scope.get(name, { unset: '' });
    const extended = combinations([before, values]).map((pair) => pair.join(joint));
    return index ? [...values, ...extended] : extended;
  }

  private define(node: Syntax.Function, frame: Frame): void {
    const namesakes = this.definitions.get(node.name.value) ?? [];
    namesakes.push({ node, frame, wasCalled: false });
    this.definitions.set(node.name.value, namesakes);
  }

  private invoke(argv: string[], frame: Frame): string {
    const [name = '', ...args] = argv;
    const functions = this.definitions.get(name) ?? [];
    // The definition may not have been reached, so the name is judged as a program too.
    const output = this.programs.follow(argv, frame);
    return output + functions.map((definition) => this.call(definition, args, frame)).join('');
  }

  private call(definition: Definition, args: string[], caller: Frame): string {
    const name = definition.node.name.value;
    this.record.budget.spend([name, ...args]);
    const rounds = caller.calls.filter((called) => called === name).length;
    if (rounds > 0 && caller.isConcurrent) this.record.warn(caller, 'fork_bomb');
    if (rounds > 1) return derivedFrom(...args);
    definition.wasCalled = true;
    const calls = [...caller.calls, name];
    const frame = { ...inBranch(caller), calls, isConcurrent: false };
    frame.scope.set(POSITIONAL, [args.length > 0 ? args.join(WORD_BREAK) : ABSENT]);
    const output = this.read(definition.node.body, frame);
    frame.scope.merge({ except: [POSITIONAL] });
    return output;
  }
}
