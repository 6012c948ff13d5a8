/*
 * A container with no network has the gate as a file, to which no TCP socket can connect. So a port
 * of its loopback leads there. One thread serves all, since threads count as its processes.
 */
#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "broker.h"

#define FLOW_COUNT_MAX 1024
#define FLOW_BYTES (32 << 10)

/* One direction of a connection. Its opposite is at the index that differs in the last bit. */
struct flow {
  int source_fd;
  bool has_ended;
  char *buffer;
  size_t start, end;
};

static struct sockaddr_un gate = {.sun_family = AF_UNIX};
static struct flow flows[FLOW_COUNT_MAX];
static size_t flow_count;

static void open_flows(int listener_fd) {
  int inner_fd = accept4(listener_fd, NULL, NULL, SOCK_CLOEXEC);
  int outer_fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  char *buffers = inner_fd >= 0 && flow_count < FLOW_COUNT_MAX ? malloc(2 * FLOW_BYTES) : NULL;
  if (buffers && connect(outer_fd, (struct sockaddr *)&gate, sizeof gate) == 0) {
    flows[flow_count++] = (struct flow){.source_fd = inner_fd, .buffer = buffers};
    flows[flow_count++] = (struct flow){.source_fd = outer_fd, .buffer = buffers + FLOW_BYTES};
    return;
  }
  free(buffers);
  close(inner_fd);
  close(outer_fd);
}

static void advance(struct flow *flow, int target_fd) {
  bool is_empty = flow->start == flow->end;
  ssize_t count = is_empty ? recv(flow->source_fd, flow->buffer, FLOW_BYTES, MSG_DONTWAIT)
                           : send(target_fd, flow->buffer + flow->start, flow->end - flow->start,
                                  MSG_DONTWAIT | MSG_NOSIGNAL);
  if (count < 0 && errno == EAGAIN) return;
  flow->has_ended = count <= 0;
  if (flow->has_ended) shutdown(target_fd, SHUT_WR);
  else if (is_empty) flow->start = 0, flow->end = count;
  else flow->start += count;
}

static void close_ended_flows(void) {
  for (size_t index = flow_count; index > 0;) {
    struct flow *pair = &flows[index -= 2];
    if (!pair[0].has_ended || !pair[1].has_ended) continue;
    close(pair[0].source_fd);
    close(pair[1].source_fd);
    free(pair[0].buffer);
    pair[1] = flows[--flow_count];
    pair[0] = flows[--flow_count];
  }
}

static void relay_flows(void *listener) {
  static struct pollfd waits[FLOW_COUNT_MAX + 1];
  for (;;) {
    for (size_t index = 0; index < flow_count; index++) {
      bool is_empty = flows[index].start == flows[index].end;
      int fd = flows[is_empty ? index : index ^ 1].source_fd;
      waits[index] = (struct pollfd){flows[index].has_ended ? -1 : fd, is_empty ? POLLIN : POLLOUT, 0};
    }
    waits[flow_count] = (struct pollfd){(intptr_t)listener, POLLIN, 0};
    if (poll(waits, flow_count + 1, -1) < 0) continue;
    for (size_t index = 0; index < flow_count; index++)
      if (waits[index].revents) advance(&flows[index], flows[index ^ 1].source_fd);
    if (waits[flow_count].revents) open_flows((intptr_t)listener);
    close_ended_flows();
  }
}

/* Returns the port, or 0. */
uint16_t start_gate_relay(const char *path) {
  snprintf(gate.sun_path, sizeof gate.sun_path, "%s", path);
  struct address address = address_of((struct endpoint){LOOPBACK_V4, 0}, AF_INET);
  int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  if (bind(fd, &address.any, address.length) == 0 && listen(fd, SOMAXCONN) == 0 &&
      getsockname(fd, &address.any, &address.length) == 0 &&
      start_errand(relay_flows, (void *)(intptr_t)fd))
    return ntohs(address.v4.sin_port);
  close(fd);
  return 0;
}
