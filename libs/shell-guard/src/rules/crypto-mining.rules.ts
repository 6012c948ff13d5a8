import { eitherOf, setOf } from '../text/names.ts';
import { anyOf, rulesOf, type ShellRule } from './shell-rule.ts';

const MINER = eitherOf([
  /^(xmrig|xmr-stak|minerd|minergate|t-rex)($|[-_.\d])/,
  /^(cpu|cg|bfg|sg|cc|eth|nb|lol|g|phoenix|nano|srb|bz|nheq|teamred)miner($|[-_.\d])/,
]);
const HANDLES_TEXT = setOf('echo printf grep egrep fgrep rg ag git sed awk');

export const cryptoMining: ShellRule[] = rulesOf('crypto_mining', [
  {
    reason: 'Mining is not what this machine is for.',
    matches: anyOf(
      ({ program }) => MINER.test(program),
      ({ family, args }) =>
        !HANDLES_TEXT.has(family) &&
        args.some((argument) => /^(\S{1,16}=)?stratum\d?\+\w+:\/\/|^--donate-level/.test(argument)),
    ),
    blocks: ['./xmrig-6.21 -B', 'nohup cpuminer &', './worker -o stratum+tcp://example.test:3333'],
    allows: ['grep -ri xmrig logs', 'grep stratum+tcp:// app.log', 'python3 pdfminer.py'],
  },
]);
