import type { Command } from 'commander';

import type { SkillSummary } from '#contracts';

import { scopedCommand, type ScopeOptions } from '../knowledge/scope-options.ts';
import type { SkillsImportOptions } from '../knowledge/skills-import.ts';
import type { VaultImportOptions } from '../knowledge/vault-import.ts';
import { Api, clientCommand, type ClientOptions, path } from '../support/api.ts';
import { print, printable, printJson, printTable } from '../support/output.ts';
import { readPages } from '../support/pages.ts';

function remark(heading: string, remarks: { path: string; message: string }[]): void {
  for (const { path, message } of remarks)
    console.error(printable(`${heading} ${path}: ${message}`));
}

async function importVault(folder: string, options: VaultImportOptions): Promise<void> {
  const vault = await import('../knowledge/vault-import.ts');
  const report = await vault.importVault(await Api.connect(options), folder, options);
  if (report.failed.length > 0) process.exitCode = 1;
  if (options.json) return printJson(report);
  remark('Warning for', report.warnings);
  remark('Did not import', report.failed);
  const { created, updated, unchanged, removed, missing } = report;
  print(`${created} created, ${updated} updated, ${unchanged} unchanged, ${removed} removed.`);
  if (missing > 0) print(`The vault has ${missing} more than the folder. --prune removes those.`);
}

async function listVault(options: ScopeOptions): Promise<void> {
  const vault = await import('../knowledge/vault-import.ts');
  const documents = await vault.listVault(await Api.connect(options), options);
  if (options.json) return printJson({ documents });
  const rows = documents.map(({ doc_id, type, path }) => [doc_id, type, path]);
  printTable(['DOC_ID', 'TYPE', 'PATH'], rows, 'This scope has no documents.');
}

async function importGraph(file: string, options: ScopeOptions): Promise<void> {
  const graph = await import('../knowledge/graph-import.ts');
  const report = await graph.importGraph(await Api.connect(options), file, options);
  if (options.json) return printJson(report);
  print(`Imported ${report.entities} entities and ${report.relations} relations.`);
}

async function importSkills(folder: string, options: SkillsImportOptions): Promise<void> {
  const skills = await import('../knowledge/skills-import.ts');
  const report = await skills.importSkills(await Api.connect(options), folder, options);
  if (report.failed.length > 0) process.exitCode = 1;
  if (options.json) return printJson(report);
  for (const { skill, outcome } of report.skills) {
    print(`${skill.slug}: ${outcome} (version ${skill.version}, for ${audienceOf(skill)})`);
  }
  remark('Did not import', report.failed);
}

const audienceOf = ({ visibility, grants }: SkillSummary): string =>
  visibility === 'public' ? 'every agent' : grants.join(', ') || 'no agent';

async function listSkills(options: ClientOptions): Promise<void> {
  const api = await Api.connect(options);
  const skills = await readPages<SkillSummary>(api, path`/v1/admin/tenants/${api.tenant}/skills`);
  if (options.json) return printJson({ skills });
  const rows = skills.map((skill) => [
    skill.slug,
    skill.version,
    audienceOf(skill),
    skill.published_by,
  ]);
  printTable(['SLUG', 'VERSION', 'FOR', 'PUBLISHED BY'], rows, 'There are no skills.');
}

async function removeSkill(slug: string, options: ClientOptions): Promise<void> {
  const api = await Api.connect(options);
  const reply = await api.request('DELETE', path`/v1/admin/tenants/${api.tenant}/skills/${slug}`);
  if (options.json) return printJson(reply);
  print(`Removed ${slug}.`);
}

export function registerKnowledge(program: Command): void {
  const vault = program.command('vault').description('documents for vault_search');
  scopedCommand(
    vault,
    'import <folder>',
    'import a folder of Markdown; a repeat sends only changes',
  )
    .option('--prefix <path>', 'put the notes under this path, to keep several folders apart')
    .option('--prune', 'remove the notes that the folder no longer has')
    .action(importVault);
  scopedCommand(vault, 'list', "list one scope's documents").action(listVault);

  const graph = program.command('graph').description('the knowledge graph');
  scopedCommand(
    graph,
    'import <file>',
    'import entities and relations from JSON Lines; - reads the input',
  ).action(importGraph);

  const skills = program.command('skills').description('skills in the SKILL.md format');
  clientCommand(skills, 'import <folder>', 'import a skill, or every skill under a folder')
    .option(
      '--agent <id>',
      'grant to this agent alone; repeatable',
      (id: string, all?: string[]) => [...(all ?? []), id],
    )
    .option('--visibility <public|private>', 'default: as before, or public without --agent')
    .action(importSkills);
  clientCommand(skills, 'list', 'list the imported and the public skills').action(listSkills);
  clientCommand(skills, 'remove <slug>', 'remove a skill').action(removeSkill);
}
