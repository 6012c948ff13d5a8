/*
 * UDP. A real socket could send to any address that a message names, so the command gets one end of
 * a socket pair, and we do its sending and receiving. What waits in the pair is a letter: the
 * sender, then the data. Between sockets of one sandbox, letters go by abstract Unix sockets.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "broker.h"

#define DATA_BYTES_MAX 65507
#define PIECE_COUNT_MAX 64
#define DNS_PORT 53
#define CHOSEN_PORT_FIRST 32768
#define CHOSEN_PORT_COUNT 28000
#define PORT_TRIES_MAX 64
#define CALLER_CHECK_MS 100

struct mailbox {
  int inner_fd; /* Our end of the pair. */
  int inbox_fd; /* -1 until it has a port. */
  bool is_v6_only;
  pthread_t carrier;
};

struct letter {
  struct endpoint sender;
  char data[DATA_BYTES_MAX];
};
#define HEAD_BYTES offsetof(struct letter, data)

/* Any of the calls that send or receive, in one form. Each place is in the caller's memory. */
struct message {
  uint64_t header_place, name_place, name_length_place;
  socklen_t name_length;
  struct iovec pieces[PIECE_COUNT_MAX];
  size_t piece_count;
  int flags;
};

struct outing {
  const struct options *options;
  int inner_fd;
  size_t size;
  struct letter letter; /* Its sender is the target, from which the replies come. */
};

struct wait {
  struct seccomp_notif call;
  struct message message;
  int fd, family;
};

int open_datagrams(struct held_socket *held) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) return -1;
  held->mailbox = malloc(sizeof *held->mailbox);
  if (!held->mailbox) fail("allocate memory");
  *held->mailbox = (struct mailbox){.inner_fd = ends[1], .inbox_fd = -1};
  held->state = DATAGRAMS;
  return ends[0];
}

long give_datagrams(const struct seccomp_notif *call, int fd, bool closes_on_exec) {
  for (int number = DATAGRAM_FD_FIRST + DATAGRAM_FD_COUNT; number-- > DATAGRAM_FD_FIRST;) {
    char link[PROC_PATH_MAX];
    snprintf(link, sizeof link, "/proc/%d/fd/%d", call->pid, number);
    if (lstat(link, &(struct stat){0}) != 0) return give_descriptor(call, fd, number, closes_on_exec);
  }
  return -EMFILE;
}

void close_mailbox(struct mailbox *mailbox) {
  if (mailbox->inbox_fd >= 0) {
    shutdown(mailbox->inbox_fd, SHUT_RDWR);
    pthread_join(mailbox->carrier, NULL);
    close(mailbox->inbox_fd);
  }
  close(mailbox->inner_fd);
  free(mailbox);
}

static void *carry_letters(void *given) {
  struct mailbox *mailbox = given;
  struct letter letter;
  for (ssize_t size; (size = recv(mailbox->inbox_fd, &letter, sizeof letter, 0)) > 0;)
    send(mailbox->inner_fd, &letter, size, MSG_DONTWAIT | MSG_NOSIGNAL);
  return NULL;
}

static struct address inbox_of(uint16_t port, bool is_v6_only, const struct options *options) {
  char name[sizeof "udp6 65535"];
  return private_name(name, sprintf(name, "udp%d %u", is_v6_only ? 6 : 4, port), options);
}

static int take_port(int fd, uint16_t *port, bool is_v6_only, const struct options *options) {
  bool is_chosen = *port == 0;
  for (int tries = 0; tries < PORT_TRIES_MAX; tries++) {
    if (is_chosen) *port = CHOSEN_PORT_FIRST + (random() + getpid()) % CHOSEN_PORT_COUNT;
    struct address inbox = inbox_of(*port, is_v6_only, options);
    if (bind(fd, &inbox.any, inbox.length) == 0) return 0;
    if (!is_chosen) break;
  }
  return -EADDRINUSE;
}

