/* Starts the command: a session of its own, its streams, its environment and its confinement. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "launcher.h"

#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127
#define TERMINAL_SIZE {.ws_row = 40, .ws_col = 200}

/* By the numbers of the standard descriptors. -1 where there is none. */
struct streams {
  int ours[3], theirs[3];
};

union descriptor_message {
  struct cmsghdr header;
  char space[CMSG_SPACE(sizeof(int))];
};

static void send_descriptor(int socket_fd, int fd) {
  union descriptor_message control = {
      .header = {.cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}};
  memcpy(CMSG_DATA(&control.header), &fd, sizeof fd);
  struct iovec byte = {.iov_base = "", .iov_len = 1};
  struct msghdr message = {
      .msg_iov = &byte, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
  if (sendmsg(socket_fd, &message, 0) < 0) fail("hand over the seccomp listener");
}

/* Returns -1 if the other side closes the socket without sending one. */
static int receive_descriptor(int socket_fd) {
  union descriptor_message control = {0};
  char ignored;
  struct iovec byte = {.iov_base = &ignored, .iov_len = 1};
  struct msghdr message = {
      .msg_iov = &byte, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
  int fd = -1;
  if (recvmsg(socket_fd, &message, 0) > 0 && control.header.cmsg_type == SCM_RIGHTS)
    memcpy(&fd, CMSG_DATA(&control.header), sizeof fd);
  return fd;
}

/* If the machine runs out of memory, the command should go before the service does. */
static void volunteer_for_oom_killer(void) {
  int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
  if (fd >= 0) dprintf(fd, "1000");
}

static void confine(const struct options *options, int handover_fd) {
  /* A core dump would copy the command's credentials into the workspace. */
  if (setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) != 0) fail("turn off core dumps");
  volunteer_for_oom_killer();
  if (!options->unconfined) restrict_files(options);
  int listener_fd = restrict_system_calls(options);
  if (listener_fd >= 0) send_descriptor(handover_fd, listener_fd);
}

static _Noreturn void become_command(const struct options *options, int handover_fd) {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  if (!options->in_container && setsid() < 0) fail("start a session");
  if (options->terminal && ioctl(STDIN_FILENO, TIOCSCTTY, 0) != 0) fail("take the terminal");
  prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
  struct rlimit file_size = {options->file_bytes_max, options->file_bytes_max};
  /* It fails only where the service itself is held to less. */
  if (options->volume) setrlimit(RLIMIT_FSIZE, &file_size);
  if (!options->unconfined || options->sealed) confine(options, handover_fd);

  if (chdir(options->directory) != 0) {
    dprintf(STDERR_FILENO, "cannot enter the working directory: %s\n", strerror(errno));
    _exit(EXIT_NOT_EXECUTABLE);
  }
  environ = options->environment.items;
  execvp(options->command[0], options->command);
  int cause = errno;
  dprintf(STDERR_FILENO, "%s: %s\n", options->command[0], strerror(cause));
  _exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE);
}

/* The service's own streams are sockets, on which `echo > /dev/stderr` would fail. */
static struct streams open_pipes(bool has_input) {
  int input[2] = {-1, -1}, output[2], errors[2];
  if (pipe2(output, O_CLOEXEC) != 0 || pipe2(errors, O_CLOEXEC) != 0) fail("make pipes");
  if (has_input && pipe2(input, O_CLOEXEC) != 0) fail("make pipes");
  return (struct streams){{input[1], output[0], errors[0]}, {input[0], output[1], errors[1]}};
}

static struct streams open_terminal(bool has_input) {
  int ours = make_terminal(O_RDWR | O_NOCTTY | O_CLOEXEC);
  if (ours < 0 || unlockpt(ours) != 0) fail("open a terminal");
  int theirs = ioctl(ours, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
  if (theirs < 0 || ioctl(ours, TIOCSWINSZ, &(struct winsize)TERMINAL_SIZE) != 0)
    fail("open a terminal");
  int input = has_input ? fcntl(ours, F_DUPFD_CLOEXEC, 0) : -1;
  return (struct streams){{input, ours, -1}, {theirs, theirs, theirs}};
}

struct child start_child(const struct options *options) {
  struct streams streams = {{-1, -1, -1}, {-1, -1, -1}};
  if (!options->in_container)
    streams = (options->terminal ? open_terminal : open_pipes)(options->input);
  int handover[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, handover) != 0) fail("make a socket pair");

  pid_t pid = fork();
  if (pid < 0) fail("start a process");
  if (pid == 0) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
      if (streams.theirs[fd] >= 0 && dup2(streams.theirs[fd], fd) < 0) fail("redirect a stream");
    become_command(options, handover[1]);
  }
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) close(streams.theirs[fd]);
  close(handover[1]);
  int listener_fd = receive_descriptor(handover[0]);
  close(handover[0]);
  return (struct child){.pid = pid,
                        .input_fd = streams.ours[STDIN_FILENO],
                        .output_fds = {streams.ours[STDOUT_FILENO], streams.ours[STDERR_FILENO]},
                        .listener_fd = listener_fd};
}
