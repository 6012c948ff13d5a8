/* Removes the command's private folder, which the service cannot do if it has died. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "launcher.h"

#define DEPTH_MAX 256

/* Links are removed and never followed. No process of the command is left to swap one in. */
static void remove_entry(int parent_fd, const char *name, int depth) {
  if (unlinkat(parent_fd, name, 0) == 0 || errno != EISDIR) return;
  if (unlinkat(parent_fd, name, AT_REMOVEDIR) == 0 || depth == DEPTH_MAX) return;

  fchmodat(parent_fd, name, S_IRWXU, 0);
  DIR *listing = fdopendir(openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
  if (!listing) return;
  for (struct dirent *entry; (entry = readdir(listing));) {
    if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
    remove_entry(dirfd(listing), entry->d_name, depth + 1);
  }
  closedir(listing);
  unlinkat(parent_fd, name, AT_REMOVEDIR);
}

void remove_scratch(const char *path) { remove_entry(AT_FDCWD, path, 0); }
