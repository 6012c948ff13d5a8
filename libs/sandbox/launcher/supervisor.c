/* Relays the command's output and watches over it until its last process is gone. */
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "launcher.h"

#define MEASURE_INTERVAL_MS 50
/* For a process such as `tee` in `> >(tee log)`, which ends just after the command does. */
#define LINGER_MS 100
#define TERMINATE_GRACE_MS 1000
#define KILL_INTERVAL_MS 2
#define EXIT_BY_SIGNAL 128

enum phase { RUNNING, LINGERING, TERMINATING, KILLING };
enum source { OUTPUT, ERRORS, LISTENER, CONTROL, SIGNALS, SOURCE_COUNT };

struct watch {
  const struct options *options;
  pid_t first_pid;
  int exit_code;
  enum phase phase;
  long next_step_ms;
  long next_check_ms;
  struct pollfd sources[SOURCE_COUNT];
};

static long now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void enter(struct watch *watch, enum phase phase) {
  static const long DURATIONS_MS[] = {MEASURE_INTERVAL_MS, LINGER_MS, TERMINATE_GRACE_MS,
                                      KILL_INTERVAL_MS};
  if (phase == TERMINATING) signal_descendants(SIGTERM);
  if (phase == KILLING) signal_descendants(SIGKILL);
  watch->phase = phase;
  watch->next_step_ms = now_ms() + DURATIONS_MS[phase];
}

static void step(struct watch *watch) {
  if (watch->phase != RUNNING) {
    enter(watch, watch->phase == LINGERING ? TERMINATING : KILLING);
    return;
  }
  enum excess excess = measure_descendants(watch->options);
  if (excess != EXCESS_NONE) report(excess == EXCESS_MEMORY ? "memory" : "processes");
  enter(watch, excess == EXCESS_NONE ? RUNNING : KILLING);
}

static void check(struct watch *watch) {
  long safe_ms = check_credit(watch->first_pid);
  watch->next_check_ms = now_ms() + safe_ms;
  if (is_revoked(false) && watch->phase != KILLING) enter(watch, KILLING);
}

static void relay(struct pollfd *source, int target_fd) {
  static char buffer[1 << 16];
  ssize_t count = read(source->fd, buffer, sizeof buffer);
  if (count <= 0) source->fd = -1;
  for (ssize_t sent = 0, written; sent < count; sent += written) {
    written = write(target_fd, buffer + sent, count - sent);
    if (written < 0) return;
  }
}

static void relay_output(struct pollfd *sources) {
  if (sources[OUTPUT].revents) relay(&sources[OUTPUT], STDOUT_FILENO);
  if (sources[ERRORS].revents) relay(&sources[ERRORS], STDERR_FILENO);
}

static bool is_asked_to_stop(struct pollfd *sources) {
  if (sources[CONTROL].revents) {
    sources[CONTROL].fd = -1;
    return true;
  }
  struct signalfd_siginfo signal;
  if (!sources[SIGNALS].revents || read(sources[SIGNALS].fd, &signal, sizeof signal) < 0)
    return false;
  return signal.ssi_signo != SIGCHLD;
}

/* Returns whether any process is left. */
static bool reap(struct watch *watch) {
  pid_t pid;
  for (int status; (pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0;) {
    if (pid != watch->first_pid) continue;
    watch->first_pid = 0;
    watch->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_BY_SIGNAL + WTERMSIG(status);
    if (watch->phase == RUNNING) enter(watch, LINGERING);
  }
  return pid == 0;
}

static int open_signals(void) {
  static const int HEARD[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP};
  sigset_t signals;
  sigemptyset(&signals);
  for (size_t index = 0; index < COUNT_OF(HEARD); index++) sigaddset(&signals, HEARD[index]);
  return signalfd(-1, &signals, 0);
}

int supervise(struct child *child, const struct options *options) {
  struct watch watch = {
      .options = options,
      .first_pid = child->pid,
      .sources = {[OUTPUT] = {.fd = child->output_fds[0], .events = POLLIN},
                  [ERRORS] = {.fd = child->output_fds[1], .events = POLLIN},
                  [LISTENER] = {.fd = child->listener_fd, .events = POLLIN},
                  [CONTROL] = {.fd = CONTROL_FD, .events = POLLIN},
                  [SIGNALS] = {.fd = open_signals(), .events = POLLIN}},
  };
  struct pollfd *sources = watch.sources;
  enter(&watch, RUNNING);

  while (reap(&watch)) {
    if (now_ms() >= watch.next_step_ms) step(&watch);
    if (now_ms() >= watch.next_check_ms) check(&watch);
    long due_ms = watch.next_step_ms < watch.next_check_ms ? watch.next_step_ms : watch.next_check_ms;
    long wait_ms = due_ms - now_ms();
    if (poll(sources, SOURCE_COUNT, wait_ms > 0 ? wait_ms : 0) <= 0) continue;

    relay_output(sources);
    if (sources[LISTENER].revents & POLLIN) answer_system_call(sources[LISTENER].fd, options);
    else if (sources[LISTENER].revents) sources[LISTENER].fd = -1;
    if (is_revoked(sources[CONTROL].revents) && watch.phase != KILLING) enter(&watch, KILLING);
    if (is_asked_to_stop(sources) && watch.phase < TERMINATING) enter(&watch, TERMINATING);
  }
  while (poll(sources, ERRORS + 1, 0) > 0) relay_output(sources);
  /* While the private folder is still there, so that a quick command is judged like a slow one. */
  check_credit(0);
  return watch.exit_code;
}
