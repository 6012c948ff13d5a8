/*
 * The command's sockets. It may not bind, listen or connect by itself, and a restricted pod forbids
 * taking a descriptor from it. So we make each socket, give it a copy, and act on our own.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "broker.h"

#define SOCKET_COUNT_MAX 8192
#define SOCKETS_BETWEEN_SWEEPS 256
#define TYPE_FLAGS (SOCK_NONBLOCK | SOCK_CLOEXEC)

struct attempt {
  struct held_socket *held;
  const struct options *options;
  bool is_outward;
  struct endpoint target;
  struct address real;
  int file_fd; /* What `real` leads through, or -1. */
};

static struct held_socket sockets[SOCKET_COUNT_MAX];
static size_t slots_used, made_since_sweep;
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

static struct held_socket *with_inode(ino_t inode) {
  for (size_t index = 0; index < slots_used; index++)
    if (sockets[index].inode == inode) return &sockets[index];
  return NULL;
}

static struct held_socket *behind_link(int folder_fd, const char *link) {
  char text[PROC_PATH_MAX] = "";
  unsigned long inode;
  if (readlinkat(folder_fd, link, text, sizeof text - 1) < 0) return NULL;
  return sscanf(text, "socket:[%lu]", &inode) == 1 ? with_inode(inode) : NULL;
}

static void let_go(struct held_socket *held) {
  if (held->fd >= 0) close(held->fd);
  held->fd = -1;
}

static void forget(struct held_socket *held) {
  let_go(held);
  if (held->mailbox) close_mailbox(held->mailbox);
  *held = (struct held_socket){.fd = -1};
}

static void mark_sockets_of(pid_t pid) {
  char path[PROC_PATH_MAX];
  snprintf(path, sizeof path, "/proc/%d/fd", pid);
  DIR *listing = opendir(path);
  if (!listing) return;
  for (struct dirent *entry; (entry = readdir(listing));) {
    struct held_socket *held = behind_link(dirfd(listing), entry->d_name);
    if (held) held->is_in_use = true;
  }
  closedir(listing);
}

/* Nothing tells us of a `close`, so we look. Returns whether that freed an address. */
bool sweep_sockets(const struct options *options) {
  DIR *listing = opendir("/proc");
  if (!listing) return false;
  for (size_t index = 0; index < slots_used; index++) sockets[index].is_in_use = false;
  for (struct dirent *entry; (entry = readdir(listing));) {
    pid_t pid = atoi(entry->d_name);
    if (pid > 0 && pid != getpid() && (!options->sandbox || is_in_sandbox(pid))) mark_sockets_of(pid);
  }
  closedir(listing);

  bool has_freed = false;
  for (struct held_socket *held = sockets; held < sockets + slots_used; held++) {
    if (!held->inode || held->is_in_use || held->state == CONNECTING) continue;
    has_freed |= held->fd >= 0 && held->own.length > 0;
    forget(held);
  }
  made_since_sweep = 0;
  return has_freed;
}

static struct held_socket *free_slot(const struct options *options) {
  if (++made_since_sweep > SOCKETS_BETWEEN_SWEEPS + slots_used / 4) sweep_sockets(options);
  struct held_socket *slot = with_inode(0);
  return slot || slots_used == SOCKET_COUNT_MAX ? slot : &sockets[slots_used++];
}

/* Programs list the machine's interfaces through it, and Node.js throws if it cannot. */
static long create_netlink(const struct seccomp_notif *call, int type) {
  struct sockaddr_nl any = {.nl_family = AF_NETLINK};
  int fd = socket(AF_NETLINK, type | SOCK_CLOEXEC, NETLINK_ROUTE);
  if (fd < 0) return -errno;
  long answer = result_of(bind(fd, (struct sockaddr *)&any, sizeof any));
  if (answer == 0) answer = give_descriptor(call, fd, ANY_NUMBER, type & SOCK_CLOEXEC);
  close(fd);
  return answer;
}

