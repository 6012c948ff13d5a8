/*
 * /tmp and /dev/shm without a mount: a call that names a path in one of them is made by us, in the
 * sandbox's own folder.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "broker.h"

#define OPEN_FLAGS \
  (O_ACCMODE | O_APPEND | O_CREAT | O_EXCL | O_TRUNC | O_NOFOLLOW | O_TMPFILE | O_SYNC | O_NONBLOCK)

static char *SHOWN[] = {"/tmp", "/dev/shm"};

/* Every variant of a call, in the form of its most general one. Paths are in the caller's memory. */
struct request {
  enum {
    OPEN, REPEAT, ATTRIBUTE,
    STAT, STATX, STATFS, ACCESS, READLINK, /* These inspect a file. */
    MKDIR, UNLINK, SYMLINK, LINK, RENAME,  /* These change a folder. */
  } kind;
  uint64_t path;
  int flags;
  uint64_t value, size; /* A mode, a buffer or a second path; and a buffer's size or a mask. */
};

static struct request decode(const struct seccomp_data *call) {
  const __u64 *args = call->args;
  switch (call->nr) {
#ifdef SYS_open
    case SYS_open: return (struct request){OPEN, args[0], args[1], args[2], 0};
    case SYS_creat: return (struct request){OPEN, args[0], O_CREAT | O_WRONLY | O_TRUNC, args[1], 0};
    case SYS_stat: return (struct request){STAT, args[0], 0, args[1], 0};
    case SYS_lstat: return (struct request){STAT, args[0], AT_SYMLINK_NOFOLLOW, args[1], 0};
    case SYS_access: return (struct request){ACCESS, args[0], 0, args[1], 0};
    case SYS_readlink: return (struct request){READLINK, args[0], AT_SYMLINK_NOFOLLOW, args[1], args[2]};
    case SYS_mkdir: return (struct request){MKDIR, args[0], 0, args[1], 0};
    case SYS_unlink: return (struct request){UNLINK, args[0], 0, 0, 0};
    case SYS_rmdir: return (struct request){UNLINK, args[0], AT_REMOVEDIR, 0, 0};
    case SYS_symlink: return (struct request){SYMLINK, args[1], 0, args[0], 0};
    case SYS_link: return (struct request){LINK, args[0], 0, args[1], 0};
    case SYS_rename: return (struct request){RENAME, args[0], 0, args[1], 0};
#endif
    case SYS_chdir: case SYS_execve: case SYS_truncate: return (struct request){REPEAT, args[0], 0, 0, 0};
    case SYS_getxattr: case SYS_lgetxattr: case SYS_listxattr: case SYS_llistxattr:
      return (struct request){ATTRIBUTE, args[0], 0, 0, 0};
    case SYS_openat: return (struct request){OPEN, args[1], args[2], args[3], 0};
    case SYS_newfstatat: return (struct request){STAT, args[1], args[3], args[2], 0};
    case SYS_statx: return (struct request){STATX, args[1], args[2], args[4], args[3]};
    case SYS_statfs: return (struct request){STATFS, args[0], 0, args[1], 0};
    case SYS_faccessat: return (struct request){ACCESS, args[1], 0, args[2], 0};
    case SYS_faccessat2: return (struct request){ACCESS, args[1], args[3], args[2], 0};
    case SYS_readlinkat: return (struct request){READLINK, args[1], AT_SYMLINK_NOFOLLOW, args[2], args[3]};
    case SYS_mkdirat: return (struct request){MKDIR, args[1], 0, args[2], 0};
    case SYS_unlinkat: return (struct request){UNLINK, args[1], args[2], 0, 0};
    case SYS_symlinkat: return (struct request){SYMLINK, args[2], 0, args[0], 0};
    case SYS_linkat: return (struct request){LINK, args[1], 0, args[3], 0};
    case SYS_renameat: return (struct request){RENAME, args[1], 0, args[3], 0};
    default: return (struct request){RENAME, args[1], args[4], args[3], 0};
  }
}

static bool leads_to_any(const char *top, const struct strings *paths) {
  struct strings folder = {(char *[]){(char *)top}, 1};
  for (char **path = paths->items; *path; path++)
    if (is_within(*path, &folder)) return true;
  return false;
}

