/*
 * The broker answers the system calls that the seccomp filter refers to the supervisor.
 *
 * A hostile command can change an argument, or what a descriptor stands for, after our look. So a
 * call is let through only where Landlock or a namespace will judge it again. Any other is made
 * here, on copies of its arguments.
 */
#pragma once

#include <linux/seccomp.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "launcher.h"

/* An answer is the call's result, a negative error number, or one of these. */
#define LET_THROUGH LONG_MIN
#define ANSWERED_LATER (LONG_MIN + 1)
#define ANY_NUMBER (-1)

/* UDP sockets get these descriptors, so that reading and writing any other need not be brokered. */
#define DATAGRAM_FD_FIRST 896
#define DATAGRAM_FD_COUNT 128

/* An IPv4 address is kept in its IPv6 form. The port is in the machine's byte order. */
struct endpoint {
  struct in6_addr address;
  uint16_t port;
};

struct address {
  union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
    struct sockaddr_storage room;
  };
  socklen_t length;
};

/* A socket that we made for the command. We keep it for as long as we may have to act on it. */
struct held_socket {
  ino_t inode; /* 0 in a free slot. */
  int fd;      /* -1 once it listens or is connected. */
  int family;
  enum { FRESH, CONNECTING, CONNECTED, LISTENING, DATAGRAMS } state;
  bool is_in_use;           /* Found by the last sweep. */
  struct address own, peer; /* As the command believes them to be. */
  uint64_t waiting_call;
  struct mailbox *mailbox;
};

/* broker.c */
long result_of(long value);
bool is_waiting(uint64_t call_id);
void reply(uint64_t call_id, long answer);
long give_descriptor(const struct seccomp_notif *call, int fd, int number, bool closes_on_exec);
bool start_errand(void (*work)(void *), void *subject);

/* caller.c */
bool write_memory(const struct seccomp_notif *call, uint64_t address, const void *bytes, size_t size);
long read_status(pid_t pid, const char *field, int base);
int open_descriptor_of(pid_t pid, int fd);
int open_as(pid_t pid, int directory_fd, const char *path, int flags, const struct options *options);
const char *handle_of(int fd, char handle[PROC_PATH_MAX]);
bool lies_within(int fd, const struct strings *folders);

/* metadata.c */
long change_metadata(const struct seccomp_notif *call, const struct options *options);

/* sockets.c */
long answer_socket_call(const struct seccomp_notif *call, const struct options *options);
bool sweep_sockets(const struct options *options);
int read_address(pid_t pid, uint64_t place, socklen_t length, struct address *address);
int write_address(const struct seccomp_notif *call, uint64_t place, uint64_t length_place,
                  const struct address *address);

/* loopback.c */
extern const struct in6_addr LOOPBACK_V4;
bool endpoint_of(const struct address *address, struct endpoint *endpoint);
struct address address_of(struct endpoint endpoint, int family);
bool is_local(struct endpoint endpoint, const struct options *options);
bool is_for_v6_only(int fd, struct endpoint endpoint);
void admit_v4(int fd);
int bind_loopback(struct held_socket *held, struct endpoint wanted, const struct options *options);
bool find_listener(struct endpoint wanted, const struct options *options, struct endpoint *real);

/* unix-sockets.c */
struct address private_name(const char *name, size_t length, const struct options *options);
int bind_unix(pid_t pid, int fd, const struct address *wanted, const struct options *options);
int locate_unix(pid_t pid, struct address *address, int *file_fd, const struct options *options);

/* gate.c */
int pass_gate(int fd, int family, const char *protocol, struct endpoint target,
              const struct options *options);

/* gate-relay.c */
uint16_t start_gate_relay(const char *path);

/* datagrams.c */
int open_datagrams(struct held_socket *held);
long give_datagrams(const struct seccomp_notif *call, int fd, bool closes_on_exec);
long answer_datagram_call(const struct seccomp_notif *call, struct held_socket *held,
                          const struct options *options);
void close_mailbox(struct mailbox *mailbox);

/* watches.c */
long create_watcher(const struct seccomp_notif *call);
long add_watch(const struct seccomp_notif *call, const struct options *options);

/* own-folders.c */
long answer_path_call(const struct seccomp_notif *call, const struct options *options);
const char *own_folder_of(const char *path, const char **rest, const struct options *options);
int open_beneath(const char *folder, const char *rest, int flags, mode_t mode);

/* repeat.c */
long repeat_with_path(const struct seccomp_notif *call, const char *path);

/* process-files.c */
long open_process_file(const struct seccomp_notif *call, const char *path, int flags);

/* terminals.c */
bool is_own_terminal(int fd);
long open_terminal_end(const struct seccomp_notif *call, const char *path, int flags);
