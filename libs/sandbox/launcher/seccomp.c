/* Closes what Landlock leaves open. */
#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "broker.h"
#include "filter.h"

/* fchmodat2. It and all later calls look absent, so a new kernel opens no new door. */
#define FIRST_UNREVIEWED_CALL 452
#define IOPRIO_WHO_PROCESS 1
/* From XFS, and every file system takes them. No header has them. */
#define FS_IOC_RESVSP 0x40305828
#define FS_IOC_RESVSP64 0x4030582a
#define FS_IOC_ZERO_RANGE 0x40305839
#define SOCKET_TYPE_MASK 0xf
#define INSTRUCTION_COUNT_MAX 1024
#define CALLS_PER_RANGE 32
#define WAIT_KILLABLE_RECV (1 << 5)

static const struct sock_filter NATIVE_ONLY[] = {
    LOAD(arch), UNLESS(BPF_JEQ, NATIVE_ARCHITECTURE, 1), RETURN(SECCOMP_RET_KILL_PROCESS),
};

#define ON_DATAGRAMS(call) \
  ON_MASKED_ARGUMENT(call, 0, -DATAGRAM_FD_COUNT, IS(DATAGRAM_FD_FIRST), ASK)

/* First, since nothing is called more often. */
static const struct sock_filter READS_AND_WRITES[] = {
    ON_DATAGRAMS(read), ON(read, ALLOW), ON_DATAGRAMS(write), ON(write, ALLOW),
};

static const struct sock_filter SEALED[] = {
    ON(execve, ASK),
    ON(execveat, REFUSE(ENOSYS)),
    ON_ARGUMENT(mmap, 3, HAS_ANY(MAP_ANONYMOUS), ALLOW),
    ON_ARGUMENT(mmap, 2, HAS_ANY(PROT_EXEC), ASK),
};

static const struct sock_filter ALWAYS[] = {
    LOAD(nr), IF(BPF_JGE, FIRST_UNREVIEWED_CALL, 1), RETURN(REFUSE(ENOSYS)),

    /* These would act where the filter cannot see. Programs fall back to older calls. */
    ON(io_uring_setup, REFUSE(ENOSYS)),
    ON(io_uring_enter, REFUSE(ENOSYS)),
    ON(io_uring_register, REFUSE(ENOSYS)),
    ON(clone3, REFUSE(ENOSYS)),

    /* A process may change itself (pid 0) and no other. */
    ON_ARGUMENT(prlimit64, 0, IS_NOT(0), REFUSE(EPERM)),
    ON_ARGUMENT(setpriority, 0, IS_NOT(PRIO_PROCESS), REFUSE(EPERM)),
    ON_ARGUMENT(setpriority, 1, IS_NOT(0), REFUSE(EPERM)),
    ON_ARGUMENT(ioprio_set, 0, IS_NOT(IOPRIO_WHO_PROCESS), REFUSE(EPERM)),
    ON_ARGUMENT(ioprio_set, 1, IS_NOT(0), REFUSE(EPERM)),
    ON_ARGUMENT(sched_setaffinity, 0, IS_NOT(0), REFUSE(EPERM)),
    ON_ARGUMENT(sched_setattr, 0, IS_NOT(0), REFUSE(EPERM)),
    ON_ARGUMENT(sched_setparam, 0, IS_NOT(0), REFUSE(EPERM)),
    ON_ARGUMENT(sched_setscheduler, 0, IS_NOT(0), REFUSE(EPERM)),
    ON_ARGUMENT(kill, 0, IS((unsigned)-1), REFUSE(EPERM)),

    /* What all processes of one user share, whatever their workspace. */
    ON(add_key, REFUSE(EPERM)), ON(keyctl, REFUSE(EPERM)), ON(request_key, REFUSE(EPERM)),
    ON(shmget, REFUSE(EPERM)), ON(shmat, REFUSE(EPERM)), ON(shmctl, REFUSE(EPERM)),
    ON(semget, REFUSE(EPERM)), ON(semctl, REFUSE(EPERM)),
    ON(semop, REFUSE(EPERM)), ON(semtimedop, REFUSE(EPERM)),
    ON(msgget, REFUSE(EPERM)), ON(msgctl, REFUSE(EPERM)),
    ON(msgsnd, REFUSE(EPERM)), ON(msgrcv, REFUSE(EPERM)),
    ON(mq_open, REFUSE(EPERM)), ON(mq_unlink, REFUSE(EPERM)),

    /* A watch on a folder tells the names in it, and Landlock is not asked. */
    ON(fanotify_init, REFUSE(ENOSYS)),

    /* Metadata that Landlock does not guard and that the broker does not change. */
    ON(setxattr, REFUSE(ENOTSUP)), ON(removexattr, REFUSE(ENOTSUP)),
    ON(lsetxattr, REFUSE(ENOTSUP)), ON(lremovexattr, REFUSE(ENOTSUP)),
    ON(fsetxattr, REFUSE(ENOTSUP)), ON(fremovexattr, REFUSE(ENOTSUP)),
    ON_ARGUMENT(ioctl, 1, IS(FS_IOC_SETFLAGS), REFUSE(ENOTSUP)),
    ON_ARGUMENT(ioctl, 1, IS(FS_IOC_FSSETXATTR), REFUSE(ENOTSUP)),
#ifdef SYS_utime
    ON(utime, REFUSE(ENOSYS)), ON(utimes, REFUSE(ENOSYS)), ON(futimesat, REFUSE(ENOSYS)),
#endif

    /* They take any amount of disk in an instant, whatever the limit on a file's size. */
    ON_ARGUMENT(ioctl, 1, IS(FS_IOC_RESVSP), REFUSE(ENOTSUP)),
    ON_ARGUMENT(ioctl, 1, IS(FS_IOC_RESVSP64), REFUSE(ENOTSUP)),
    ON_ARGUMENT(ioctl, 1, IS(FS_IOC_ZERO_RANGE), REFUSE(ENOTSUP)),
    ON_ARGUMENT(fallocate, 1, HAS_ANY(FALLOC_FL_PUNCH_HOLE | FALLOC_FL_COLLAPSE_RANGE), ALLOW),

    /* Large parts of the kernel that no command needs. */
    ON_ARGUMENT(clone, 0, HAS_ANY(CLONE_NEWUSER), REFUSE(EPERM)),
    ON_ARGUMENT(unshare, 0, HAS_ANY(CLONE_NEWUSER), REFUSE(EPERM)),
    ON(setns, REFUSE(EPERM)), ON(bpf, REFUSE(EPERM)), ON(syslog, REFUSE(EPERM)),
    ON(perf_event_open, REFUSE(EPERM)), ON(userfaultfd, REFUSE(EPERM)),
    ON_ARGUMENT(ioctl, 1, IS(TIOCSETD), REFUSE(EPERM)),

    ON_ARGUMENT(socketpair, 0, IS_NOT(AF_UNIX), REFUSE(EACCES)),
};

