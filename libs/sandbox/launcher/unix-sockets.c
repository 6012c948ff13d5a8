/* Unix sockets: by path in the folders that the command may write, and by name in its sandbox. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "broker.h"

#define PATH_OFFSET offsetof(struct sockaddr_un, sun_path)
#define FNV_BASIS 0xcbf29ce484222325
#define FNV_PRIME 0x100000001b3

/* Abstract names are the whole machine's. A digest leaves room to say whose this one is. */
struct address private_name(const char *name, size_t length, const struct options *options) {
  unsigned long long digest = FNV_BASIS;
  for (size_t index = 0; index < length; index++) digest = (digest ^ name[index]) * FNV_PRIME;
  struct address address = {.local.sun_family = AF_UNIX, .length = PATH_OFFSET + 1};
  address.length += snprintf(address.local.sun_path + 1, sizeof address.local.sun_path - 1,
                             "toolplane/%s/%llx", options->loopback ?: "", digest);
  return address;
}

static struct address path_address(const char *path) {
  struct address address = {.local.sun_family = AF_UNIX, .length = sizeof address.local};
  memcpy(address.local.sun_path, path, strnlen(path, sizeof address.local.sun_path));
  return address;
}

/* There is no `bindat`, and no other thread uses the working directory or the mask. */
static int bind_in(int folder_fd, const char *name, int fd, mode_t mask) {
  struct address address = path_address(name);
  if (fchdir(folder_fd) != 0) return -errno;
  mode_t own_mask = umask(mask);
  int answer = result_of(bind(fd, &address.any, address.length));
  umask(own_mask);
  return chdir("/") == 0 ? answer : -errno;
}

int bind_unix(pid_t pid, int fd, const struct address *wanted, const struct options *options) {
  const char *path = wanted->local.sun_path;
  if (wanted->length > sizeof wanted->local) return -EINVAL;
  if (!path[0]) {
    struct address name = private_name(path, wanted->length - PATH_OFFSET, options);
    if (wanted->length == PATH_OFFSET) name.length = PATH_OFFSET; /* The kernel chooses one. */
    return result_of(bind(fd, &name.any, name.length));
  }
  char folder[sizeof wanted->room], name[sizeof wanted->room];
  int folder_fd = open_as(pid, AT_FDCWD, dirname(strcpy(folder, path)), O_DIRECTORY, options);
  if (folder_fd < 0) return -errno;
  int answer = -EACCES;
  if (lies_within(folder_fd, &options->writable))
    answer = bind_in(folder_fd, basename(strcpy(name, path)), fd, read_status(pid, "Umask", 8));
  close(folder_fd);
  return answer;
}

/* Makes the address one that we can connect to. A path then leads through `file_fd`. */
int locate_unix(pid_t pid, struct address *address, int *file_fd, const struct options *options) {
  const char *path = address->local.sun_path;
  if (address->length > sizeof address->local) return -EINVAL;
  if (!path[0]) {
    *address = private_name(path, address->length - PATH_OFFSET, options);
    return 0;
  }
  *file_fd = open_as(pid, AT_FDCWD, path, 0, options);
  if (*file_fd < 0) return -errno;
  char handle[PROC_PATH_MAX];
  *address = path_address(handle_of(*file_fd, handle));
  return lies_within(*file_fd, &options->writable) ? 0 : -EACCES;
}