static int open_inbox(struct held_socket *held, struct endpoint wanted, const struct options *options) {
  struct mailbox *mailbox = held->mailbox;
  if (mailbox->inbox_fd >= 0) return -EINVAL;
  if (!is_local(wanted, options)) return -EADDRNOTAVAIL;
  int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (fd < 0) return -errno;
  bool is_v6_only = mailbox->is_v6_only || IN6_IS_ADDR_LOOPBACK(&wanted.address);
  int answer = take_port(fd, &wanted.port, is_v6_only, options);
  mailbox->inbox_fd = fd;
  if (answer == 0) answer = -pthread_create(&mailbox->carrier, NULL, carry_letters, mailbox);
  if (answer == 0) held->own = address_of(wanted, held->family);
  else close(fd), mailbox->inbox_fd = -1;
  return answer;
}

static struct endpoint loopback_like(struct endpoint other, uint16_t port) {
  return (struct endpoint){IN6_IS_ADDR_V4MAPPED(&other.address) ? LOOPBACK_V4 : in6addr_loopback, port};
}

static bool deliver(int fd, const struct letter *letter, size_t size, struct address inbox) {
  /* A full inbox loses the letter, as UDP may. A short wait lets its carrier keep up with a burst. */
  struct timeval patience = {.tv_usec = 2000};
  setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  return sendto(fd, letter, HEAD_BYTES + size, 0, &inbox.any, inbox.length) >= 0 || errno == EAGAIN;
}

static bool send_inside(struct held_socket *held, struct letter *letter, size_t size,
                        struct endpoint target, const struct options *options) {
  if (!is_local(target, options)) return false;
  if (held->mailbox->inbox_fd < 0 && open_inbox(held, loopback_like(target, 0), options) < 0)
    return false;
  int fd = held->mailbox->inbox_fd;
  letter->sender = loopback_like(target, ntohs(held->own.v4.sin_port));
  bool is_v6 = !IN6_IS_ADDR_V4MAPPED(&target.address);
  return (is_v6 && deliver(fd, letter, size, inbox_of(target.port, true, options))) ||
         deliver(fd, letter, size, inbox_of(target.port, false, options));
}

/* To and from the gate, each datagram comes after its length. The gate ends the exchange. */
static void send_outside(void *given) {
  struct outing *outing = given;
  struct letter *letter = &outing->letter;
  uint16_t length = htons(outing->size);
  int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (pass_gate(fd, AF_INET, "udp", letter->sender, outing->options) == 0) {
    send(fd, &length, sizeof length, MSG_MORE | MSG_NOSIGNAL);
    send(fd, letter->data, outing->size, MSG_NOSIGNAL);
    while (recv(fd, &length, sizeof length, MSG_WAITALL) == sizeof length) {
      ssize_t size = ntohs(length);
      if (size > DATA_BYTES_MAX || recv(fd, letter->data, size, MSG_WAITALL) != size) break;
      send(outing->inner_fd, letter, HEAD_BYTES + size, MSG_DONTWAIT | MSG_NOSIGNAL);
    }
  }
  close(fd);
  close(outing->inner_fd);
  free(outing);
}

static int read_message(const struct seccomp_notif *call, size_t index, struct message *message) {
  const __u64 *args = call->data.args;
  int number = call->data.nr;
  *message = (struct message){.pieces = {{(void *)args[1], args[2]}}, .piece_count = 1};
  if (number == SYS_read || number == SYS_write) return 0;
  message->flags = args[number == SYS_sendmsg || number == SYS_recvmsg ? 2 : 3];
  if (number == SYS_sendto || number == SYS_recvfrom) {
    message->name_place = args[4];
    message->name_length = message->name_length_place = args[5];
    return 0;
  }
  struct msghdr header;
  message->header_place = args[1] + index * sizeof(struct mmsghdr);
  if (read_memory(call->pid, message->header_place, &header, sizeof header) != sizeof header)
    return -EFAULT;
  if (header.msg_iovlen > PIECE_COUNT_MAX) return -EMSGSIZE;
  message->name_place = (uint64_t)header.msg_name;
  message->name_length = header.msg_namelen;
  message->name_length_place = message->header_place + offsetof(struct msghdr, msg_namelen);
  message->piece_count = header.msg_iovlen;
  ssize_t size = header.msg_iovlen * sizeof(struct iovec);
  return read_memory(call->pid, (uint64_t)header.msg_iov, message->pieces, size) == size ? 0 : -EFAULT;
}

