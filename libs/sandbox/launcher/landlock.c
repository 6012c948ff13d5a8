/* Which files the command may open, and that it may not signal or connect to outsiders. */
#include <fcntl.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

#include "launcher.h"

/* The kernel's interface is spelled out, since a system's headers are often older than its kernel. */
enum { CREATE_RULESET = 444, ADD_RULE = 445, RESTRICT_SELF = 446 };
enum { ASK_VERSION = 1, RULE_PATH_BENEATH = 1 };
enum { SCOPE_ABSTRACT_UNIX_SOCKET = 1 << 0, SCOPE_SIGNAL = 1 << 1 };
enum {
  EXECUTE = 1 << 0,
  WRITE_FILE = 1 << 1,
  READ_FILE = 1 << 2,
  READ_DIR = 1 << 3,
  MAKE_CHAR = 1 << 6,
  MAKE_BLOCK = 1 << 11,
  RIGHTS_OF_FIRST_ABI = (1 << 13) - 1,
  REFER = 1 << 13,
  TRUNCATE = 1 << 14,
  RESOLVE_UNIX = 1 << 16,
  RIGHTS_OF_FILES = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE,
};

struct ruleset {
  uint64_t handled_files, handled_network, scoped;
};

struct __attribute__((packed)) path_rule {
  uint64_t rights;
  int32_t fd;
};

int landlock_abi(const struct options *options) {
  long abi = syscall(CREATE_RULESET, NULL, 0, ASK_VERSION);
  if (abi < 1) fail("use Landlock (it needs Linux 5.13 or later, with landlock among its LSMs)");
  return abi < options->abi_max ? abi : options->abi_max;
}

static uint64_t rights_known_to(int abi) {
  uint64_t rights = RIGHTS_OF_FIRST_ABI;
  if (abi >= ABI_REFER) rights |= REFER;
  if (abi >= ABI_TRUNCATE) rights |= TRUNCATE;
  if (abi >= ABI_UNIX_PATHS) rights |= RESOLVE_UNIX;
  return rights;
}

/* A path that cannot be opened is left out, which only ever takes rights away. */
static void allow(int ruleset_fd, const char *path, uint64_t rights) {
  struct stat status;
  int fd = open(path, O_PATH | O_CLOEXEC);
  if (fd < 0) return;
  if (fstat(fd, &status) != 0) fail("inspect an allowed path");
  struct path_rule rule = {S_ISDIR(status.st_mode) ? rights : rights & RIGHTS_OF_FILES, fd};
  if (syscall(ADD_RULE, ruleset_fd, RULE_PATH_BENEATH, &rule, 0) != 0) fail("add a Landlock rule");
  close(fd);
}

static void allow_all(int ruleset_fd, const struct strings *paths, uint64_t rights,
                      const struct options *options) {
  for (char **path = paths->items; *path; path++)
    allow(ruleset_fd, *path, is_within(*path, &options->untrusted) ? rights & ~EXECUTE : rights);
}

void restrict_files(const struct options *options) {
  int abi = landlock_abi(options);
  struct ruleset ruleset = {
      .handled_files = rights_known_to(abi),
      .scoped = abi >= ABI_SCOPES ? SCOPE_ABSTRACT_UNIX_SOCKET | SCOPE_SIGNAL : 0,
  };
  int ruleset_fd = syscall(CREATE_RULESET, &ruleset, sizeof ruleset, 0);
  if (ruleset_fd < 0) fail("create a Landlock ruleset");

  uint64_t all_but_devices = ruleset.handled_files & ~(MAKE_CHAR | MAKE_BLOCK);
  allow_all(ruleset_fd, &options->readable, EXECUTE | READ_FILE | READ_DIR, options);
  allow_all(ruleset_fd, &options->writable, all_but_devices, options);
  allow_all(ruleset_fd, &options->devices, READ_FILE | WRITE_FILE, options);

  if (syscall(RESTRICT_SELF, ruleset_fd, 0) != 0) fail("enforce the Landlock ruleset");
  close(ruleset_fd);
}
