/*
 * A command's terminals: the one that it was given, and those that it makes, as `script` and pexpect
 * do. Every sandbox's lie in /dev/pts, so Landlock keeps that closed and we open its own for it.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "broker.h"

/* The machine has a few thousand, for all tenants. */
#define TERMINAL_COUNT_MAX 16
#define SKIPPED_COUNT_MAX 32

static struct terminal {
  char name[PROC_PATH_MAX];
  /* With O_PATH. Unlike the name, it never comes to mean a later terminal. */
  int fd;
} terminals[TERMINAL_COUNT_MAX];

static bool is_connected(const struct terminal *terminal) {
  struct stat status;
  return terminal->name[0] && fstat(terminal->fd, &status) == 0 && status.st_nlink > 0;
}

/* One that was hung up may still be held open. It is surely free once another has its name. */
static struct terminal *find_room(void) {
  struct terminal *unused = NULL;
  for (struct terminal *each = terminals; each < terminals + TERMINAL_COUNT_MAX; each++) {
    if (!each->name[0]) unused = each;
    else if (!is_connected(each) && access(each->name, F_OK) == 0) return close(each->fd), each;
  }
  return unused;
}

/* The kernel gives the lowest free name, so with no room the later ones are asked for in turn. */
static int make_after(int skipped_count, int flags) {
  struct terminal made, *room;
  int master_fd = open("/dev/ptmx", flags);
  if (master_fd < 0) return -1;
  bool is_found = ptsname_r(master_fd, made.name, sizeof made.name) == 0 &&
                  (made.fd = open(made.name, O_PATH | O_CLOEXEC)) >= 0;
  if (is_found && (room = find_room())) return *room = made, master_fd;
  if (is_found) close(made.fd);
  int later_fd = skipped_count < SKIPPED_COUNT_MAX ? make_after(skipped_count + 1, flags) : -1;
  close(master_fd);
  if (later_fd < 0) errno = ENOSPC;
  return later_fd;
}

int make_terminal(int flags) { return make_after(0, flags); }

static const struct terminal *named(const char *path) {
  for (struct terminal *each = terminals; each < terminals + TERMINAL_COUNT_MAX; each++)
    if (strcmp(each->name, path) == 0 && is_connected(each)) return each;
  return NULL;
}

/* /dev/stderr and its likes lead to whatever a descriptor has open. */
static const struct terminal *behind(pid_t pid, const char *path) {
  static const char *const STREAMS[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
  char entry[PROC_PATH_MAX], target[PATH_MAX];
  int fd = -1, length = 0;
  bool is_numbered = sscanf(path, "/dev/fd/%d%n", &fd, &length) == 1 ||
                     sscanf(path, "/proc/self/fd/%d%n", &fd, &length) == 1;
  if (is_numbered && path[length]) return NULL;
  for (size_t index = 0; index < COUNT_OF(STREAMS); index++)
    if (strcmp(path, STREAMS[index]) == 0) fd = index;
  if (fd < 0) return named(path);
  snprintf(entry, sizeof entry, "fd/%d", fd);
  return read_entry_link(pid, entry, target) ? named(target) : NULL;
}

bool is_own_terminal(int fd) {
  char handle[PROC_PATH_MAX], path[PATH_MAX];
  return read_link(handle_of(fd, handle), path) && named(path);
}

long open_terminal_end(const struct seccomp_notif *call, const char *path, int flags) {
  char handle[PROC_PATH_MAX];
  const struct terminal *own = behind(call->pid, path);
  if (flags & O_PATH || (!own && strcmp(path, "/dev/ptmx") != 0)) return LET_THROUGH;
  int our_flags = (flags & (O_ACCMODE | O_NONBLOCK)) | O_NOCTTY | O_CLOEXEC;
  int fd = own ? open(handle_of(own->fd, handle), our_flags) : make_terminal(our_flags);
  if (fd < 0) return -errno;
  long answer = give_descriptor(call, fd, ANY_NUMBER, flags & O_CLOEXEC);
  close(fd);
  return answer;
}
