import { readFind } from '../programs/file-walkers.ts';
import { anyOf, inlineCode, rulesOf, runs, runsSubcommand, type ShellRule } from './shell-rule.ts';

const FIND_FILTER =
  /^-(i?(name|path|regex|wholename|lname)|empty|[acm](time|min)|newer.*|size|inum|maxdepth)$/;
const BLOCK_DEVICE = /^\/dev\/([shv]d[a-z*?]|xvd|nvme|mmcblk|r?disk|mapper\/|md\d|dm-|loop|k?mem$)/;

export const destructiveOps: ShellRule[] = rulesOf('destructive_ops', [
  {
    reason: 'A recursive delete cannot be undone. Remove files by name instead.',
    matches: anyOf(
      runs('rm grm', (options) => options.has('-r -R --recursive --no-preserve-root')),
      runs('rimraf'),
      runs('find', (_, { args }) => {
        const { expression } = readFind(args);
        const beforeDelete = expression.slice(0, Math.max(expression.indexOf('-delete'), 0));
        return (
          expression.includes('-delete') && !beforeDelete.some((word) => FIND_FILTER.test(word))
        );
      }),
      inlineCode(/\b(rmtree|remove_tree|rm_rf?)\b|\brm(dir)?(Sync)?\([^)]{0,200}recursive/),
    ),
    blocks: [
      'rm -rf out',
      'rm out -f -R',
      '/bin/rm --rec out',
      'sh -c "ls && rm -r out"',
      'find . -type f -delete',
      `python3 -c 'import shutil; shutil.rmtree("out")'`,
    ],
    allows: [
      'rm -f notes.txt',
      'rm -- -r',
      'grep -r rm src',
      'echo "rm -rf out"',
      'git rm -r --cached out',
      'find . -name "*.pyc" -delete',
    ],
  },
  {
    reason: 'This overwrites disks or data beyond recovery. Use cp, head -c or truncate on files.',
    matches: anyOf(
      runs(`dd dcfldd shred srm wipe wipefs blkdiscard mke2fs mkswap mkdosfs mkntfs fdisk sfdisk
        cfdisk gdisk sgdisk parted lvremove vgremove pvremove cryptsetup`),
      runsSubcommand('diskutil', 'erase.*|zeroDisk|partitionDisk'),
      ({ program }) => /^(mkfs|newfs)($|[._])/.test(program),
      ({ writes }) => writes.some((path) => BLOCK_DEVICE.test(path)),
    ),
    blocks: ['dd of=disk.img if=/dev/zero', 'mkfs.ext4 /dev/sdb1', 'cat image > /dev/sda'],
    allows: ['git add dd', 'date +%dd', 'man mkfs', 'head -c 1M /dev/zero > blank'],
  },
  {
    reason: 'This stops or restarts the machine, which is for its operator to do.',
    matches: anyOf(
      runs('shutdown reboot halt poweroff kexec'),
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
