/*
 * Whatever is not for the sandbox's own loopback goes to the service's gate, which is described in
 * libs/egress/src/gate/gate.ts. The command's own socket is connected there, and after one line
 * and its answer it is the command's again.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "broker.h"

#define ANSWER_WAIT_MS 30000
#define LINE_BYTES_MAX 256

static struct endpoint gate;
static pthread_mutex_t gate_lock = PTHREAD_MUTEX_INITIALIZER;

static struct endpoint find_gate(const char *given) {
  char host[INET_ADDRSTRLEN];
  pthread_mutex_lock(&gate_lock);
  if (!gate.port) {
    gate.address = LOOPBACK_V4;
    if (given[0] == '/') gate.port = start_gate_relay(given);
    else if (sscanf(given, "%15[0-9.]:%hu", host, &gate.port) == 2)
      gate.address.s6_addr32[3] = inet_addr(host);
  }
  struct endpoint found = gate;
  pthread_mutex_unlock(&gate_lock);
  return found;
}

static bool becomes(int fd, short event) {
  return poll(&(struct pollfd){.fd = fd, .events = event}, 1, ANSWER_WAIT_MS) == 1;
}

static char ask(int fd, const struct address *address, const char *line) {
  char verdict = 0;
  if (connect(fd, &address->any, address->length) != 0 && errno != EINPROGRESS) return 0;
  if (!becomes(fd, POLLOUT) || send(fd, line, strlen(line), MSG_NOSIGNAL) < 0) return 0;
  if (!becomes(fd, POLLIN) || recv(fd, &verdict, 1, MSG_DONTWAIT) != 1) return 0;
  /* For a socket that does not block, only a second call completes the first. */
  if (verdict == 'y' && connect(fd, &address->any, address->length) != 0) errno = 0;
  return verdict;
}

int pass_gate(int fd, int family, const char *protocol, struct endpoint target,
              const struct options *options) {
  if (!options->gate) return is_local(target, options) ? -ECONNREFUSED : -ENETUNREACH;
  char host[INET6_ADDRSTRLEN], line[LINE_BYTES_MAX];
  inet_ntop(AF_INET6, &target.address, host, sizeof host);
  snprintf(line, sizeof line, "%s %s %s %u\n", options->pass, protocol, host, target.port);
  struct address address = address_of(find_gate(options->gate), family);
  char verdict = ask(fd, &address, line);
  if (verdict == 'y') return 0;

  /* The socket is made new again, and the error that this leaves in it is taken out. */
  int error = connect(fd, &(struct sockaddr){.sa_family = AF_UNSPEC}, sizeof(struct sockaddr));
  getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
  return verdict == 'c' ? -ECONNREFUSED : -ENETUNREACH;
}
