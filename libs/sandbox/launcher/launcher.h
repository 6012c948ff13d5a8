/*
 * The launcher runs one command in confinement and stays outside as its supervisor.
 *
 * The program's argument is a number of launchers to fork. From descriptor 3 on, it is given three
 * sockets for each, which become that launcher's descriptors 3, 1 and 2.
 *
 * Descriptor 3 is a socket to the service, which sends the options and the command as one request:
 * four bytes of length, little-endian, then words that each end in NUL. So the launcher can be
 * started ahead of need, and a variable such as LD_PRELOAD reaches the command but not the launcher.
 *
 * When the service closes the socket, or dies, the command ends. The launcher writes one line to it
 * for each thing that the service cannot see for itself:
 *
 *   pid NUMBER      the launcher's own process id
 *   started NUMBER  the id of the first process of a command that has input
 *   exit NUMBER     the command's exit code, once all of its processes are gone
 *   error TEXT      the confinement could not be set up, and nothing was run
 *   network         the command asked for a network socket and was refused
 *   memory          the command was ended for using too much memory
 *   processes       the command was ended for starting too many processes
 *   cpu             the command was ended for running while it should stand still
 *   left            processes outlived the first, and are being ended
 *   ran MS          it has used this much more processor time; `cpu-ms` gives the total at the end
 *   holds A B N     it holds A bytes of memory and B in files that are open but deleted, in N processes
 *   renew BYTES     its credit is spent, or too small to allocate BYTES, and it stands still
 *
 * The service's orders are three numbers, each in eight bytes, little-endian:
 *
 *   0 BYTES FILES   new credit, in answer to `renew`. None, even unasked, ends the command at once
 *   1 RATE 0        the thousandths of a processor that it may keep busy, or 0 for no limit
 *   2 0 0           the veil is lifted
 *
 * In a container it is given the options and the command as its own arguments instead. The command
 * then inherits its environment and its streams, and errors go to standard error.
 */
#pragma once

#include <limits.h>
#include <poll.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define CONTROL_FD 3
#define PROC_PATH_MAX 64
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* The Landlock versions that brought what we use. */
#define ABI_REFER 2
#define ABI_TRUNCATE 3
#define ABI_SCOPES 6
#define ABI_UNIX_PATHS 9

struct strings {
  char **items; /* Ends in NULL. */
  size_t count;
};

struct usage {
  long bytes, entries;
};

struct options {
  struct strings readable;
  struct strings writable; /* Real paths, with no link in them. */
  struct strings devices;
  struct strings environment;
  struct strings untrusted; /* Real paths of the agent's folders. Nothing in them is run. */
  struct strings helpers;   /* Patterns for the names of what a sealed command may start. */
  struct strings listable;  /* Folders whose own entries' names may be read. */
  struct strings veiled;    /* Patterns for the names that are hidden in the next. */
  const char *veil;         /* A folder's real path. */
  const char *directory;
  const char *sandbox;  /* An id that the commands of one sandbox share, as they do the next four. */
  const char *home;     /* A folder that is closed to the command, around the next two. */
  const char *tmp, *shm;
  const char *loopback; /* The IPv4 address that stands in for 127.0.0.1. */
  const char *gate;     /* The way out: an IPv4 address and a port, or a Unix socket's path. */
  const char *pass;     /* By which the gate knows the command. */
  const char *scratch;  /* Removed when the command has ended. */
  bool input;           /* What the service writes to descriptor 1 is the command's input. */
  bool terminal;
  bool keeps_children; /* The command lasts until its last process ends. */
  bool in_container;
  bool sealed;
  bool unconfined;
  bool probe;
  long abi_max;
  long processes_max; /* 0 is no limit, here and below. */
  long memory_mb_max;
  const char *volume; /* Without one, the next two do not hold. */
  long file_bytes_max;
  struct usage credit;
  char **command;
};

struct child {
  pid_t pid;
  int input_fd;      /* Or -1. */
  int output_fds[2]; /* Its standard output and standard error. */
  int listener_fd;   /* Where seccomp asks about its system calls, or -1. */
};

struct relay {
  int from_fd, to_fd;
  bool closes; /* The end of what is read closes `to_fd`. */
  size_t sent, filled;
  char buffer[1 << 16];
};

enum excess { EXCESS_NONE, EXCESS_PROCESSES, EXCESS_MEMORY };

/* batch.c. It returns only in the launchers. */
void fork_launchers(int count);

/* request.c */
struct strings read_request(void);

/* options.c */
struct options parse_options(struct strings words);

/* report.c */
void report(const char *line);
void hang_up(void);
_Noreturn void fail(const char *attempt);

/* child.c */
struct child start_child(const struct options *options);

/* landlock.c */
int landlock_abi(const struct options *options);
void restrict_files(const struct options *options);

/* seccomp.c */
int restrict_system_calls(const struct options *options);

/* broker.c */
void answer_system_call(int listener_fd, const struct options *options);

/* escort.c */
int escort(const struct options *options);

/* caller.c */
ssize_t read_memory(pid_t pid, uint64_t address, void *buffer, size_t size);
bool read_path(pid_t pid, uint64_t address, char path[PATH_MAX]);
bool read_link(const char *link, char path[PATH_MAX]);
bool read_entry_link(pid_t pid, const char *entry, char path[PATH_MAX]);
bool is_named(const char *path, char *const *patterns);
bool is_within(const char *path, const struct strings *folders);

/* seal.c */
struct seccomp_notif;
int judge_program(const struct seccomp_notif *call, const struct options *options);
int judge_library(const struct seccomp_notif *call, const struct options *options);

/* veil.c */
void lift_veil(void);
bool is_veiled(pid_t pid, const char *path, const struct options *options);

/* signals.c */
int judge_signal(const struct seccomp_notif *call);
bool is_for_neighbour(const struct seccomp_notif *call);
int signal_neighbour(const struct seccomp_notif *call);
void restart_after_children(int listener_fd, const struct seccomp_notif *call);

/* descendants.c */
bool is_own_target(pid_t target);
void join_sandbox(const char *id);
bool is_in_sandbox(pid_t target); /* Of this command, or of another in its sandbox. */
enum excess measure_descendants(const struct options *options, long *cpu_ms);
long reaped_cpu_ms(void);
void report_holdings(void);
void signal_descendants(int signal_number);

/* credit.c */
void open_credit(const struct options *options);
long check_credit(pid_t group); /* Returns the milliseconds until it is due again. */
bool may_allocate(long bytes, const struct options *options);
bool take_order(void);
bool is_revoked(void);

/* pace.c */
void set_pace(long thousandths);
bool keep_pace(long elapsed_ms, long used_ms); /* False if the command will not stand still. */
bool is_paced(void);

/* relay.c */
struct pollfd relay_interest(const struct relay *relay);
void advance_relay(struct relay *relay);
void drain_relay(struct relay *relay);

/* supervisor.c */
int supervise(struct child *child, const struct options *options);

/* scratch.c */
void remove_scratch(const char *path);

/* terminals.c */
int make_terminal(int flags);