static const struct sock_filter WITHOUT_TRUNCATE_RIGHT[] = {
    ON(truncate, REFUSE(EACCES)),
    ON(openat2, REFUSE(ENOSYS)),
    ON_MASKED_ARGUMENT(openat, 2, O_TRUNC | O_WRONLY | O_RDWR, IS(O_TRUNC), REFUSE(EACCES)),
    ON_MASKED_ARGUMENT(openat, 2, O_WRONLY | O_RDWR, IS(O_WRONLY | O_RDWR), REFUSE(EACCES)),
#ifdef SYS_open
    ON_MASKED_ARGUMENT(open, 1, O_TRUNC | O_WRONLY | O_RDWR, IS(O_TRUNC), REFUSE(EACCES)),
    ON_MASKED_ARGUMENT(open, 1, O_WRONLY | O_RDWR, IS(O_WRONLY | O_RDWR), REFUSE(EACCES)),
#endif
};

/* These name a signal's target in memory or by a descriptor, which could change once judged. */
static const struct sock_filter WITHOUT_SIGNAL_SCOPE[] = {
    ON(pidfd_send_signal, REFUSE(ENOSYS)),
    ON_ARGUMENT(fcntl, 1, IS(F_SETOWN_EX), REFUSE(EPERM)),
    ON_ARGUMENT(ioctl, 1, IS(FIOSETOWN), REFUSE(EPERM)),
    ON_ARGUMENT(ioctl, 1, IS(SIOCSPGRP), REFUSE(EPERM)),
    ON_ARGUMENT(kill, 0, IS(0), ALLOW),
};

#define ON_SIGNALS(action)                                      \
  ON(kill, action), ON(tkill, action), ON(tgkill, action),      \
  ON(rt_sigqueueinfo, action), ON(rt_tgsigqueueinfo, action),   \
  ON_ARGUMENT(fcntl, 1, IS(F_SETOWN), action)

