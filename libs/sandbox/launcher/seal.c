/*
 * A sealed command holds a credential, and must run nothing that the agent chose. Refusing the
 * agent's files is not enough, since `sh` would read one as a script. So a program may start only
 * its named helpers. The exceptions are those that do what a script or git's settings tell them:
 * as they cannot be started at will, the script and the settings are the operator's.
 *
 * The process that asks is not hostile yet, so it does not change its arguments after our look.
 */
#include <errno.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "launcher.h"

#define LEADING_OPTIONS_MAX 32
#define MMAP_FD_ARGUMENT 4

static char *STARTERS[] = {
    "sh", "ash", "dash", "bash", "busybox", "coreutils", "env", "nice", "nohup", "timeout", "xargs",
    "git", "git-*", NULL,
};

static char *INTERPRETERS[] = {
    "sh", "ash", "dash", "bash", "ksh", "zsh", "python*", "node", "nodejs", "bun", "perl*", "ruby*",
    "php*", "lua*", "tclsh*", NULL,
};

/* Gives the path from the root, as the caller means it, and where that really leads. */
static bool locate(pid_t pid, const char *given, char path[PATH_MAX], char real[PATH_MAX]) {
  char folder[PATH_MAX] = "";
  if (given[0] != '/' && !read_entry_link(pid, "cwd", folder)) return false;
  if (snprintf(path, PATH_MAX, "%s%s%s", folder, *folder ? "/" : "", given) >= PATH_MAX)
    return false;
  return realpath(path, real);
}

/* Every step counts: a link in the workspace could lead elsewhere a moment later. */
static bool passes_untrusted(char *path, const struct options *options) {
  static char *proc[] = {"/proc"};
  char real[PATH_MAX];
  for (char *end = path; *end;) {
    end = strchrnul(end + 1, '/');
    char separator = *end;
    *end = '\0';
    bool is_found = realpath(path, real);
    *end = separator;
    if (!is_found || is_within(real, &options->untrusted)) return true;
    if (is_within(real, &(struct strings){proc, 1})) return true;
  }
  return false;
}

static bool has_untrusted_script(const struct seccomp_notif *call, const struct options *options) {
  char word[PATH_MAX], path[PATH_MAX], real[PATH_MAX];
  for (int index = 1; index <= LEADING_OPTIONS_MAX; index++) {
    uint64_t address, slot = call->data.args[1] + index * sizeof address;
    if (read_memory(call->pid, slot, &address, sizeof address) != sizeof address) break;
    if (!address || !read_path(call->pid, address, word)) return false;
    if (word[0] == '-') continue;
    return word[0] && locate(call->pid, word, path, real) && passes_untrusted(path, options);
  }
  return true;
}

static bool may_start_any(const char *caller) {
  char launcher[PATH_MAX];
  bool is_first = read_link("/proc/self/exe", launcher) && strcmp(caller, launcher) == 0;
  return is_first || is_named(caller, STARTERS);
}

/* A program's own complaint would not name the cause. */
static int refuse(const char *path) {
  static bool is_explained;
  if (!is_explained)
    dprintf(STDERR_FILENO,
            "The sandbox did not run %s: a program that holds a credential starts only its "
            "helpers, and nothing from the workspace.\n",
            path);
  is_explained = true;
  return EACCES;
}

/* Both return 0 if the call may go ahead, or the error number for the command. */
int judge_program(const struct seccomp_notif *call, const struct options *options) {
  char given[PATH_MAX], caller[PATH_MAX], path[PATH_MAX], real[PATH_MAX];
  if (!read_path(call->pid, call->data.args[0], given) || !read_entry_link(call->pid, "exe", caller))
    return refuse("a program that it could not inspect");
  if (!locate(call->pid, strcmp(given, "/proc/self/exe") == 0 ? caller : given, path, real))
    return ENOENT;

  bool is_interpreter = is_named(path, INTERPRETERS) || is_named(real, INTERPRETERS);
  bool is_itself = !is_interpreter && strcmp(real, caller) == 0;
  bool is_wanted = is_itself || may_start_any(caller) || is_named(path, options->helpers.items);
  if (!is_wanted || passes_untrusted(path, options)) return refuse(given);
  return is_interpreter && has_untrusted_script(call, options) ? refuse(given) : 0;
}

/* A library or a plugin is mapped and never started, and Landlock is not asked about that. */
int judge_library(const struct seccomp_notif *call, const struct options *options) {
  char entry[PROC_PATH_MAX / 2], path[PATH_MAX];
  snprintf(entry, sizeof entry, "fd/%d", (int)call->data.args[MMAP_FD_ARGUMENT]);
  if (!read_entry_link(call->pid, entry, path)) return EBADF;
  return is_within(path, &options->untrusted) ? refuse(path) : 0;
}
