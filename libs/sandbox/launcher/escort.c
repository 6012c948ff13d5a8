/*
 * In a container, which confines and supervises by itself, a command needs only its way to the gate.
 * It keeps our streams, terminal and session, and we answer its calls until it ends.
 */
#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launcher.h"

#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127
#define EXIT_BY_SIGNAL 128

/* It shares our descriptors until it runs the command, so its listener is ours. */
static pid_t start_filtered(const struct options *options, const sigset_t *mask, int *listener_fd) {
  pid_t pid = syscall(SYS_clone, CLONE_FILES | CLONE_VFORK | SIGCHLD, 0, 0, 0, 0);
  if (pid != 0) return pid;
  sigprocmask(SIG_SETMASK, mask, NULL);
  *listener_fd = restrict_system_calls(options);
  execvp(options->command[0], options->command);
  int cause = errno;
  dprintf(STDERR_FILENO, "%s: %s\n", options->command[0], strerror(cause));
  _exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE);
}

int escort(const struct options *options) {
  sigset_t all, before;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &before);
  int *listener_fd = mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (listener_fd == MAP_FAILED) fail("allocate memory");
  *listener_fd = -1;
  pid_t pid = start_filtered(options, &before, listener_fd);
  if (pid < 0) fail("start a process");

  struct pollfd sources[] = {{.fd = *listener_fd, .events = POLLIN},
                             {.fd = signalfd(-1, &all, SFD_CLOEXEC), .events = POLLIN}};
  int status = 0;
  /* The listener hangs up when no process that could need it is left. */
  while (pid || (options->keeps_children && sources[0].fd >= 0)) {
    if (poll(sources, COUNT_OF(sources), -1) <= 0) continue;
    if (sources[0].revents & POLLIN) answer_system_call(sources[0].fd, options);
    else if (sources[0].revents) sources[0].fd = -1;
    struct signalfd_siginfo signal;
    if (!sources[1].revents || read(sources[1].fd, &signal, sizeof signal) < 0 || !pid) continue;
    /* We have the process id that the agent was told. A terminal's signals reach both of us. */
    if (signal.ssi_code == SI_USER) kill(pid, signal.ssi_signo);
    if (waitpid(pid, &status, WNOHANG) == pid) pid = 0;
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_BY_SIGNAL + WTERMSIG(status);
}