static long gather(pid_t pid, const struct message *message, char *data) {
  size_t size = 0;
  for (const struct iovec *piece = message->pieces; piece < message->pieces + message->piece_count; piece++) {
    if (piece->iov_len > DATA_BYTES_MAX - size) return -EMSGSIZE;
    ssize_t count = read_memory(pid, (uint64_t)piece->iov_base, data + size, piece->iov_len);
    if (count != (ssize_t)piece->iov_len) return -EFAULT;
    size += count;
  }
  return size;
}

static long send_message(const struct seccomp_notif *call, size_t index, struct held_socket *held,
                         const struct options *options) {
  static struct letter letter;
  struct message message;
  struct address name = held->peer;
  struct endpoint target;
  long size = read_message(call, index, &message);
  if (size == 0 && message.name_place && message.name_length)
    size = read_address(call->pid, message.name_place, message.name_length, &name);
  if (size == 0) size = gather(call->pid, &message, letter.data);
  if (size < 0) return size;
  if (!endpoint_of(&name, &target)) return -EDESTADDRREQ;
  if (target.port != DNS_PORT && send_inside(held, &letter, size, target, options)) return size;

  struct outing *outing = malloc(sizeof *outing);
  if (!outing) return -ENOBUFS;
  letter.sender = target;
  *outing = (struct outing){options, dup(held->mailbox->inner_fd), size, letter};
  if (start_errand(send_outside, outing)) return size;
  close(outing->inner_fd);
  free(outing);
  return -ENOBUFS;
}

/* The calls for many messages note each one's size, and return how many there were. */
static bool note_size(const struct seccomp_notif *call, size_t index, unsigned size) {
  uint64_t place = call->data.args[1] + index * sizeof(struct mmsghdr);
  return write_memory(call, place + offsetof(struct mmsghdr, msg_len), &size, sizeof size);
}

static long send_messages(const struct seccomp_notif *call, struct held_socket *held,
                          const struct options *options) {
  size_t index = 0;
  for (; index < (unsigned)call->data.args[2] && index < PIECE_COUNT_MAX; index++) {
    long size = send_message(call, index, held, options);
    if (size < 0) return index > 0 ? (long)index : size;
    note_size(call, index, size);
  }
  return index;
}

static long take_letter(const struct wait *wait) {
  const struct seccomp_notif *call = &wait->call;
  const struct message *message = &wait->message;
  struct letter letter;
  ssize_t count = recv(wait->fd, &letter, sizeof letter, MSG_DONTWAIT | (message->flags & MSG_PEEK));
  if (count < (ssize_t)HEAD_BYTES) return count < 0 ? -errno : 0;

  size_t size = count - HEAD_BYTES, given = 0;
  for (const struct iovec *piece = message->pieces; piece < message->pieces + message->piece_count; piece++) {
    size_t part = piece->iov_len < size - given ? piece->iov_len : size - given;
    if (!write_memory(call, (uint64_t)piece->iov_base, letter.data + given, part)) return -EFAULT;
    given += part;
  }
  struct address sender = address_of(letter.sender, wait->family);
  if (message->name_place) write_address(call, message->name_place, message->name_length_place, &sender);
  if (message->header_place) {
    struct msghdr ending = {.msg_flags = given < size ? MSG_TRUNC : 0};
    size_t offset = offsetof(struct msghdr, msg_controllen);
    write_memory(call, message->header_place + offset, (char *)&ending + offset, sizeof ending - offset);
  }
  if (call->data.nr == SYS_recvmmsg) return note_size(call, 0, given) ? 1 : -EFAULT;
  return message->flags & MSG_TRUNC ? size : given;
}

static bool has_signal(pid_t pid) {
  long pending = read_status(pid, "SigPnd", 16) | read_status(pid, "ShdPnd", 16);
  return pending & ~read_status(pid, "SigBlk", 16);
}

