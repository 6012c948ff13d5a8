#include <fcntl.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "launcher.h"

/* The supervisor gives them up too, since it changes files on the command's behalf. */
static void drop_privileges(void) {
  struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
  struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) fail("forbid new privileges");
  if (syscall(SYS_capset, &header, none) != 0) fail("drop capabilities");
}

/* Prints the Landlock version, and whether seccomp lets a supervisor answer system calls. */
static int probe(const struct options *options) {
  int abi = landlock_abi(options);
  bool brokered = restrict_system_calls(options) >= 0;
  printf("{\"abi\":%d,\"brokered\":%s}\n", abi, brokered ? "true" : "false");
  return 0;
}

static int launch(struct options options) {
  if (!options.unconfined || options.sealed) drop_privileges();
  if (options.probe) return probe(&options);

  if (fcntl(CONTROL_FD, F_SETFD, FD_CLOEXEC) != 0) fail("find the control socket");
  /* Orphans come to us, so no process can leave the tree by losing its parent. */
  if (prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0) fail("become a subreaper");

  /* No signal may end the supervisor before it has cleaned up. It reads them from a descriptor. */
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);

  if (options.sandbox) join_sandbox(options.sandbox);
  open_credit(&options);
  struct child child = start_child(&options);
  if (options.input) dprintf(CONTROL_FD, "started %d\n", child.pid);
  int exit_code = supervise(&child, &options);
  if (options.scratch) remove_scratch(options.scratch);
  return exit_code;
}

static int launch_in_container(struct strings words) {
  dup2(STDERR_FILENO, CONTROL_FD);
  struct options options = parse_options(words);
  options.environment.items = environ;
  options.in_container = true;
  return options.gate && !options.sealed ? escort(&options) : launch(options);
}

int main(int count, char **words) {
  if (count > 1 && words[1][0] == '-') return launch_in_container((struct strings){words, count});
  fork_launchers(count > 1 ? atoi(words[1]) : 0);
  int exit_code = launch(parse_options(read_request()));
  fflush(stdout);
  dprintf(CONTROL_FD, "cpu-ms %ld\nexit %d\n", reaped_cpu_ms(), exit_code);
  hang_up();
  return exit_code;
}