static const struct sock_filter SIGNALS_BROKERED[] = {
    ON_SIGNALS(ASK),
    ON_ARGUMENT(rt_sigaction, 0, IS(SIGCHLD), ASK),
};
/* Landlock would keep a command from signalling another command of its sandbox. */
static const struct sock_filter KILL_BROKERED[] = {
    ON_ARGUMENT(kill, 0, IS_NOT(0), ASK),
    ON_ARGUMENT(rt_sigaction, 0, IS(SIGCHLD), ASK),
};
static const struct sock_filter SIGNALS_REFUSED[] = {ON_SIGNALS(REFUSE(EPERM))};

/* Where Landlock cannot tell a Unix socket inside from one outside: one of datagrams reaches any. */
static const struct sock_filter CONNECTED_PAIRS_ONLY[] = {
    ON_MASKED_ARGUMENT(socketpair, 1, SOCKET_TYPE_MASK, IS(SOCK_STREAM), ALLOW),
    ON_MASKED_ARGUMENT(socketpair, 1, SOCKET_TYPE_MASK, IS(SOCK_SEQPACKET), ALLOW),
    ON(socketpair, REFUSE(EACCES)),
};

static const struct sock_filter NETWORK[] = {
    ON_ARGUMENT(socket, 0, IS(AF_INET), ASK), ON_ARGUMENT(socket, 0, IS(AF_INET6), ASK),
    ON(bind, ASK), ON(listen, ASK), ON(connect, ASK), ON(getsockname, ASK), ON(getpeername, ASK),
    ON_DATAGRAMS(sendto), ON_DATAGRAMS(sendmsg), ON_DATAGRAMS(sendmmsg),
    ON_DATAGRAMS(recvfrom), ON_DATAGRAMS(recvmsg), ON_DATAGRAMS(recvmmsg),
    ON_DATAGRAMS(setsockopt),
    /* The broker could not read the memory of a process that made itself private. */
    ON_ARGUMENT(prctl, 0, IS(PR_SET_DUMPABLE), REFUSE(0)),
};

/* With these a TCP socket would connect without asking, or send its packets by another road. */
static const struct sock_filter DETOURS[] = {
    ON_ARGUMENT(sendto, 3, HAS_ANY(MSG_FASTOPEN), REFUSE(EOPNOTSUPP)),
    ON_ARGUMENT(sendmsg, 2, HAS_ANY(MSG_FASTOPEN), REFUSE(EOPNOTSUPP)),
    ON_ARGUMENT(sendmmsg, 3, HAS_ANY(MSG_FASTOPEN), REFUSE(EOPNOTSUPP)),
    ON_OPTION(IPPROTO_TCP, TCP_FASTOPEN_CONNECT, REFUSE(EOPNOTSUPP)),
    ON_OPTION(SOL_SOCKET, SO_BINDTODEVICE, REFUSE(EPERM)),
    ON_OPTION(SOL_SOCKET, SO_BINDTOIFINDEX, REFUSE(EPERM)),
    ON_OPTION(IPPROTO_IP, IP_OPTIONS, REFUSE(EPERM)),
};

/* A path in /tmp or /dev/shm is absolute, so a call that starts from a folder is none of ours. */
#define ON_PATH(call, index) ON_ARGUMENT(call, index, IS((unsigned)AT_FDCWD), ASK)

static const struct sock_filter BROKERED[] = {
    ON_PATH(openat, 0), ON_PATH(newfstatat, 0), ON_PATH(statx, 0), ON(statfs, ASK),
    ON_PATH(faccessat, 0), ON_PATH(faccessat2, 0), ON_PATH(readlinkat, 0),
    ON_PATH(mkdirat, 0), ON_PATH(unlinkat, 0), ON_PATH(symlinkat, 1),
    ON(chdir, ASK), ON(execve, ASK), ON(truncate, ASK),
    ON(getxattr, ASK), ON(lgetxattr, ASK), ON(listxattr, ASK), ON(llistxattr, ASK),
    ON(linkat, ASK), ON(renameat, ASK), ON(renameat2, ASK),
    ON(socket, ASK), ON(inotify_init1, ASK), ON(inotify_add_watch, ASK),
    ON(fchmod, ASK), ON(fchmodat, ASK),
    ON(fchown, ASK), ON(fchownat, ASK),
    ON(utimensat, ASK), ON(fallocate, ASK),
#ifdef SYS_chmod
    ON(open, ASK), ON(creat, ASK), ON(stat, ASK), ON(lstat, ASK), ON(access, ASK), ON(readlink, ASK),
    ON(mkdir, ASK), ON(rmdir, ASK), ON(unlink, ASK), ON(symlink, ASK), ON(link, ASK), ON(rename, ASK),
    ON(inotify_init, ASK), ON(chmod, ASK),
    ON(chown, ASK), ON(lchown, ASK),
#endif
};

