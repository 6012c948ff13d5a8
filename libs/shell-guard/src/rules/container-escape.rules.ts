import { eitherOf, listOf } from '../text/names.ts';
import { isWithinAny } from '../text/paths.ts';
import { anyOf, rulesOf, runs, type ShellRule } from './shell-rule.ts';

const ENGINE_SOCKET = /(^|\/)(docker|containerd|crio|podman)\.sock$/;
const KERNEL_CONTROLS = listOf('/proc/sys /proc/sysrq-trigger /sys/fs/cgroup /sys/kernel');
const HOST_ACCESS = eitherOf([
  /\s--(privileged|cap-add|device)\b/,
  /\s--(pid|ipc|userns)[= ]host\b|[=:]unconfined\b/,
  /\s(-v|--volume)[= ]?\/(etc|root|proc|sys|dev)?:|(source|src)=\/(,|\s|$)/,
  /docker\.sock/,
]);

export const containerEscape: ShellRule[] = rulesOf('container_escape', [
  {
    reason:
      'Mounts, namespaces, capabilities and the kernel are outside the sandbox. Use df or findmnt to look.',
    matches: anyOf(
      runs(`mount umount fusermount fusermount3 nsenter unshare chroot pivot_root switch_root setcap
        capsh losetup insmod rmmod modprobe debugfs mknod swapon swapoff runc ctr crictl iptables nft`),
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
      'find . -mount -name core',
      'cat /sys/fs/cgroup/memory.max',
      'sysctl -n hw.ncpu',
    ],
  },
  {
    reason: "This reaches the host through a container engine or another process's root.",
    matches: anyOf(
      runs('docker podman nerdctl', (_, { args }) => HOST_ACCESS.test(` ${args.join(' ')}`)),
      ({ paths }) => paths.some((path) => path.startsWith('/') && ENGINE_SOCKET.test(path)),
      runs('cat ls cp cd tar', ({ operands }) =>
        operands.some((path) => /^\/proc\/\d+\/root\b/.test(path)),
      ),
    ),
    blocks: [
      'docker run --privileged image',
      'docker run -v /:/host image',
      'curl --unix-socket /var/run/docker.sock http://engine/info',
      'ls /proc/1/root/',
    ],
    allows: ['docker run --rm -v "$PWD:/src" image', 'grep docker.sock compose.yml'],
  },
]);
