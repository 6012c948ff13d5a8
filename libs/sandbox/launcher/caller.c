/* What the supervisor can learn, through /proc, of the process whose system call it is judging. */
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "broker.h"

#define USUAL_PATH_MAX 256

ssize_t read_memory(pid_t pid, uint64_t address, void *buffer, size_t size) {
  struct iovec ours = {buffer, size}, theirs = {(void *)address, size};
  if (process_vm_readv(pid, &ours, 1, &theirs, 1, 0) == (ssize_t)size) return size;

  /* Slower, but it reads up to a mapping's end, and every container runtime allows it. */
  char path[PROC_PATH_MAX];
  snprintf(path, sizeof path, "/proc/%d/mem", pid);
  int fd = open(path, O_RDONLY);
  if (fd < 0) return -1;
  ssize_t count = pread(fd, buffer, size, address);
  close(fd);
  return count;
}

bool write_memory(const struct seccomp_notif *call, uint64_t address, const void *bytes, size_t size) {
  char path[PROC_PATH_MAX];
  snprintf(path, sizeof path, "/proc/%d/mem", call->pid);
  int fd = open(path, O_WRONLY);
  if (fd < 0) return false;
  /* If it still waits, its number has not gone to another process. */
  bool is_written = is_waiting(call->id) && pwrite(fd, bytes, size, address) == (ssize_t)size;
  close(fd);
  return is_written;
}

long read_status(pid_t pid, const char *field, int base) {
  char path[PROC_PATH_MAX], label[PROC_PATH_MAX], text[4096] = "";
  snprintf(path, sizeof path, "/proc/%d/status", pid);
  int length = snprintf(label, sizeof label, "\n%s:", field);
  int fd = open(path, O_RDONLY);
  if (fd < 0) return 0;
  const char *line = read(fd, text, sizeof text - 1) > 0 ? strstr(text, label) : NULL;
  close(fd);
  return line ? strtoul(line + length, NULL, base) : 0;
}

bool read_path(pid_t pid, uint64_t address, char path[PATH_MAX]) {
  ssize_t count = read_memory(pid, address, path, USUAL_PATH_MAX);
  if (count > 0 && !memchr(path, '\0', count)) count = read_memory(pid, address, path, PATH_MAX);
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

const char *handle_of(int fd, char handle[PROC_PATH_MAX]) {
  snprintf(handle, PROC_PATH_MAX, "/proc/self/fd/%d", fd);
  return handle;
}

/* Where an open file really is, whatever led to it. */
bool lies_within(int fd, const struct strings *folders) {
  char handle[PROC_PATH_MAX], path[PATH_MAX];
  return read_link(handle_of(fd, handle), path) && is_within(path, folders);
}

int open_descriptor_of(pid_t pid, int fd) {
  char path[PROC_PATH_MAX];
  if (fd == AT_FDCWD) snprintf(path, sizeof path, "/proc/%d/cwd", pid);
  else snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, fd);
  return open(path, O_PATH);
}

/* Finds the file that the process means by a path, and opens it with O_PATH. */
int open_as(pid_t pid, int directory_fd, const char *path, int flags, const struct options *options) {
  const char *rest, *folder = own_folder_of(path, &rest, options);
  if (folder) return open_beneath(folder, rest, O_PATH | flags, 0);

  /* The C library names descriptors this way, and here "self" would be the supervisor. */
  int length = 0;
  if (sscanf(path, "/proc/self/fd/%d%n", &directory_fd, &length) == 1) {
    path += length + strspn(path + length, "/");
    if (!*path) return open_descriptor_of(pid, directory_fd);
  }
  int base_fd = open_descriptor_of(pid, path[0] == '/' ? AT_FDCWD : directory_fd);
  if (base_fd < 0) return -1;
  int fd = openat(base_fd, path, O_PATH | flags);
  close(base_fd);
  return fd;
}
