// A project owns the schemas that it declares ({ name, migrations }) or creates tables in. Only it
// may name them in SQL; a library's schema also belongs to the services that import the library.
// Where a library keeps tables in its host's schema, the host may name only those that it creates.
import fs from 'node:fs';
import ts from 'typescript';
import { codeFilesOf, dependenciesOf, listProjects } from '../projects/projects.mjs';

const CREATED = /\bCREATE\s+(?:UNLOGGED\s+)?TABLE\s+(?:IF\s+NOT\s+EXISTS\s+)?"?(\w+)"?\."?(\w*)/gi;
const SQL = /\b(?:SELECT|FROM|JOIN|INTO|UPDATE|TABLE|TRUNCATE|REFERENCES|INDEX)\b/;
const LOWER_CASE_SQL = /^\s*(?:select|insert|update|delete|truncate|with|create|alter|drop)\s/;
const QUALIFIED = /(?<![\w.])"?(\w+)"?\.["\w]/g;
const INTRODUCED = /\b(?:FROM|JOIN|INTO|UPDATE|TABLE|TRUNCATE|REFERENCES|USING)\s+"?(\w+)"?\./gi;

function nodesOf(file) {
  const nodes = [];
  const collect = (node) => {
    nodes.push(node);
    ts.forEachChild(node, collect);
  };
  collect(ts.createSourceFile(file, fs.readFileSync(file, 'utf8'), ts.ScriptTarget.Latest, true));
  return nodes;
}

/** The text of a string, a template or a constant. What cannot be known reads as `unknown`. */
function textOf(node, constants) {
  if (ts.isStringLiteralLike(node)) return node.text;
  if (ts.isIdentifier(node)) return constants.get(node.text) ?? 'unknown';
  if (!ts.isTemplateExpression(node)) return 'unknown';
  const spans = node.templateSpans.map(
    ({ expression, literal }) => textOf(expression, constants) + literal.text,
  );
  return node.head.text + spans.join('');
}

const propertyOf = (object, name) => object.properties.find((one) => one.name?.text === name);
const capturesOf = (text, pattern) => [...text.matchAll(pattern)].map(([, name]) => name);

function schemasNamedIn(sql) {
  // `FROM runs JOIN x ON runs.id = ...` names a table or an alias, whatever schemas there are.
  const isTable = (name) => new RegExp(`[\\s.]"?${name}"?(?![\\w."])`).test(sql);
  const elsewhere = capturesOf(sql.replace(/'[^']*'/g, "''"), QUALIFIED);
  return [...capturesOf(sql, INTRODUCED), ...elsewhere.filter((name) => !isTable(name))];
}

function survey(project) {
  const nodes = codeFilesOf(project).flatMap(nodesOf);
  const constants = new Map(
    nodes
      .filter(ts.isVariableDeclaration)
      .filter(({ initializer }) => initializer && ts.isStringLiteralLike(initializer))
      .map(({ name, initializer }) => [name.text, initializer.text]),
  );
  const owned = new Set();
  const created = new Set();
  const uses = [];
  for (const node of nodes) {
    if (ts.isObjectLiteralExpression(node)) {
      const [name, schema] = ['name', 'schema'].map((key) => propertyOf(node, key)?.initializer);
      if (name && propertyOf(node, 'migrations')) owned.add(textOf(name, constants));
      if (schema) uses.push({ schema: textOf(schema, constants), tables: [], node });
    } else if (
      ts.isCallExpression(node) &&
      node.expression.text === 'Entity' &&
      node.arguments[0]
    ) {
      const [schema, ...tables] = textOf(node.arguments[0], constants).split('.');
      uses.push({ schema, tables, node });
    } else if (ts.isStringLiteralLike(node) || ts.isTemplateExpression(node)) {
      const text = textOf(node, constants);
      if (!SQL.test(text) && !LOWER_CASE_SQL.test(text)) continue;
      for (const [, schema, table] of text.matchAll(CREATED)) {
        owned.add(schema);
        created.add(`${schema}.${table}`);
      }
      for (const schema of new Set(schemasNamedIn(text))) {
        const tables = capturesOf(text, new RegExp(`(?<![\\w.])"?${schema}"?\\."?(\\w+)`, 'g'));
        uses.push({ schema, tables, node });
      }
    }
  }
  owned.delete('unknown');
  return { project, owned, created, uses };
}

function placeOf(node) {
  const file = node.getSourceFile();
  return `${file.fileName}:${file.getLineAndCharacterOfPosition(node.getStart()).line + 1}`;
}

function tablesTakenFrom(library, { owned, created, uses }) {
  return uses
    .filter(({ schema }) => owned.has(schema) && library.owned.has(schema))
    .flatMap(({ schema, tables, node }) =>
      [...new Set(tables)]
        .map((table) => `${schema}.${table}`)
        .filter((name) => !created.has(name))
        .map((name) => `${placeOf(node)} names "${name}", which only ${library.project} may know.`),
    );
}

export function findForeignSchemas() {
  const surveys = listProjects().map(survey);
  const isHost = (service, library) =>
    library.startsWith('libs/') && dependenciesOf(service).includes(library);
  const complaints = [];
  for (const user of surveys) {
    for (const other of surveys) {
      const { project, owned, uses } = user;
      const { project: owner, owned: foreign } = other;
      if (owner === project) continue;
      if (isHost(project, owner)) {
        complaints.push(...tablesTakenFrom(other, user));
        continue;
      }
      const mayShare = project > owner || isHost(owner, project);
      for (const schema of [...owned].filter((name) => foreign.has(name) && !mayShare)) {
        complaints.push(`${project} and ${owner} both declare the schema "${schema}".`);
      }
      for (const { schema, node } of uses) {
        if (!foreign.has(schema) || owned.has(schema)) continue;
        complaints.push(`${placeOf(node)} names "${schema}", the schema of ${owner}.`);
      }
    }
  }
  return complaints;
}
