// run_code: what an empty script costs, reads in a script against a client's, and what a model is spared.
import { benchmark, EVERYTHING_ON, smallRead, startLocalPlane } from './local-plane.mjs';
import { medianMs, ms, percentile, report, timeMs } from './measure.mjs';

const READS = 100;
const READ_ROUNDS = 20;
const INVOICES = 40;

const UNPAID = `const { text } = await tools.glob({ pattern: 'invoices/*.json' });
const reads = text.trim().split('\\n').map((path) => tools.read_file({ path }));
const invoices = (await Promise.all(reads)).map(({ text }) => JSON.parse(text));
return invoices.filter((it) => !it.paid).map((it) => it.number);`;

async function compareReads(work, script, client) {
  const times = { script: [], client: [] };
  for (let round = 0; round < 2 * READ_ROUNDS; round += 1) {
    times.script.push(await timeMs(script));
    times.client.push(await timeMs(client));
  }
  const [inScript, fromClient] = Object.values(times).map((all) =>
    percentile(all.slice(READ_ROUNDS), 0.5),
  );
  report(work, {
    figure: ms(inScript),
    reference: `a client's ${ms(fromClient)}`,
    result: `${(inScript / fromClient).toFixed(2)} of it`,
    target: '1.00',
    isMet: inScript <= fromClient,
  });
}

async function countCharacters(call) {
  for (let number = 1; number <= INVOICES; number += 1) {
    const lines = Array.from({ length: 12 }, (_, at) => ({ item: `Part ${at}`, cents: at * 150 }));
    const content = JSON.stringify({ number, paid: number % 10 !== 0, lines }, undefined, 2);
    await call('write_file', { path: `invoices/${number}.json`, content });
  }
  // A model's context holds each call that it wrote, and each result.
  let characters = 0;
  const counted = async (tool, args) => {
    const { for_llm } = await call(tool, args);
    characters += tool.length + JSON.stringify(args).length + for_llm.length;
    return for_llm;
  };
  const paths = (await counted('glob', { pattern: 'invoices/*.json' })).trim().split('\n');
  for (const path of paths) await counted('read_file', { path });
  const without = characters;
  const unpaid = JSON.parse(await counted('run_code', { code: UNPAID }));
  if (unpaid.length !== INVOICES / 10) throw new Error(`The script found ${unpaid.join()}.`);
  const scripted = characters - without;
  report(`Characters that reach the model, to find the unpaid among ${INVOICES} invoices`, {
    figure: `${scripted} in one call`,
    reference: `${without} in ${paths.length + 1}`,
    result: `${((100 * scripted) / without).toFixed(1)}% of them`,
    target: 'fewer',
    isMet: scripted < without,
  });
}

await benchmark(async () => {
  const { call } = await startLocalPlane(EVERYTHING_ON);
  const script = (code) => () => call('run_code', { code });
  const medians = await medianMs({ empty: script(''), datetime: () => call('datetime', {}) }, 200);
  report('An empty script, one in flight', {
    figure: ms(medians.empty),
    reference: `datetime's ${ms(medians.datetime)}`,
    target: 'within 10 ms of it',
    isMet: medians.empty <= medians.datetime + 10,
  });

  const read = await smallRead(call);
  const inOrder = async () => {
    for (let count = 0; count < READS; count += 1) await read();
  };
  const reading = "tools.read_file({ path: 'a.txt' })";
  await compareReads(
    `${READS} reads in a script, one after another`,
    script(`for (let count = 0; count < ${READS}; count++) await ${reading};`),
    inOrder,
  );
  await compareReads(
    `${READS} reads in a script's Promise.all`,
    script(`await Promise.all(Array.from({ length: ${READS} }, () => ${reading}));`),
    inOrder,
  );
  await countCharacters(call);
});
