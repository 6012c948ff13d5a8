/* Copies from one descriptor to another, and never waits, so that a slow reader stops no watch. */
#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "launcher.h"

struct pollfd relay_interest(const struct relay *relay) {
  if (relay->sent < relay->filled) return (struct pollfd){.fd = relay->to_fd, .events = POLLOUT};
  return (struct pollfd){.fd = relay->from_fd, .events = POLLIN};
}

static void fill(struct relay *relay) {
  ssize_t count = read(relay->from_fd, relay->buffer, sizeof relay->buffer);
  relay->sent = 0;
  relay->filled = count > 0 ? count : 0;
  if (count > 0 || (count < 0 && errno == EAGAIN)) return;
  relay->from_fd = -1;
  if (relay->closes) close(relay->to_fd);
}

/* What nobody will read is dropped. */
void advance_relay(struct relay *relay) {
  if (relay->sent == relay->filled) fill(relay);
  if (relay->sent == relay->filled) return;
  ssize_t count = write(relay->to_fd, relay->buffer + relay->sent, relay->filled - relay->sent);
  if (count >= 0) relay->sent += count;
  else if (errno != EAGAIN) relay->sent = relay->filled;
}

/* Once the writers are gone. It waits for the reader, but not for more to read. */
void drain_relay(struct relay *relay) {
  for (;;) {
    struct pollfd interest = relay_interest(relay);
    if (poll(&interest, 1, interest.events == POLLOUT ? -1 : 0) <= 0) return;
    advance_relay(relay);
  }
}
