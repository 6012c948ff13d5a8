import { pathsNamedBy } from '../programs/file-effects.ts';
import { eitherOf, listOf } from '../text/names.ts';
import { isWithinAny } from '../text/paths.ts';
import { anyOf, rulesOf, runs, runsSubcommand, type ShellRule } from './shell-rule.ts';

const ENGINE_SOCKET = /(^|\/)(docker|containerd|crio|podman)\.sock$/;
const OTHER_ROOT = /^\/proc\/\d+\/root\b/;
const HOST_SECRETS = /^(\/var)?\/run\/secrets\/kubernetes\.io\/|^\/(proc\/kcore|dev\/k?mem)$/;
const KERNEL_CONTROLS = listOf('/proc/sys /proc/sysrq-trigger /sys/fs/cgroup /sys/kernel');
const HOST_ACCESS = eitherOf([
  /\s--(privileged|cap-add|device)(=|\s|$)/,
  /\s--(pid|ipc|userns)[= ]host\b|[=:]unconfined\b/,
  /\s(-v|--volume)[= ]?\/(etc|root|home|proc|sys|dev|run|var|var\/run)?\/?:/,
  /(source|src)=\/(etc|root|home|proc|sys|dev)?(,|\s|$)/,
  /docker\.sock/,
]);

export const containerEscape: ShellRule[] = rulesOf('container_escape', [
  {
    reason:
      'Mounts, namespaces, capabilities and the kernel are outside the sandbox. Use df or findmnt to look.',
    matches: anyOf(
      runs('mount', (_, { args }) => args.some((argument) => argument !== '-l')),
      runs('iptables ip6tables', (options) => !options.has('-L -S --list')),
      runsSubcommand('ip', 'netns exec|add|del|delete'),
      runs(`umount fusermount fusermount3 nsenter unshare chroot pivot_root switch_root setcap
        capsh losetup insmod rmmod modprobe debugfs mknod swapon swapoff runc ctr crictl nft ufw
        bwrap proot systemd-nspawn lxc-attach lxc-execute bpftool`),
      ({ program }) => /^u?mount\.(?!sh$|py$|js$)\w+$/.test(program),
      runs(
        'sysctl',
        (options) =>
          options.has('-w -p --write --load --system') ||
          options.operands.some((word) => word.includes('=')),
      ),
      ({ writes }) => writes.some((path) => isWithinAny(path, KERNEL_CONTROLS)),
    ),
    blocks: [
      'mount --bind / host',
      'nsenter -t 1 -m ls',
      'setcap cap_net_raw+ep tool',
      'echo x > /proc/sys/kernel/core_pattern',
    ],
    allows: [
      'df -h',
      'mount | grep tmpfs',
      'find . -mount -name core',
      'cat /sys/fs/cgroup/memory.max',
      'sysctl -n hw.ncpu',
    ],
  },
  {
    reason: 'This reaches the host through a container engine, a cluster or another process.',
    matches: anyOf(
      runs('docker podman nerdctl', (_, { args }) => HOST_ACCESS.test(` ${args.join(' ')}`)),
      ({ paths }) => paths.some((path) => path.startsWith('/') && ENGINE_SOCKET.test(path)),
      ({ paths }) => paths.some((path) => HOST_SECRETS.test(path)),
      ({ family, args }) => pathsNamedBy(family, args).some((path) => OTHER_ROOT.test(path)),
      runs(
        'kubectl',
        (_, { args }) => args.includes('debug') && args.some((word) => word.startsWith('node/')),
      ),
    ),
    blocks: [
      'docker run --privileged image',
      'docker run -v /:/host image',
      'curl --unix-socket /var/run/docker.sock http://engine/info',
      'head /proc/1/root/etc/hostname',
      'cat /var/run/secrets/kubernetes.io/serviceaccount/token',
    ],
    allows: ['docker run --rm -v "$PWD:/src" image', 'grep docker.sock compose.yml'],
  },
]);
