/*
 * Before Linux 6.12, Landlock lets a command signal any process of its user. There the filter
 * refers to us each call that names a target by number, and refuses those that name it otherwise.
 */
#include <errno.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/syscall.h>

#include "launcher.h"

/* Returns 0 if the call may go ahead, or the error number for the command. */
int judge_signal(const struct seccomp_notif *call) {
  /* A process or a thread, or if negative a group. For fcntl it is who will get SIGIO. */
  pid_t target = call->data.args[call->data.nr == SYS_fcntl ? 2 : 0];
  if (target == 0 || is_own_target(target)) return 0;
  return kill(target, 0) != 0 && errno == ESRCH ? ESRCH : EPERM;
}