static int judge_kind(int family, int kind, int protocol, const struct options *options) {
  if (family == AF_UNIX) {
    /* One of datagrams names its target in each message, where only Landlock can check it. */
    bool is_connected = kind == SOCK_STREAM || kind == SOCK_SEQPACKET;
    return is_connected || landlock_abi(options) >= ABI_UNIX_PATHS ? 0 : EACCES;
  }
  if (family != AF_INET && family != AF_INET6) return EAFNOSUPPORT;
  if (kind != SOCK_STREAM && kind != SOCK_DGRAM) return EACCES;
  int usual = kind == SOCK_STREAM ? IPPROTO_TCP : IPPROTO_UDP;
  return protocol == 0 || protocol == usual ? 0 : EPROTONOSUPPORT;
}

static long create(const struct seccomp_notif *call, const struct options *options) {
  int family = call->data.args[0], type = call->data.args[1], protocol = call->data.args[2];
  int kind = type & ~TYPE_FLAGS;
  if (family == AF_NETLINK && protocol == NETLINK_ROUTE) return create_netlink(call, type);
  int error = judge_kind(family, kind, protocol, options);
  if (error) return -error;
  struct held_socket *held = free_slot(options);
  if (!held) return -ENFILE;

  bool is_udp = family != AF_UNIX && kind == SOCK_DGRAM;
  *held = (struct held_socket){.family = family};
  held->fd = is_udp ? open_datagrams(held) : socket(family, kind | SOCK_CLOEXEC, 0);
  struct stat status;
  long answer = result_of(held->fd < 0 ? -1 : fstat(held->fd, &status));
  if (answer == 0) {
    held->inode = status.st_ino;
    if (type & SOCK_NONBLOCK) fcntl(held->fd, F_SETFL, O_NONBLOCK);
    answer = is_udp ? give_datagrams(call, held->fd, type & SOCK_CLOEXEC)
                    : give_descriptor(call, held->fd, ANY_NUMBER, type & SOCK_CLOEXEC);
  }
  if (answer < 0) forget(held);
  return answer;
}

int read_address(pid_t pid, uint64_t place, socklen_t length, struct address *address) {
  *address = (struct address){.length = length};
  if (length < sizeof(sa_family_t) || length > sizeof address->room) return -EINVAL;
  return read_memory(pid, place, &address->room, length) == (ssize_t)length ? 0 : -EFAULT;
}

int write_address(const struct seccomp_notif *call, uint64_t place, uint64_t length_place,
                  const struct address *address) {
  socklen_t room, length = address->length;
  bool is_written = read_memory(call->pid, length_place, &room, sizeof room) == sizeof room &&
                    write_memory(call, place, &address->room, room < length ? room : length) &&
                    write_memory(call, length_place, &length, sizeof length);
  return is_written ? 0 : -EFAULT;
}

static int bind_once(pid_t pid, struct held_socket *held, const struct address *wanted,
                     const struct options *options) {
  struct endpoint endpoint;
  if (wanted->any.sa_family != held->family) return -EAFNOSUPPORT;
  if (held->family != AF_UNIX)
    return endpoint_of(wanted, &endpoint) ? bind_loopback(held, endpoint, options) : -EINVAL;
  int answer = bind_unix(pid, held->fd, wanted, options);
  if (answer == 0 && wanted->length > sizeof(sa_family_t)) held->own = *wanted;
  return answer;
}

static long bind_socket(const struct seccomp_notif *call, struct held_socket *held,
                        const struct options *options) {
  struct address wanted;
  int answer = read_address(call->pid, call->data.args[1], call->data.args[2], &wanted);
  if (answer < 0) return answer;
  if (wanted.any.sa_family == AF_NETLINK) return 0; /* It was bound when it was made. */
  if (!held || held->state != FRESH) return -EINVAL;
  answer = bind_once(call->pid, held, &wanted, options);
  if (answer != -EADDRINUSE || !sweep_sockets(options) || !held->inode) return answer;
  return bind_once(call->pid, held, &wanted, options);
}

static long listen_on(struct held_socket *held, int backlog, const struct options *options) {
  if (held && held->state == LISTENING) return 0;
  if (!held || held->state != FRESH) return -EINVAL;
  /* The kernel would choose a port on every interface. */
  if (held->family != AF_UNIX && !held->own.length) {
    struct address anywhere = {.any.sa_family = held->family, .length = sizeof anywhere.v6};
    int answer = bind_once(0, held, &anywhere, options);
    if (answer < 0) return answer;
  }
  if (listen(held->fd, backlog) != 0) return -errno;
  held->state = LISTENING;
  let_go(held);
  return 0;
}

