/*
 * A loopback of the sandbox's own, without a namespace. Its servers really listen on four addresses
 * in 127.0.0.0/8 that no other sandbox has, and its clients are sent there.
 *
 * The second is for sockets that serve IPv6 alone, so that a server can bind both families. The
 * last two are for ports that cannot be had, as when a server of the host listens on all addresses.
 * Another port then stands in.
 *
 * In a container there is no such address, and the loopback is used as it is.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "broker.h"

enum { V6_ONLY = 1, MOVED = 2, PLACE_COUNT = 4 };
#define PORT_MOVE 0xc000
#define V4_PART 3

const struct in6_addr LOOPBACK_V4 = {.s6_addr = {[10] = 0xff, 0xff, 127, 0, 0, 1}};
static const struct in6_addr NOBODYS = {.s6_addr = {[10] = 0xff, 0xff, 127, 255, 0, 1}};

bool endpoint_of(const struct address *address, struct endpoint *endpoint) {
  *endpoint = (struct endpoint){LOOPBACK_V4, ntohs(address->v4.sin_port)};
  if (address->any.sa_family == AF_INET6) endpoint->address = address->v6.sin6_addr;
  else endpoint->address.s6_addr32[V4_PART] = address->v4.sin_addr.s_addr;
  bool is_internet = address->any.sa_family == AF_INET || address->any.sa_family == AF_INET6;
  return is_internet && address->length >= sizeof address->v4;
}

struct address address_of(struct endpoint endpoint, int family) {
  uint16_t port = htons(endpoint.port);
  if (family == AF_INET6) {
    struct sockaddr_in6 v6 = {.sin6_family = family, .sin6_port = port, .sin6_addr = endpoint.address};
    return (struct address){.v6 = v6, .length = sizeof v6};
  }
  struct sockaddr_in v4 = {.sin_family = family, .sin_port = port};
  v4.sin_addr.s_addr = endpoint.address.s6_addr32[V4_PART];
  return (struct address){.v4 = v4, .length = sizeof v4};
}

static struct endpoint place_of(uint16_t port, int place, const struct options *options) {
  struct endpoint real = {LOOPBACK_V4, place & MOVED ? port ^ PORT_MOVE : port};
  real.address.s6_addr32[V4_PART] = htonl(ntohl(inet_addr(options->loopback)) + place);
  return real;
}

/* The loopback or the wildcard. The addresses of other sandboxes are the gate's to refuse. */
bool is_local(struct endpoint endpoint, const struct options *options) {
  const struct in6_addr *address = &endpoint.address;
  if (!IN6_IS_ADDR_V4MAPPED(address))
    return IN6_IS_ADDR_LOOPBACK(address) || IN6_IS_ADDR_UNSPECIFIED(address);
  uint32_t v4 = ntohl(address->s6_addr32[V4_PART]);
  if (options->loopback && v4 - ntohl(inet_addr(options->loopback)) < PLACE_COUNT) return true;
  return v4 == INADDR_ANY || v4 >> 23 == INADDR_LOOPBACK >> 23;
}

bool is_for_v6_only(int fd, struct endpoint endpoint) {
  int is_set = 0;
  getsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &is_set, &(socklen_t){sizeof is_set});
  return is_set || IN6_IS_ADDR_LOOPBACK(&endpoint.address);
}

void admit_v4(int fd) { setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int)); }

static int bind_to(int fd, int family, struct endpoint endpoint) {
  struct address address = address_of(endpoint, family);
  return result_of(bind(fd, &address.any, address.length));
}

/* Whether a listener would get a connection to it. Trying to bind it is the cheapest way to ask. */
static bool is_taken(struct endpoint endpoint) {
  int family = IN6_IS_ADDR_V4MAPPED(&endpoint.address) ? AF_INET : AF_INET6;
  int fd = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (fd < 0) return true;
  setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
  int answer = bind_to(fd, family, endpoint);
  close(fd);
  return answer < 0;
}

/* A server on all addresses would answer on ours too. */
static bool is_the_hosts(uint16_t port) { return is_taken((struct endpoint){NOBODYS, port}); }

int bind_loopback(struct held_socket *held, struct endpoint wanted, const struct options *options) {
  struct endpoint real = wanted;
  if (options->loopback) {
    if (!is_local(wanted, options)) return -EADDRNOTAVAIL;
    int place = is_for_v6_only(held->fd, wanted) ? V6_ONLY : 0;
    if (wanted.port && is_the_hosts(wanted.port)) place |= MOVED;
    real = place_of(wanted.port, place, options);
    admit_v4(held->fd);
  }
  int answer = bind_to(held->fd, held->family, real);
  if (answer < 0) return answer;

  struct address chosen = {.length = sizeof chosen.room};
  getsockname(held->fd, &chosen.any, &chosen.length);
  if (!wanted.port) wanted.port = ntohs(chosen.v4.sin_port);
  held->own = address_of(wanted, held->family);
  return 0;
}

bool find_listener(struct endpoint wanted, const struct options *options, struct endpoint *real) {
  *real = wanted;
  if (!is_local(wanted, options)) return false;
  if (!options->loopback) return is_taken(wanted);
  static const int PLACES[] = {V6_ONLY, 0, MOVED | V6_ONLY, MOVED};
  for (size_t index = 0; index < COUNT_OF(PLACES); index++) {
    if (PLACES[index] & V6_ONLY && IN6_IS_ADDR_V4MAPPED(&wanted.address)) continue;
    *real = place_of(wanted.port, PLACES[index], options);
    if (is_taken(*real) && !is_the_hosts(real->port)) return true;
  }
  return false;
}