/* Without the broker, programs that cannot allocate ahead write instead. */
static const struct sock_filter UNBROKERED[] = {
    ON(socket, REFUSE(EACCES)), ON(fallocate, REFUSE(ENOTSUP)),
    ON(bind, REFUSE(EACCES)), ON(connect, REFUSE(EACCES)), ON(inotify_add_watch, REFUSE(ENOSYS)),
};

static const struct sock_filter OTHERWISE[] = {RETURN(ALLOW)};

static void append(struct sock_fprog *program, const struct sock_filter *rules, size_t count) {
  errno = E2BIG;
  if (program->len + count > INSTRUCTION_COUNT_MAX) fail("build the seccomp filter");
  memcpy(program->filter + program->len, rules, count * sizeof *rules);
  program->len += count;
}
#define APPEND(program, rules) append(program, rules, COUNT_OF(rules))

static void append_confinement(struct sock_fprog *program, const struct options *options,
                               bool brokered) {
  int abi = landlock_abi(options);
  APPEND(program, ALWAYS);
  if (abi < ABI_TRUNCATE) APPEND(program, WITHOUT_TRUNCATE_RIGHT);
  if (abi < ABI_SCOPES) {
    APPEND(program, WITHOUT_SIGNAL_SCOPE);
    if (brokered) APPEND(program, SIGNALS_BROKERED);
    else APPEND(program, SIGNALS_REFUSED);
  } else if (brokered) APPEND(program, KILL_BROKERED);
  if (abi < ABI_UNIX_PATHS) APPEND(program, CONNECTED_PAIRS_ONLY);
  APPEND(program, DETOURS);
  if (brokered) APPEND(program, BROKERED);
  else APPEND(program, UNBROKERED);
}

/* Those for the calls from `first` up to `end`, in their order. A rule's second word is its test. */
static void append_range(struct sock_fprog *program, const struct sock_fprog *rules, unsigned first,
                         unsigned end) {
  for (size_t at = 0, length; at < rules->len; at += length) {
    struct sock_filter test = rules->filter[at + 1];
    length = 2 + test.jf;
    bool names_one_call = BPF_OP(test.code) == BPF_JEQ;
    if (test.k < end && (test.k >= first || !names_one_call))
      append(program, rules->filter + at, length);
  }
  APPEND(program, OTHERWISE);
}

/* To install a filter, the kernel runs it for every call that there is. So each meets only a few rules. */
static void append_by_range(struct sock_fprog *program, const struct sock_fprog *rules) {
  unsigned first = 0;
  for (; first < FIRST_UNREVIEWED_CALL; first += CALLS_PER_RANGE) {
    struct sock_filter skip[] = {
        LOAD(nr), IF(BPF_JGE, first + CALLS_PER_RANGE, 1), BPF_STMT(BPF_JMP | BPF_JA, 0)};
    APPEND(program, skip);
    size_t start = program->len;
    append_range(program, rules, first, first + CALLS_PER_RANGE);
    program->filter[start - 1].k = program->len - start;
  }
  append_range(program, rules, first, UINT_MAX);
}

static int install(const struct options *options, bool brokered) {
  struct sock_filter listed[INSTRUCTION_COUNT_MAX], sorted[INSTRUCTION_COUNT_MAX];
  struct sock_fprog rules = {.filter = listed}, program = {.filter = sorted};
  bool has_network = brokered && (options->gate || !options->unconfined);
  if (has_network) APPEND(&rules, READS_AND_WRITES);
  if (options->sealed) APPEND(&rules, SEALED);
  if (!options->unconfined) append_confinement(&rules, options, brokered);
  if (has_network) APPEND(&rules, NETWORK);
  APPEND(&program, NATIVE_ONLY);
  append_by_range(&program, &rules);
  if (!brokered) return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program);

  /* From Linux 5.19, no signal interrupts a call that the broker has begun to make. */
  unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER;
  int fd = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | WAIT_KILLABLE_RECV, &program);
  return fd < 0 && errno == EINVAL ? syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program) : fd;
}

/* Returns the listener for the broker, or -1 where a container runtime already has the only one. */
int restrict_system_calls(const struct options *options) {
  int listener_fd = install(options, true);
  if (listener_fd >= 0) return listener_fd;
  if (options->sealed) fail("watch what a program with a credential starts");
  if (errno != EBUSY || install(options, false) != 0) fail("install the seccomp filter");
  return -1;
}