static void make_attempt(void *given) {
  struct attempt *attempt = given;
  struct held_socket *held = attempt->held;
  long answer = attempt->is_outward
                    ? pass_gate(held->fd, held->family, "tcp", attempt->target, attempt->options)
                    : result_of(connect(held->fd, &attempt->real.any, attempt->real.length));
  pthread_mutex_lock(&table_lock);
  held->state = answer == 0 || answer == -EINPROGRESS ? CONNECTED : FRESH;
  if (held->state == CONNECTED) let_go(held);
  else held->peer.length = 0;
  reply(held->waiting_call, answer);
  pthread_mutex_unlock(&table_lock);
  if (attempt->file_fd >= 0) close(attempt->file_fd);
  free(attempt);
}

static int plan_attempt(pid_t pid, struct attempt *attempt) {
  struct held_socket *held = attempt->held;
  if (attempt->real.any.sa_family != held->family) return -EAFNOSUPPORT;
  if (held->family == AF_UNIX)
    return locate_unix(pid, &attempt->real, &attempt->file_fd, attempt->options);
  struct endpoint real;
  if (!endpoint_of(&attempt->real, &attempt->target)) return -EINVAL;
  attempt->is_outward = !find_listener(attempt->target, attempt->options, &real);
  if (!attempt->is_outward) attempt->real = address_of(real, held->family);
  admit_v4(held->fd);
  return 0;
}

static long connect_socket(const struct seccomp_notif *call, struct held_socket *held,
                           const struct options *options) {
  if (!held || held->state == CONNECTED || held->state == LISTENING) return -EISCONN;
  /* Before Linux 5.19 a signal can interrupt the call, which then comes again. */
  if (held->state == CONNECTING && is_waiting(held->waiting_call)) return -EALREADY;
  held->waiting_call = call->id;
  if (held->state == CONNECTING) return ANSWERED_LATER;

  struct address wanted;
  int answer = read_address(call->pid, call->data.args[1], call->data.args[2], &wanted);
  if (answer < 0) return answer;
  struct attempt *attempt = malloc(sizeof *attempt);
  if (!attempt) return -ENOMEM;
  *attempt = (struct attempt){.held = held, .options = options, .real = wanted, .file_fd = -1};
  answer = plan_attempt(call->pid, attempt);
  if (answer == 0 && start_errand(make_attempt, attempt)) {
    held->state = CONNECTING;
    held->peer = wanted;
    return ANSWERED_LATER;
  }
  if (attempt->file_fd >= 0) close(attempt->file_fd);
  free(attempt);
  return answer < 0 ? answer : -EAGAIN;
}

static long show(const struct seccomp_notif *call, const struct address *address) {
  if (!address->length) return LET_THROUGH;
  return write_address(call, call->data.args[1], call->data.args[2], address);
}

static long answer_locked(const struct seccomp_notif *call, const struct options *options) {
  if (call->data.nr == SYS_socket) return create(call, options);
  char link[PROC_PATH_MAX];
  snprintf(link, sizeof link, "/proc/%d/fd/%d", call->pid, (int)call->data.args[0]);
  struct held_socket *held = behind_link(AT_FDCWD, link);
  if (held && held->state == DATAGRAMS) return answer_datagram_call(call, held, options);
  if (!held && !options->loopback) return LET_THROUGH;
  switch (call->data.nr) {
    case SYS_bind: return bind_socket(call, held, options);
    case SYS_listen: return listen_on(held, call->data.args[1], options);
    case SYS_connect: return connect_socket(call, held, options);
    case SYS_getsockname: return held ? show(call, &held->own) : LET_THROUGH;
    case SYS_getpeername: return held ? show(call, &held->peer) : LET_THROUGH;
    default: return LET_THROUGH;
  }
}

long answer_socket_call(const struct seccomp_notif *call, const struct options *options) {
  pthread_mutex_lock(&table_lock);
  long answer = answer_locked(call, options);
  pthread_mutex_unlock(&table_lock);
  return answer;
}
