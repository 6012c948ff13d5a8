/*
 * Programs look for code and settings in their working folder as they start. One that holds a secret
 * must find none of the agent's there, so until the service lifts the veil, files of such names seem
 * not to exist. The process that asks is not hostile yet, so the path's text is all that matters.
 */
#include <stdio.h>
#include <string.h>

#include "launcher.h"

static bool is_lifted;

void lift_veil(void) { is_lifted = true; }

bool is_veiled(pid_t pid, const char *path, const struct options *options) {
  if (!options->veil || is_lifted) return false;
  char folder[PATH_MAX] = "", whole[2 * PATH_MAX];
  if (path[0] != '/' && !read_entry_link(pid, "cwd", folder)) return true;
  snprintf(whole, sizeof whole, "%s%s%s", folder, *folder ? "/" : "", path);
  if (!is_within(whole, &(struct strings){(char *[]){(char *)options->veil}, 1})) return false;
  for (char *rest = whole + strlen(options->veil), *name; (name = strsep(&rest, "/"));)
    if (is_named(name, options->veiled.items)) return true;
  return false;
}
