#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "launcher.h"

#define EXIT_NOT_STARTED 125

void report(const char *line) { dprintf(CONTROL_FD, "%s\n", line); }

void fail(const char *attempt) {
  dprintf(CONTROL_FD, "error cannot %s: %s\n", attempt, strerror(errno));
  _exit(EXIT_NOT_STARTED);
}
