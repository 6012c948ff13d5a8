/*
 * Before Linux 6.12, Landlock lets a command signal any process of its user. There the filter
 * refers to us each call that names a target by number, and refuses those that name it otherwise.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "launcher.h"

/* Returns 0 if the call may go ahead, or the error number for the command. */
int judge_signal(const struct seccomp_notif *call) {
  /* A process or a thread, or if negative a group. For fcntl it is who will get SIGIO. */
  pid_t target = call->data.args[call->data.nr == SYS_fcntl ? 2 : 0];
  if (target == 0 || is_own_target(target)) return 0;
  return kill(target, 0) != 0 && errno == ESRCH ? ESRCH : EPERM;
}

/* Whether a `kill` is meant for another command of the sandbox, such as one in the background. */
bool is_for_neighbour(const struct seccomp_notif *call) {
  pid_t target = call->data.args[0];
  return target != 0 && !is_own_target(target) && is_in_sandbox(target);
}

/* Each command has a Landlock domain of its own, so the signal must come from us. */
int signal_neighbour(const struct seccomp_notif *call) {
  return kill(call->data.args[0], call->data.args[1]) == 0 ? 0 : errno;
}

/*
 * A call that waits for us can be interrupted, which `kill` otherwise never is. In `kill A B`, the
 * end of A would make the second call fail, since these shells catch SIGCHLD without SA_RESTART.
 * They wait for children in a way that the flag does not touch, so we add it to their request.
 */
void restart_after_children(int listener_fd, const struct seccomp_notif *call) {
  static char *SHELLS[] = {"dash", "busybox", NULL};
  char program[PATH_MAX], path[PROC_PATH_MAX];
  uint64_t action = call->data.args[1], flags;
  if (!action || !read_entry_link(call->pid, "exe", program) || !is_named(program, SHELLS)) return;

  snprintf(path, sizeof path, "/proc/%d/mem", call->pid);
  int fd = open(path, O_RDWR);
  if (fd < 0) return;
  off_t address = action + sizeof(sighandler_t);
  bool is_caller = ioctl(listener_fd, SECCOMP_IOCTL_NOTIF_ID_VALID, &call->id) == 0;
  if (is_caller && pread(fd, &flags, sizeof flags, address) == sizeof flags) {
    flags |= SA_RESTART;
    if (pwrite(fd, &flags, sizeof flags, address) < 0) errno = 0; /* It goes ahead as it was. */
  }
  close(fd);
}
