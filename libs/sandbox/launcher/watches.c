/*
 * File watches. One on a folder tells the names in it, and Landlock is not asked. So we make each
 * inotify instance, keep a copy, and add only watches on what the command may read.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "broker.h"

/* The kernel counts both for the user, whom all sandboxes share. */
#define WATCHER_COUNT_MAX 16
#define WATCH_COUNT_MAX 32768

/* All instances have one inode, so each is known by who made it and under which number. */
struct watcher {
  pid_t process;
  int number, fd, newest_watch;
};

static struct watcher watchers[WATCHER_COUNT_MAX];
static size_t watcher_count;
static long watch_count; /* Removals go unseen, so it can be too high. */

static bool is_open(const struct watcher *watcher) {
  char entry[PROC_PATH_MAX / 2], target[PATH_MAX];
  snprintf(entry, sizeof entry, "fd/%d", watcher->number);
  return read_entry_link(watcher->process, entry, target) && strstr(target, "anon_inode:inotify");
}

static void drop_closed_watchers(void) {
  size_t kept = 0;
  for (size_t index = 0; index < watcher_count; index++) {
    if (is_open(&watchers[index])) watchers[kept++] = watchers[index];
    else close(watchers[index].fd);
  }
  watcher_count = kept;
}

long create_watcher(const struct seccomp_notif *call) {
  int flags = call->data.nr == SYS_inotify_init1 ? call->data.args[0] : 0;
  drop_closed_watchers();
  if (watcher_count == WATCHER_COUNT_MAX) return -EMFILE;
  int fd = inotify_init1(flags | IN_CLOEXEC);
  if (fd < 0) return -errno;
  long number = give_descriptor(call, fd, ANY_NUMBER, flags & IN_CLOEXEC);
  if (number < 0) close(fd);
  else watchers[watcher_count++] = (struct watcher){read_status(call->pid, "Tgid", 10), number, fd, 0};
  return number;
}

/* After a fork only the number matches, and after a `dup` only the process. */
static struct watcher *watcher_for(pid_t process, int number) {
  struct watcher *best = NULL;
  int best_score = 1;
  for (struct watcher *each = watchers; each < watchers + watcher_count; each++) {
    int score = 2 * (each->process == process) + (each->number == number);
    if (score >= best_score) best = each, best_score = score;
  }
  return best;
}

static long count_watches(void) {
  long count = 0;
  drop_closed_watchers();
  for (size_t index = 0; index < watcher_count; index++) {
    char path[PROC_PATH_MAX], line[512];
    snprintf(path, sizeof path, "/proc/self/fdinfo/%d", watchers[index].fd);
    FILE *facts = fopen(path, "re");
    if (!facts) return WATCH_COUNT_MAX;
    while (fgets(line, sizeof line, facts)) count += strncmp(line, "inotify ", 8) == 0;
    fclose(facts);
  }
  return count;
}

long add_watch(const struct seccomp_notif *call, const struct options *options) {
  char path[PATH_MAX], handle[PROC_PATH_MAX];
  uint32_t mask = call->data.args[2];
  if (watch_count >= WATCH_COUNT_MAX) watch_count = count_watches();
  if (watch_count >= WATCH_COUNT_MAX) return -ENOSPC;
  struct watcher *watcher = watcher_for(read_status(call->pid, "Tgid", 10), call->data.args[0]);
  if (!watcher) return -EBADF;
  if (!read_path(call->pid, call->data.args[1], path)) return -EFAULT;
  int fd = open_as(call->pid, AT_FDCWD, path, mask & IN_DONT_FOLLOW ? O_NOFOLLOW : 0, options);
  if (fd < 0) return -errno;

  long watch = -EACCES;
  if (lies_within(fd, &options->writable) || lies_within(fd, &options->readable))
    watch = result_of(inotify_add_watch(watcher->fd, handle_of(fd, handle), mask & ~IN_DONT_FOLLOW));
  close(fd);
  if (watch > watcher->newest_watch) watcher->newest_watch = watch, watch_count++;
  return watch;
}
