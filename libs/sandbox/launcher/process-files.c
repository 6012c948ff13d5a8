/*
 * /proc for the sandbox's own processes. A Landlock rule is tied to one folder that exists already,
 * so we open these files for the command.
 */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "broker.h"

/* Without `environ` and `mem`, or a CLI could be asked to upload its own credentials as a file. */
static const char ENTRIES[] =
    "?(task/+([0-9])/)@(|auxv|cgroup|cmdline|comm|fd|io|limits|maps|mountinfo|mounts|oom_score|"
    "oom_score_adj|smaps|smaps_rollup|stat|statm|status|task|wchan)?(/)";

static const char *after(const char *path, const char *name) {
  size_t length = strlen(name);
  if (strncmp(path, name, length) != 0 || (path[length] && path[length] != '/')) return NULL;
  return path + length + (path[length] == '/');
}

static int open_folder_of(pid_t pid) {
  char path[PROC_PATH_MAX];
  snprintf(path, sizeof path, "/proc/%d", pid);
  return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/* The folder is opened first, so that it cannot be of a later process with the same number. */
static int open_process(const struct seccomp_notif *call, const char *name, const char **entry) {
  if (!*name) return *entry = name, open("/proc", O_PATH | O_CLOEXEC);
  if (strcmp(name, "mounts") == 0) return *entry = name, open_folder_of(call->pid);
  if ((*entry = after(name, "thread-self"))) return open_folder_of(call->pid);
  if ((*entry = after(name, "self"))) return open_folder_of(read_status(call->pid, "Tgid", 10));
  char *end;
  long pid = strtol(name, &end, 10);
  if (pid <= 0 || pid > INT_MAX || !(*entry = after(end, ""))) return -1;
  int fd = open_folder_of(pid);
  if (fd < 0 || is_in_sandbox(pid)) return fd;
  close(fd);
  return -1;
}

long open_process_file(const struct seccomp_notif *call, const char *path, int flags) {
  const char *name = after(path, "/proc"), *entry;
  if (!name || (flags & (O_ACCMODE | O_PATH)) != O_RDONLY) return LET_THROUGH;
  int folder_fd = open_process(call, name, &entry);
  if (folder_fd < 0) return LET_THROUGH;
  int fd = -1;
  if (fnmatch(ENTRIES, entry, FNM_EXTMATCH) == 0)
    fd = openat(folder_fd, *entry ? entry : ".", O_CLOEXEC | (flags & (O_DIRECTORY | O_NONBLOCK)));
  close(folder_fd);
  if (fd < 0) return LET_THROUGH;
  long answer = give_descriptor(call, fd, ANY_NUMBER, flags & O_CLOEXEC);
  close(fd);
  return answer;
}
