/* Starts the command: a session of its own, real pipes, its environment and its confinement. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "launcher.h"

#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127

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
  if (setsid() < 0) fail("start a session");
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

/* The service's own streams are sockets, on which `echo > /dev/stderr` would fail. Hence pipes. */
struct child start_child(const struct options *options) {
  int output[2], errors[2], handover[2];
  if (pipe2(output, O_CLOEXEC) != 0 || pipe2(errors, O_CLOEXEC) != 0) fail("make pipes");
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, handover) != 0) fail("make a socket pair");

  pid_t pid = fork();
  if (pid < 0) fail("start a process");
  if (pid == 0) {
    if (dup2(output[1], STDOUT_FILENO) < 0 || dup2(errors[1], STDERR_FILENO) < 0)
      fail("redirect output");
    become_command(options, handover[1]);
  }
  close(output[1]);
  close(errors[1]);
  close(handover[1]);
  int listener_fd = receive_descriptor(handover[0]);
  close(handover[0]);
  return (struct child){.pid = pid, .output_fds = {output[0], errors[0]}, .listener_fd = listener_fd};
}
