#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "launcher.h"

#define EXIT_NOT_STARTED 125

void report(const char *line) { dprintf(CONTROL_FD, "%s\n", line); }

static void drain(int fd) {
  char unwanted[4096];
  struct pollfd source = {.fd = fd, .events = POLLIN};
  while (poll(&source, 1, -1) > 0 && read(fd, unwanted, sizeof unwanted) > 0) continue;
}

/*
 * A write to a closed socket makes Node.js drop what it has yet to read there. So we only stop
 * writing, and take late orders and input until the service has read everything and closes.
 */
void hang_up(void) {
  for (int fd = STDOUT_FILENO; fd <= CONTROL_FD; fd++) shutdown(fd, SHUT_WR);
  drain(CONTROL_FD);
  drain(STDOUT_FILENO);
}

void fail(const char *attempt) {
  dprintf(CONTROL_FD, "error cannot %s: %s\n", attempt, strerror(errno));
  _exit(EXIT_NOT_STARTED);
}
