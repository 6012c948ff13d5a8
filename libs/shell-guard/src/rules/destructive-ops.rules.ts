import { readFind } from '../programs/file-walkers.ts';
import { anyOf, inlineCode, rulesOf, runs, runsSubcommand, type ShellRule } from './shell-rule.ts';

const FIND_FILTER =
  /^-(i?(name|path|regex|wholename|lname)|empty|[acm](time|min)|newer.*|size|inum)$/;
const BLOCK_DEVICE = /^\/dev\/([shv]d[a-z*?]|xvd|nvme|mmcblk|r?disk|mapper\/|md\d|dm-|loop|k?mem$)/;

/** Whether `find` removes all that it meets, at any depth. */
function deletesEverything(args: readonly string[]): boolean {
  const { expression, commands } = readFind(args);
  const removes = commands.some(([program = '']) => /(^|\/)(rm|unlink)$/.test(program));
  const end = removes ? expression.length : expression.indexOf('-delete');
  const narrows = (word: string, at: number): boolean =>
    FIND_FILTER.test(word) || (word === '-maxdepth' && Number(expression[at + 1]) <= 1);
  return end >= 0 && !expression.slice(0, end).some(narrows);
}

export const destructiveOps: ShellRule[] = rulesOf('destructive_ops', [
  {
    reason: 'A recursive delete cannot be undone. Remove files by name instead.',
    matches: anyOf(
      runs('rm grm', (options) => options.has('-r -R --recursive --no-preserve-root')),
      runs('rimraf'),
      runs('find', (_, { args }) => deletesEverything(args)),
      runs('del erase rd rmdir', ({ operands }) =>
        operands.some((word) => /^\/[sfq]$/i.test(word)),
      ),
      inlineCode(
        /\b(rmtree|remove_tree|rm_rf?)\b|\b(rm|rmdir|remove)(Sync)?\([^)]{0,200}recursive/,
      ),
    ),
    blocks: [
      'rm -rf out',
      'rm out -f -R',
      '/bin/rm --rec out',
      'sh -c "ls && rm -r out"',
      'find . -type f -delete',
      'find . -type f -exec rm {} +',
      `python3 -c 'import shutil; shutil.rmtree("out")'`,
    ],
    allows: [
      'rm -f notes.txt',
      'rm -- -r',
      'grep -r rm src',
      'echo "rm -rf out"',
      'git rm -r --cached out',
      'find . -name "*.pyc" -delete',
      'find . -mtime +7 -exec rm {} +',
    ],
  },
  {
    reason: 'This overwrites disks or data beyond recovery. Use cp, head -c or truncate on files.',
    matches: anyOf(
      runs(`dd dcfldd shred srm wipe wipefs blkdiscard mke2fs mkswap mkdosfs mkntfs cfdisk gdisk
        sgdisk lvremove vgremove pvremove lvreduce cryptsetup hdparm badblocks mdadm diskpart`),
      runs('fdisk sfdisk parted', (options) => !options.has('-l --list')),
      runsSubcommand('zfs zpool nvme', 'destroy|labelclear|format|sanitize'),
      runs('mv', ({ operands }) => operands.at(-1) === '/dev/null'),
      runsSubcommand('diskutil', 'erase.*|zeroDisk|partitionDisk'),
      ({ program }) => /^(mkfs|newfs)($|[._])/.test(program),
      ({ writes }) => writes.some((path) => BLOCK_DEVICE.test(path)),
    ),
    blocks: [
      'dd of=disk.img if=/dev/zero',
      'mkfs.ext4 /dev/sdb1',
      'cat image > /dev/sda',
      'zfs destroy tank/a',
      'mv notes /dev/null',
    ],
    allows: [
      'git add dd',
      'date +%dd',
      'man mkfs',
      'fdisk -l',
      'dd --version',
      'head -c 1M /dev/zero > blank',
    ],
  },
  {
    reason: 'This stops or restarts the machine, which is for its operator to do.',
    matches: anyOf(
      runs('shutdown reboot halt poweroff kexec pm-suspend pm-hibernate'),
      runsSubcommand('init telinit', '[016]'),
      runsSubcommand('systemctl loginctl', 'poweroff|reboot|halt|kexec|suspend|hibernate|rescue'),
    ),
    blocks: ['shutdown -h now', '/sbin/reboot', 'systemctl --force poweroff', 'init 0'],
    allows: ['git commit -m "clean shutdown"', 'grep reboot log.txt', 'git init'],
  },
  {
    reason: 'This multiplies processes without end. Use a bounded loop, or xargs -P.',
    matches: anyOf(
      ({ hazard }) => hazard === 'fork_bomb',
      inlineCode(/\bfork(\(\))? while\b|\bwhile ?\(?(True|1)\)?[\s:{]{0,16}(os\.)?fork\b/),
    ),
    blocks: [':(){ :|:& };:', 'twice() { twice & twice; }; twice', 'perl -e "fork while fork"'],
    allows: ['walk() { for d in "$1"/*; do walk "$d"; done; }; walk . | sort'],
  },
]);