/* A workspace may itself lie in /tmp, so an entry that leads to anything granted stays what it is. */
const char *own_folder_of(const char *path, const char **rest, const struct options *options) {
  const char *real[] = {options->tmp, options->shm};
  for (size_t index = 0; index < COUNT_OF(SHOWN); index++) {
    if (!real[index] || !is_within(path, &(struct strings){SHOWN + index, 1})) continue;
    *rest = path + strlen(SHOWN[index]);
    *rest += strspn(*rest, "/");
    if (!**rest) return *rest = ".", real[index];
    if (strncmp(*rest, "..", strcspn(*rest, "/")) == 0 && (*rest)[1] == '.') return NULL;
    char top[PATH_MAX];
    snprintf(top, sizeof top, "%s/%.*s", SHOWN[index], (int)strcspn(*rest, "/"), *rest);
    bool is_granted = leads_to_any(top, &options->writable) || leads_to_any(top, &options->readable);
    return is_granted ? NULL : real[index];
  }
  return NULL;
}

/* We are not confined, so neither `..` nor a link may take us out of the folder. */
int open_beneath(const char *folder, const char *rest, int flags, mode_t mode) {
  struct open_how how = {flags | O_CLOEXEC, mode, RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS};
  int folder_fd = open(folder, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (folder_fd < 0) return -1;
  int fd = syscall(SYS_openat2, folder_fd, rest, &how, sizeof how);
  close(folder_fd);
  if (fd < 0 && errno == EXDEV) errno = EACCES;
  return fd;
}

static int open_parent(const char *folder, const char *rest, char name[PATH_MAX]) {
  char parent[PATH_MAX];
  size_t length = strlen(strcpy(parent, rest));
  while (length > 1 && parent[length - 1] == '/') parent[--length] = '\0';
  char *slash = strrchr(parent, '/');
  strcpy(name, slash ? slash + 1 : parent);
  if (slash) *slash = '\0';
  return open_beneath(folder, slash ? parent : ".", O_PATH | O_DIRECTORY, 0);
}

static mode_t masked(const struct seccomp_notif *call, mode_t mode) {
  return mode & ~read_status(call->pid, "Umask", 8) & (ACCESSPERMS | S_ISVTX);
}

static long open_file(const struct seccomp_notif *call, const struct request *request,
                      const char *folder, const char *rest) {
  int flags = request->flags & OPEN_FLAGS;
  bool creates = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
  /* A named pipe would keep us waiting for its other end. */
  int fd = open_beneath(folder, rest, flags | O_NONBLOCK, creates ? masked(call, request->value) : 0);
  if (fd < 0) return -errno;
  fcntl(fd, F_SETFL, flags);
  long answer = give_descriptor(call, fd, ANY_NUMBER, request->flags & O_CLOEXEC);
  close(fd);
  return answer;
}

static long inspect(const struct seccomp_notif *call, const struct request *request, int fd) {
  union {
    struct stat status;
    struct statx extended;
    struct statfs system;
    char text[PATH_MAX];
  } facts;
  char handle[PROC_PATH_MAX];
  long size = -1;
  if (request->kind == ACCESS) return result_of(access(handle_of(fd, handle), request->value));
  if (request->kind == READLINK) {
    size = readlinkat(fd, "", facts.text, request->size < PATH_MAX ? request->size : PATH_MAX);
    if (size < 0) return -EINVAL;
  }
  if (request->kind == STAT && fstat(fd, &facts.status) == 0) size = sizeof facts.status;
  if (request->kind == STATFS && fstatfs(fd, &facts.system) == 0) size = sizeof facts.system;
  if (request->kind == STATX && statx(fd, "", AT_EMPTY_PATH, request->size, &facts.extended) == 0)
    size = sizeof facts.extended;
  if (size < 0) return -errno;
  if (!write_memory(call, request->value, &facts, size)) return -EFAULT;
  return request->kind == READLINK ? size : 0;
}

static long change_entry(const struct seccomp_notif *call, const struct request *request,
                         int parent_fd, const char *name, const struct options *options) {
  if (request->kind == MKDIR) return result_of(mkdirat(parent_fd, name, masked(call, request->value)));
  if (request->kind == UNLINK) return result_of(unlinkat(parent_fd, name, request->flags));
  char second[PATH_MAX], new_name[PATH_MAX];
  if (!read_path(call->pid, request->value, second)) return -EFAULT;
  if (request->kind == SYMLINK) return result_of(symlinkat(second, parent_fd, name));

  /* To anywhere else, it is as if this were another file system: `mv` then copies. */
  const char *rest, *folder = own_folder_of(second, &rest, options);
  if (!folder) return -EXDEV;
  int new_parent_fd = open_parent(folder, rest, new_name);
  if (new_parent_fd < 0) return -errno;
  long answer = result_of(request->kind == LINK
      ? linkat(parent_fd, name, new_parent_fd, new_name, 0)
      : renameat2(parent_fd, name, new_parent_fd, new_name, request->flags & ~RENAME_WHITEOUT));
  close(new_parent_fd);
  return answer;
}

/* `mkdir -p` enters /tmp and goes on by single names, which must lead where the whole path would. */
static long answer_step(const struct seccomp_notif *call, const char *name,
                        const struct options *options) {
  const char *rest, *real[] = {options->tmp, options->shm};
  char path[PATH_MAX], folder[PATH_MAX];
  if (!name[0] || strchr(name, '/') || strcmp(name, "..") == 0) return LET_THROUGH;
  for (size_t index = 0; index < COUNT_OF(SHOWN); index++) {
    snprintf(path, sizeof path, "%s/%.*s", SHOWN[index], NAME_MAX, name);
    if (!real[index] || own_folder_of(path, &rest, options)) continue;
    if (!read_entry_link(call->pid, "cwd", folder) || strcmp(folder, real[index]) != 0) continue;
    return call->data.nr == SYS_chdir ? repeat_with_path(call, path) : -EEXIST;
  }
  return LET_THROUGH;
}

/* Landlock would let it list every folder below as well. */
static long open_listing(const struct seccomp_notif *call, const char *folder, int flags) {
  int fd = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (fd < 0) return -errno;
  long answer = give_descriptor(call, fd, ANY_NUMBER, flags & O_CLOEXEC);
  close(fd);
  return answer;
}

static long answer_elsewhere(const struct seccomp_notif *call, const struct request *request,
                             char path[PATH_MAX], const struct options *options) {
  const char *rest;
  if (request->kind == OPEN && request->flags & O_DIRECTORY)
    for (char **folder = options->listable.items; *folder; folder++)
      if (strcmp(path, *folder) == 0) return open_listing(call, path, request->flags);
  if (request->kind == OPEN) {
    long answer = open_terminal_end(call, path, request->flags);
    return answer == LET_THROUGH ? open_process_file(call, path, request->flags) : answer;
  }
  if (request->kind == MKDIR || call->data.nr == SYS_chdir) return answer_step(call, path, options);
  bool moves_in = request->kind >= LINK && read_path(call->pid, request->value, path) &&
                  own_folder_of(path, &rest, options);
  return moves_in ? -EXDEV : LET_THROUGH;
}

long answer_path_call(const struct seccomp_notif *call, const struct options *options) {
  struct request request = decode(&call->data);
  char path[PATH_MAX], name[PATH_MAX];
  if (!read_path(call->pid, request.path, path)) return LET_THROUGH;
  bool reads = request.kind < MKDIR && !(request.kind == OPEN && request.flags & O_WRONLY);
  if (reads && is_veiled(call->pid, path, options)) return -ENOENT;
  const char *rest, *folder = own_folder_of(path, &rest, options);
  if (!folder) return answer_elsewhere(call, &request, path, options);
  if (request.kind == OPEN) return open_file(call, &request, folder, rest);
  if (request.kind == ATTRIBUTE) return -ENOTSUP;
  if (request.kind == REPEAT) {
    if (snprintf(name, sizeof name, "%s/%s", folder, rest) >= PATH_MAX) return -ENAMETOOLONG;
    return repeat_with_path(call, name);
  }

  bool changes = request.kind >= MKDIR;
  int flags = O_PATH | (request.flags & AT_SYMLINK_NOFOLLOW ? O_NOFOLLOW : 0);
  int fd = changes ? open_parent(folder, rest, name) : open_beneath(folder, rest, flags, 0);
  if (fd < 0) return -errno;
  long answer = changes ? change_entry(call, &request, fd, name, options) : inspect(call, &request, fd);
  close(fd);
  return answer;
}
