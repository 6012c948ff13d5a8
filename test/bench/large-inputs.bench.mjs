// Usage: node test/bench/large-inputs.bench.mjs [part of a case's name]
// The file and knowledge tools at their largest inputs, through `toolplane up`: how long each holds
// the gateway's thread, and how much memory it takes.
import { once } from 'node:events';
import iconv from 'iconv-lite';
import { benchmark, startLocalPlane } from './local-plane.mjs';

const HELD_MS_MAX = 100;
const FILE_BYTES = 15e6;
const NOTE_BYTES = 4e6;
const SKILL_FILE_BYTES = 2e6;
const ARGUMENT_BYTES = 900_000;
const PROBE = new URL('./thread-probe.mjs', import.meta.url).href;

function filled(bytes, line, encoding = 'utf8') {
  const one = iconv.encode(line, encoding);
  return Buffer.alloc(bytes - (bytes % one.length), one);
}
function prose(bytes) {
  const word = (index) => ((index * 2654435761) % 60_000).toString(36);
  const words = Array.from({ length: bytes / 4 }, (_, at) => word(at) + (at % 12 ? ' ' : '.\n'));
  return words.join('').slice(0, bytes);
}
const secretLine = `TOKEN=ghp_${'a1B2c3D4e'.repeat(4)}\n`;
const everyComma = { old_string: ',', new_string: ';', replace_all: true };

function casesOf({ call, upload, admin }) {
  const onFile = (content, tool, args, path = 'file') => ({
    bytes: content.length,
    prepare: (user) => upload(user, path, content),
    run: (user) => call(tool, { path, ...args }, user),
  });
  const onNote = (content, tool, args) => onFile(content, tool, args, 'memory/note.md');
  const csv = (line, encoding) => onFile(filled(FILE_BYTES, line, encoding), 'edit', everyComma);
  const written = (path, content) => ({
    bytes: content.length,
    run: (user) => call('write_file', { path, content }, user),
  });
  const note = prose(NOTE_BYTES);
  const query = note.slice(0, 4_000);
  const inVault = (content) => {
    let doc_id;
    return {
      bytes: content.length,
      async prepare() {
        const saved = await admin('vault', { documents: [{ path: 'note.md', content }] });
        doc_id = saved.documents[0].doc_id;
      },
      run: (user) => call('vault_read', { doc_id, max_bytes: 1e6 }, user),
    };
  };
  const saveSkill = async (user) => {
    await upload(user, 'skill/SKILL.md', `---\nname: big\ndescription: Big\n---\n${query}`);
    for (let at = 0; at < 10; at += 1) {
      await upload(user, `skill/${at}`, note.slice(at, at + SKILL_FILE_BYTES));
    }
  };
  const publish = (user) => call('publish_skill', { path: 'skill' }, user);
  const onSkill = (tool, args) => ({
    bytes: 10 * SKILL_FILE_BYTES,
    prepare: (user) => saveSkill(user).then(() => publish(user)),
    run: (user) => call(tool, args, user),
  });
  const long = 'a'.repeat(ARGUMENT_BYTES / 4);

  return {
    'edit: every comma of a CSV': csv('1,2,3,4,5\n'),
    'edit: the same with CRLF': csv('1,2,3,4,5\r\n'),
    'edit: the same in Latin-1': csv('thé,café,3\n', 'latin1'),
    'edit: the same in GBK': csv('张三,北京,这是备注\n', 'gbk'),
    'edit: the same in UTF-16': csv('1,2,3,4,5\n', 'utf16le'),
    'edit: a long text that nearly matches everywhere': onFile(
      Buffer.from(`${'a'.repeat(FILE_BYTES)}b${long}`),
      'edit',
      { old_string: `${long}b${long}`, new_string: 'b' },
    ),
    'edit: a mark into a file of secrets': onFile(
      Buffer.concat([filled(FILE_BYTES, secretLine), Buffer.from('end')]),
      'edit',
      { old_string: 'end', new_string: '[REDACTED]' },
    ),
    'read_file: the last of many lines': onFile(filled(FILE_BYTES, '\n'), 'read_file', {
      offset: FILE_BYTES - 100_000,
    }),
    'read_file: a page of secrets': onFile(filled(FILE_BYTES, secretLine), 'read_file', {}),
    'write_file: the largest argument': written('file', note.slice(0, ARGUMENT_BYTES)),
    'write_file: an append': onFile(filled(FILE_BYTES, 'ascii\n'), 'write_file', {
      content: 'thé',
      append: true,
    }),
    'memory: an upload': { bytes: NOTE_BYTES, run: (user) => upload(user, 'MEMORY.md', note) },
    'memory: an edit of every space': onNote(note, 'edit', { ...everyComma, old_string: ' ' }),
    'memory: an append to empty lines': onNote(filled(NOTE_BYTES, '\n'), 'write_file', {
      content: 'end',
      append: true,
    }),
    'memory: an append to secrets': onNote(filled(NOTE_BYTES, secretLine), 'write_file', {
      content: 'end',
      append: true,
    }),
    memory_get: onNote(note, 'memory_get', { from: 50_000 }),
    memory_search: {
      ...onNote(note),
      run: (user) => call('memory_search', { query, maxResults: 100, depth: 'l1' }, user),
    },
    'vault_read: prose': inVault(note),
    'vault_read: links and code': inVault(String(filled(NOTE_BYTES, '[[a]] `b`\n'))),
    vault_search: {
      ...inVault(note),
      run: (user) => call('vault_search', { query, maxResults: 100 }, user),
    },
    publish_skill: { bytes: 10 * SKILL_FILE_BYTES, prepare: saveSkill, run: publish },
    skill_manage: onSkill('skill_manage', {
      action: 'patch',
      slug: 'big',
      find: 'Big',
      replace: 'Large',
    }),
    use_skill: onSkill('use_skill', { name: 'big' }),
  };
}

