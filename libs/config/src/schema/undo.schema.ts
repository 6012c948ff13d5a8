import { z } from 'zod';

const folderName = z
  .string()
  .regex(/^[\w.@ -]{1,100}$/, "must be a folder's name, with no slash or pattern");

export const undo = z.strictObject({
  enabled: z.boolean().describe('Take a checkpoint before each call that may change files.'),
  retention_days: z.int().min(1).max(365).describe('How long a checkpoint is kept.'),
  max_file_mb: z.int().min(1).max(128).describe('A larger file is not covered.'),
  ignore: z.array(folderName).max(100).describe('Folders that are not covered, at any depth.'),
});
export type UndoConfig = z.output<typeof undo>;

export const UNDO_DEFAULTS: UndoConfig = {
  enabled: true,
  retention_days: 7,
  max_file_mb: 32,
  ignore: [
    'node_modules',
    '.venv',
    'venv',
    '__pycache__',
    '.cache',
    '.npm',
    '.cargo',
    '.rustup',
    '.gradle',
    '.m2',
    '.terraform',
  ],
};