static void wait_for_letter(void *given) {
  struct wait *wait = given;
  struct timeval limit = {0};
  getsockopt(wait->fd, SOL_SOCKET, SO_RCVTIMEO, &limit, &(socklen_t){sizeof limit});
  long left_ms = limit.tv_sec * 1000 + limit.tv_usec / 1000 ?: LONG_MAX, answer = -EAGAIN;
  for (; answer == -EAGAIN && left_ms > 0; left_ms -= CALLER_CHECK_MS) {
    poll(&(struct pollfd){.fd = wait->fd, .events = POLLIN}, 1, CALLER_CHECK_MS);
    answer = is_waiting(wait->call.id) ? take_letter(wait) : -EINTR;
    if (answer == -EAGAIN && has_signal(wait->call.pid)) answer = -EINTR;
  }
  reply(wait->call.id, answer);
  close(wait->fd);
  free(wait);
}

static long receive_message(const struct seccomp_notif *call, const struct held_socket *held) {
  struct wait now = {.call = *call, .fd = held->fd, .family = held->family};
  long answer = read_message(call, 0, &now.message);
  if (answer < 0) return answer;
  if (now.message.flags & MSG_ERRQUEUE) return -EAGAIN;
  answer = take_letter(&now);
  if (answer != -EAGAIN || now.message.flags & MSG_DONTWAIT || fcntl(held->fd, F_GETFL) & O_NONBLOCK)
    return answer;
  struct wait *later = malloc(sizeof *later);
  if (!later) return -ENOMEM;
  *later = now;
  later->fd = dup(held->fd);
  if (start_errand(wait_for_letter, later)) return ANSWERED_LATER;
  close(later->fd);
  free(later);
  return -ENOMEM;
}

static long set_address(const struct seccomp_notif *call, struct held_socket *held,
                        const struct options *options) {
  struct address name;
  struct endpoint wanted;
  int answer = read_address(call->pid, call->data.args[1], call->data.args[2], &name);
  if (answer < 0) return answer;
  bool is_endpoint = endpoint_of(&name, &wanted);
  if (call->data.nr == SYS_connect) {
    held->peer = is_endpoint ? name : (struct address){0};
    return 0;
  }
  if (!is_endpoint) return -EINVAL;
  answer = open_inbox(held, wanted, options);
  if (answer != -EADDRINUSE || !sweep_sockets(options) || !held->inode) return answer;
  return open_inbox(held, wanted, options);
}

static long show_own(const struct seccomp_notif *call, const struct held_socket *held) {
  struct endpoint peer, unbound = {0};
  if (endpoint_of(&held->peer, &peer)) unbound = loopback_like(peer, 0);
  struct address own = held->own.length ? held->own : address_of(unbound, held->family);
  return write_address(call, call->data.args[1], call->data.args[2], &own);
}

/* Most options mean nothing to a socket pair, and are taken without effect. */
static long set_option(const struct seccomp_notif *call, struct mailbox *mailbox) {
  const __u64 *args = call->data.args;
  int level = args[1], name = args[2], value = 0;
  if (level == SOL_SOCKET && name == SO_RCVTIMEO) return LET_THROUGH;
  if (level != IPPROTO_IPV6 || name != IPV6_V6ONLY) return 0;
  read_memory(call->pid, args[3], &value, sizeof value);
  mailbox->is_v6_only = value;
  return 0;
}

long answer_datagram_call(const struct seccomp_notif *call, struct held_socket *held,
                          const struct options *options) {
  const __u64 *args = call->data.args;
  switch (call->data.nr) {
    case SYS_bind: case SYS_connect: return set_address(call, held, options);
    case SYS_listen: return -EOPNOTSUPP;
    case SYS_getsockname: return show_own(call, held);
    case SYS_getpeername:
      return held->peer.length ? write_address(call, args[1], args[2], &held->peer) : -ENOTCONN;
    case SYS_setsockopt: return set_option(call, held->mailbox);
    case SYS_write: case SYS_sendto: case SYS_sendmsg: return send_message(call, 0, held, options);
    case SYS_sendmmsg: return send_messages(call, held, options);
    default: return receive_message(call, held);
  }
}