await benchmark(async () => {
  const config = {
    tools: { rate_limit_per_hour: 0 },
    tenants: { bench: { agents: { agent: { type: 'predefined', skill_evolve: true } } } },
  };
  const { call, connection, child } = await startLocalPlane(config, {
    nodeFlags: ['--expose-gc', '--import', PROBE],
  });
  const { api_key, admin_key } = connection.tenants.bench;
  async function send(method, route, key, body, headers) {
    const options = { method, body, headers: { authorization: `Bearer ${key}`, ...headers } };
    const reply = await (await fetch(`${connection.http_url}/v1/${route}`, options)).json();
    if (reply.error) throw new Error(reply.error.message);
    return reply;
  }
  const cases = casesOf({
    call,
    upload: (user, path, body) =>
      send('PUT', `files/${path}?agent_id=agent&user_id=${user}`, api_key, body),
    admin: (route, body) =>
      send('POST', `admin/tenants/bench/${route}`, admin_key, JSON.stringify(body), {
        'content-type': 'application/json',
      }),
  });
  const measure = async () => (child.send('next'), (await once(child, 'message'))[0]);

  for (const [index, [name, work]] of Object.entries(cases).entries()) {
    if (!name.includes(process.argv[2] ?? '')) continue;
    await work.prepare?.(`user${index}`);
    await measure();
    await work.run(`user${index}`);
    const { heldMs, resident, allocated } = await measure();
    const size = (used) => `${(used / 1e6).toFixed(0)} MB (${(used / work.bytes).toFixed(1)}×)`;
    const verdict = heldMs > HELD_MS_MAX ? ' (TOO LONG)' : '';
    const memory = `${size(resident)} more resident, ${size(allocated)} allocated with garbage`;
    console.log(`${name}: holds the thread ${heldMs.toFixed(0)} ms${verdict}; ${memory}`);
  }
});
