import { type End, LOWERED, type Marks, RAISED } from '../markdown-lines.ts';
import type { Attributes } from './office-archive.ts';

/** The parts of an equation, with what keeps them apart on one line. */
const PARTS = new Map<string, Marks>([
  ['oMath', ['$', '$']],
  ['num', ['(', ')/']],
  ['den', ['(', ')']],
  ['sup', RAISED],
  ['sub', LOWERED],
  ['lim', LOWERED],
  ['rad', ['√(', ')']],
  ['deg', ['[', ']']],
  ['fName', ['', ' ']],
]);

/** The sign of each construct that has one, unless its properties name another. */
const SIGNS = new Map([
  ['naryPr', '∫'],
  ['accPr', '^'],
  ['barPr', '‾'],
]);

/** What surrounds and what separates the operands of a construct. */
interface Operands {
  open: string;
  close: string;
  separator: string;
  count: number;
}

/** Writes Office's equations on one line. */
export class OfficeEquations {
  private operands: Operands = { open: '', close: '', separator: '', count: 0 };
  private sign = '';

  constructor(
    private readonly within: (marks: Marks) => End,
    private readonly write: (text: string) => void,
  ) {}

  open(name: string, { val = '' }: Attributes): End | undefined {
    const marks = PARTS.get(name);
    if (name === 'begChr') this.operands.open = val;
    if (name === 'endChr') this.operands.close = val;
    if (name === 'sepChr') this.operands.separator = val;
    if (name === 'chr') this.sign = val;
    if (SIGNS.has(name)) {
      this.sign = SIGNS.get(name) ?? '';
      return () => this.write(this.sign);
    }
    if (name === 'd') return this.construct({ open: '(', close: ')', separator: '|', count: 0 });
    if (name === 'mr' || name === 'eqArr') {
      return this.construct({ open: '[', close: ']', separator: ', ', count: 0 });
    }
    if (name !== 'e') return marks && this.within(marks);
    const { operands } = this;
    this.write(operands.count === 0 ? operands.open : operands.separator);
    operands.count += 1;
    return this.construct({ open: '', close: '', separator: '', count: 0 });
  }

  private construct(operands: Operands): End {
    const outer = this.operands;
    this.operands = operands;
    return () => {
      this.write(operands.close);
      this.operands = outer;
    };
  }
}
