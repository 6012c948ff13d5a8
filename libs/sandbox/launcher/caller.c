/* What the supervisor can learn, through /proc, of the process whose system call it is judging. */
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "launcher.h"

ssize_t read_memory(pid_t pid, uint64_t address, void *buffer, size_t size) {
  char path[PROC_PATH_MAX];
  snprintf(path, sizeof path, "/proc/%d/mem", pid);
  int fd = open(path, O_RDONLY);
  if (fd < 0) return -1;
  ssize_t count = pread(fd, buffer, size, address);
  close(fd);
  return count;
}

bool read_path(pid_t pid, uint64_t address, char path[PATH_MAX]) {
  ssize_t count = read_memory(pid, address, path, PATH_MAX);
  return count > 0 && memchr(path, '\0', count);
}

bool read_link(const char *link, char path[PATH_MAX]) {
  ssize_t count = readlink(link, path, PATH_MAX - 1);
  if (count > 0) path[count] = '\0';
  return count > 0;
}

bool is_named(const char *path, char *const *patterns) {
  for (; *patterns; patterns++)
    if (fnmatch(*patterns, basename(path), 0) == 0) return true;
  return false;
}

bool read_entry_link(pid_t pid, const char *entry, char path[PATH_MAX]) {
  char link[PROC_PATH_MAX];
  snprintf(link, sizeof link, "/proc/%d/%s", pid, entry);
  return read_link(link, path);
}

bool is_within(const char *path, const struct strings *folders) {
  for (size_t index = 0; index < folders->count; index++) {
    size_t length = strlen(folders->items[index]);
    if (strncmp(path, folders->items[index], length) != 0) continue;
    if (path[length] == '/' || path[length] == '\0') return true;
  }
  return false;
}
