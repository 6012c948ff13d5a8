export { classifyCommand, type Classification } from './credentialed/classify-command.ts';
export { deniedArguments, type CliRules } from './credentialed/denied-arguments.ts';
export { CLI_PRESETS, presetOf, type CliPreset } from './credentialed/presets.ts';
export { splitGitArguments } from './programs/git.ts';
