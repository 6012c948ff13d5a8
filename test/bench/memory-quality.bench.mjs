// Usage: node test/bench/memory-quality.bench.mjs FOLDER          holding perlfaq1.pod to perlfaq9.pod
//        node test/bench/memory-quality.bench.mjs locomo10.json   conversations in LoCoMo's format
// How often a right file is among the first five, for memory_search and for textbook BM25.
import fs from 'node:fs';
import path from 'node:path';
import { withLocalPlane } from './local-plane.mjs';

const TOP = 5;
const ANSWERS_IN_FILE = 4;

/** The questions are removed, and unrelated answers share a file, as the topics of a day do. */
function fromPerlFaq(folder) {
  const entries = fs
    .readdirSync(folder)
    .filter((name) => /^perlfaq\d\.pod$/.test(name))
    .flatMap((name) =>
      fs
        .readFileSync(path.join(folder, name), 'utf8')
        .split(/^=head2 /m)
        .slice(1),
    )
    .map((entry) => /^(.*?)\n\n(.*)/s.exec(entry.replace(/X<[^>]*>/g, '').split(/^=head1/m)[0]));
  const fileCount = Math.ceil(entries.length / ANSWERS_IN_FILE);
  const files = new Map();
  const questions = entries.map(([, query, answer], index) => {
    const file = `memory/${index % fileCount}.md`;
    files.set(file, (files.get(file) ?? '') + answer);
    return { query, right: [file] };
  });
  return [{ files, questions }];
}

function fromLocomo(file) {
  return JSON.parse(fs.readFileSync(file, 'utf8')).map(({ conversation, qa }) => {
    const files = new Map();
    const fileOfTurn = new Map();
    for (const [key, turns] of Object.entries(conversation)) {
      if (!/^session_\d+$/.test(key)) continue;
      const day = new Date(`${conversation[`${key}_date_time`].split(' on ')[1]} UTC`);
      const name = `memory/${day.toISOString().slice(0, 10)}.md`;
      const lines = turns.map(({ speaker, text }) => `${speaker}: ${text}\n`);
      files.set(name, (files.get(name) ?? '') + lines.join(''));
      for (const { dia_id } of turns) fileOfTurn.set(dia_id, name);
    }
    const questions = qa.map(({ question, evidence = [] }) => ({
      query: question,
      right: evidence.flatMap((id) => fileOfTurn.get(id) ?? []),
    }));
    return { files, questions: questions.filter(({ right }) => right.length > 0) };
  });
}

function textbookBm25(files) {
  const wordsOf = (text) => text.toLowerCase().match(/\w+/g) ?? [];
  const documents = [...files].map(([name, text]) => {
    const counts = new Map();
    for (const word of wordsOf(text)) counts.set(word, (counts.get(word) ?? 0) + 1);
    return { name, counts, length: wordsOf(text).length };
  });
  const averageLength = documents.reduce((sum, { length }) => sum + length, 0) / files.size;
  return (query) => {
    const scored = documents.map((document) => ({ ...document, score: 0 }));
    for (const word of wordsOf(query)) {
      const holders = scored.filter(({ counts }) => counts.has(word));
      const rarity = Math.log(1 + (files.size - holders.length + 0.5) / (holders.length + 0.5));
      for (const holder of holders) {
        const count = holder.counts.get(word);
        holder.score +=
          (rarity * count * 2.2) / (count + 0.3 + (0.9 * holder.length) / averageLength);
      }
    }
    return scored
      .sort((a, b) => b.score - a.score)
      .slice(0, TOP)
      .map(({ name }) => name);
  };
}

const [source] = process.argv.slice(2);
if (!source) throw new Error('Name a folder with the Perl FAQ, or a LoCoMo file.');
const sets = source.endsWith('.json') ? fromLocomo(source) : fromPerlFaq(source);

await withLocalPlane(async (call) => {
  const counts = { questions: 0, ours: 0, textbook: 0 };
  for (const [index, { files, questions }] of sets.entries()) {
    const user = `user ${index}`;
    for (const [path, content] of files) await call('write_file', { path, content }, user);
    const textbook = textbookBm25(files);
    for (const { query, right } of questions) {
      const { results } = await call('memory_search', { query, maxResults: TOP }, user);
      counts.questions += 1;
      counts.ours += Number(results.some((hit) => right.includes(hit.path)));
      counts.textbook += Number(textbook(query).some((name) => right.includes(name)));
    }
  }
  const share = (count) => `${((100 * count) / counts.questions).toFixed(1)}%`;
  console.log(
    `${counts.questions} questions: memory_search ${share(counts.ours)}, textbook BM25 ${share(counts.textbook)}`,
  );
});
