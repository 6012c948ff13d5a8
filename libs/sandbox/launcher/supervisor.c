/* Relays the command's streams and watches over it until its last process is gone. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "launcher.h"

#define MEASURE_INTERVAL_MS 50
/* For a command that has used no processor time for a while, such as a server that waits. */
#define RESTING_INTERVAL_MS 200
#define RESTING_AFTER_MS 2000
/* For a process such as `tee` in `> >(tee log)`, which ends just after the command does. */
#define LINGER_MS 100
#define TERMINATE_GRACE_MS 1000
#define KILL_INTERVAL_MS 2
#define EXIT_BY_SIGNAL 128

enum phase { RUNNING, LINGERING, TERMINATING, KILLING };
enum source { OUTPUT, ERRORS, INPUT, LISTENER, CONTROL, SIGNALS, SOURCE_COUNT };

struct watch {
  const struct options *options;
  pid_t first_pid;
  int exit_code;
  enum phase phase;
  long next_step_ms, next_check_ms;
  long measured_ms, busy_ms, cpu_ms;
  struct pollfd sources[SOURCE_COUNT];
};

static struct relay relays[INPUT + 1];

static long now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void enter(struct watch *watch, enum phase phase) {
  static const long DURATIONS_MS[] = {MEASURE_INTERVAL_MS, LINGER_MS, TERMINATE_GRACE_MS,
                                      KILL_INTERVAL_MS};
  if (phase == TERMINATING) signal_descendants(SIGTERM);
  if (phase == TERMINATING || (phase == LINGERING && is_paced())) signal_descendants(SIGCONT);
  if (phase == KILLING) signal_descendants(SIGKILL);
  watch->phase = phase;
  watch->next_step_ms = now_ms() + DURATIONS_MS[phase];
}

/* Returns the name of the limit that the command has passed, if there is one. */
static const char *measure(struct watch *watch) {
  long cpu_ms = watch->cpu_ms;
  enum excess excess = measure_descendants(watch->options, &cpu_ms);
  if (excess != EXCESS_NONE) return excess == EXCESS_MEMORY ? "memory" : "processes";

  /* The figure falls when a process ends and nobody waits for it. */
  long used_ms = cpu_ms > watch->cpu_ms ? cpu_ms - watch->cpu_ms : 0;
  long elapsed_ms = now_ms() - watch->measured_ms;
  watch->cpu_ms = cpu_ms;
  watch->measured_ms += elapsed_ms;
  if (used_ms > 0 || is_paced()) watch->busy_ms = watch->measured_ms;
  if (used_ms > 0) dprintf(CONTROL_FD, "ran %ld\n", used_ms);
  return keep_pace(elapsed_ms, used_ms) ? NULL : "cpu";
}

static void step(struct watch *watch) {
  if (watch->phase == LINGERING) report("left");
  if (watch->phase != RUNNING) {
    enter(watch, watch->phase == LINGERING ? TERMINATING : KILLING);
    return;
  }
  const char *excess = measure(watch);
  if (excess) report(excess);
  enter(watch, excess ? KILLING : RUNNING);
  if (!excess && watch->measured_ms - watch->busy_ms > RESTING_AFTER_MS)
    watch->next_step_ms = watch->measured_ms + RESTING_INTERVAL_MS;
}

static void check(struct watch *watch) {
  long safe_ms = check_credit(watch->first_pid);
  watch->next_check_ms = now_ms() + safe_ms;
}

static bool is_asked_to_stop(struct pollfd *sources) {
  if (sources[CONTROL].revents && !take_order()) {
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
    if (watch->options->keeps_children) continue;
    if (watch->options->in_container) return false;
    if (watch->phase == RUNNING) enter(watch, LINGERING);
  }
  return pid == 0;
}

/* In a container we share the command's group, so its terminal's signals come to us too. */
static int open_signals(const struct options *options) {
  static const int HEARD[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP};
  sigset_t signals;
  sigemptyset(&signals);
  for (size_t index = 0; index < COUNT_OF(HEARD); index++)
    if (HEARD[index] != SIGINT || !options->in_container) sigaddset(&signals, HEARD[index]);
  return signalfd(-1, &signals, 0);
}

static void open_relay(enum source source, int from_fd, int to_fd) {
  relays[source].from_fd = from_fd;
  relays[source].to_fd = to_fd;
  relays[source].closes = source == INPUT;
  if (from_fd >= 0) fcntl(to_fd, F_SETFL, fcntl(to_fd, F_GETFL) | O_NONBLOCK);
}

static void serve(struct watch *watch, long wait_ms) {
  struct pollfd *sources = watch->sources;
  for (size_t index = 0; index < COUNT_OF(relays); index++)
    sources[index] = relay_interest(&relays[index]);
  if (poll(sources, SOURCE_COUNT, wait_ms > 0 ? wait_ms : 0) <= 0) return;

  for (size_t index = 0; index < COUNT_OF(relays); index++)
    if (sources[index].revents) advance_relay(&relays[index]);
  if (is_asked_to_stop(sources) && watch->phase < TERMINATING) enter(watch, TERMINATING);
  if (sources[LISTENER].revents & POLLIN) answer_system_call(sources[LISTENER].fd, watch->options);
  else if (sources[LISTENER].revents) sources[LISTENER].fd = -1;
}

int supervise(struct child *child, const struct options *options) {
  struct watch watch = {
      .options = options,
      .first_pid = child->pid,
      .measured_ms = now_ms(),
      .busy_ms = now_ms(),
      .sources = {[LISTENER] = {.fd = child->listener_fd, .events = POLLIN},
                  [CONTROL] = {.fd = options->in_container ? -1 : CONTROL_FD, .events = POLLIN},
                  [SIGNALS] = {.fd = open_signals(options), .events = POLLIN}},
  };
  open_relay(OUTPUT, child->output_fds[0], STDOUT_FILENO);
  open_relay(ERRORS, child->output_fds[1], STDERR_FILENO);
  open_relay(INPUT, child->input_fd < 0 ? -1 : STDOUT_FILENO, child->input_fd);
  enter(&watch, RUNNING);

  while (reap(&watch)) {
    if (now_ms() >= watch.next_step_ms) step(&watch);
    if (now_ms() >= watch.next_check_ms) check(&watch);
    if (is_revoked() && watch.phase != KILLING) enter(&watch, KILLING);
    long due_ms = watch.next_step_ms < watch.next_check_ms ? watch.next_step_ms : watch.next_check_ms;
    serve(&watch, due_ms - now_ms());
  }
  drain_relay(&relays[OUTPUT]);
  drain_relay(&relays[ERRORS]);
  /* While the private folder is still there, so that a quick command is judged like a slow one. */
  check_credit(0);
  return watch.exit_code;
}
