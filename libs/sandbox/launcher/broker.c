/* Answers the system calls that the seccomp filter refers to the supervisor. */
#include <errno.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "launcher.h"

/* The filter could refuse by itself. It asks so that the service can explain the failure. */
static int refuse_network(void) {
  static bool reported;
  if (!reported) report("network");
  reported = true;
  return EACCES;
}

static struct seccomp_notif_resp answered(int error) {
  return (struct seccomp_notif_resp){.error = -error};
}

static struct seccomp_notif_resp let_through_unless(int error) {
  if (error) return answered(error);
  return (struct seccomp_notif_resp){.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
}

/* A hostile command could change a path after our look, so none of its paths is let through. */
static struct seccomp_notif_resp answer_to(int listener_fd, const struct seccomp_notif *call,
                                           const struct options *options) {
  switch (call->data.nr) {
    case SYS_socket: return answered(refuse_network());
    case SYS_fallocate:
      return let_through_unless(may_allocate(call->data.args[3], options) ? 0 : EDQUOT);
    case SYS_execve: return let_through_unless(judge_program(call, options));
    case SYS_mmap: return let_through_unless(judge_library(call, options));
    case SYS_kill:
      if (is_for_neighbour(call)) return answered(signal_neighbour(call));
      return let_through_unless(judge_signal(call));
    case SYS_tkill:
    case SYS_tgkill:
    case SYS_rt_sigqueueinfo:
    case SYS_rt_tgsigqueueinfo:
    case SYS_fcntl: return let_through_unless(judge_signal(call));
    case SYS_rt_sigaction: restart_after_children(listener_fd, call); return let_through_unless(0);
    default: return answered(change_metadata(call, &options->writable));
  }
}

void answer_system_call(int listener_fd, const struct options *options) {
  struct seccomp_notif call = {0};
  if (ioctl(listener_fd, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) return;
  struct seccomp_notif_resp answer = answer_to(listener_fd, &call, options);
  answer.id = call.id;
  ioctl(listener_fd, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}
