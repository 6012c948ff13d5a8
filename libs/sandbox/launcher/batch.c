/* Forks one launcher for each set of sockets that the service has passed. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launcher.h"

enum { CONTROL_OFFSET, OUTPUT_OFFSET, ERRORS_OFFSET, SOCKETS_EACH };

static void close_from(int first_fd, int end_fd) {
  for (int fd = first_fd; fd < end_fd; fd++) close(fd);
}

/* Its command must never see the sockets of another, so all but its own are closed. */
static void keep_only(int first_fd, int end_fd) {
  if (dup2(first_fd + CONTROL_OFFSET, CONTROL_FD) < 0) _exit(EXIT_FAILURE);
  if (dup2(first_fd + OUTPUT_OFFSET, STDOUT_FILENO) < 0 ||
      dup2(first_fd + ERRORS_OFFSET, STDERR_FILENO) < 0)
    fail("take its sockets");
  close_from(CONTROL_FD + 1, end_fd);
  dprintf(CONTROL_FD, "pid %d\n", getpid());
}

void fork_launchers(int count) {
  int end_fd = CONTROL_FD + count * SOCKETS_EACH;
  for (int fd = CONTROL_FD; fd < end_fd; fd += SOCKETS_EACH) {
    pid_t pid = fork();
    if (pid < 0) dprintf(fd, "error cannot start a process: %m\n");
    if (pid != 0) continue;
    keep_only(fd, end_fd);
    return;
  }
  close_from(CONTROL_FD, end_fd);
  /* It stays to reap them: in a container, the first process may not. */
  while (wait(NULL) > 0) continue;
  _exit(0);
}
