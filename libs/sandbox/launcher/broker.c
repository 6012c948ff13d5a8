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

/* No call is ever let through: its arguments could change between our look and the kernel's. */
void answer_system_call(int listener_fd, const struct options *options) {
  struct seccomp_notif call = {0};
  if (ioctl(listener_fd, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) return;
  int error =
      call.data.nr == SYS_socket ? refuse_network() : change_metadata(&call, &options->writable);
  struct seccomp_notif_resp answer = {.id = call.id, .error = -error};
  ioctl(listener_fd, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}
