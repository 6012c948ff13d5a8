/*
 * Landlock does not guard a file's mode, owner or times. So the supervisor makes these changes for
 * the command: it opens the file once, checks where that file really is, and changes that file.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "broker.h"

/* Every variant of the three calls, in the form of its most general one. */
struct change {
  enum { MODE, OWNER, TIMES } kind;
  int directory_fd;
  uint64_t path_address; /* 0 if the descriptor is itself the file. */
  int flags;
  const __u64 *values;
};

static struct change decode(const struct seccomp_data *call) {
  const __u64 *args = call->args;
  switch (call->nr) {
#ifdef SYS_chmod
    case SYS_chmod: return (struct change){MODE, AT_FDCWD, args[0], 0, args + 1};
    case SYS_chown: return (struct change){OWNER, AT_FDCWD, args[0], 0, args + 1};
    case SYS_lchown: return (struct change){OWNER, AT_FDCWD, args[0], AT_SYMLINK_NOFOLLOW, args + 1};
#endif
    case SYS_fchmod: return (struct change){MODE, args[0], 0, 0, args + 1};
    case SYS_fchmodat: return (struct change){MODE, args[0], args[1], 0, args + 2};
    case SYS_fchown: return (struct change){OWNER, args[0], 0, 0, args + 1};
    case SYS_fchownat: return (struct change){OWNER, args[0], args[1], args[4], args + 2};
    default: return (struct change){TIMES, args[0], args[1], args[3], args + 2};
  }
}

static int open_target(pid_t pid, const struct change *change, const struct options *options) {
  if (!change->path_address) return open_descriptor_of(pid, change->directory_fd);

  char path[PATH_MAX];
  if (!read_path(pid, change->path_address, path)) {
    errno = EPERM;
    return -1;
  }
  if (!path[0] && (change->flags & AT_EMPTY_PATH))
    return open_descriptor_of(pid, change->directory_fd);
  int flags = change->flags & AT_SYMLINK_NOFOLLOW ? O_NOFOLLOW : 0;
  return open_as(pid, change->directory_fd, path, flags, options);
}

static int apply(pid_t pid, const struct change *change, const char *handle) {
  const __u64 *values = change->values;
  if (change->kind == MODE) return chmod(handle, values[0] & ~S_ISUID);
  if (change->kind == OWNER) return chown(handle, values[0], values[1]);
  if (!values[0]) return utimensat(AT_FDCWD, handle, NULL, 0);

  struct timespec times[2];
  if (read_memory(pid, values[0], times, sizeof times) == sizeof times)
    return utimensat(AT_FDCWD, handle, times, 0);
  errno = EPERM;
  return -1;
}

long change_metadata(const struct seccomp_notif *call, const struct options *options) {
  struct change change = decode(&call->data);
  int fd = open_target(call->pid, &change, options);
  if (fd < 0) return -errno;

  char handle[PROC_PATH_MAX];
  long answer = -EPERM;
  if (lies_within(fd, &options->writable) || is_own_terminal(fd))
    answer = result_of(apply(call->pid, &change, handle_of(fd, handle)));
  close(fd);
  return answer;
}
