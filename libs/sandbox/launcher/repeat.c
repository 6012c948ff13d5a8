/*
 * No process can enter a folder or start a program for another. So the caller is stopped for a
 * moment, and makes its call again with another path, which Landlock judges like any other.
 */
#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "broker.h"

#ifdef __x86_64__
#define FIRST_ARGUMENT rdi
#define STACK_POINTER rsp
#else
#define FIRST_ARGUMENT regs[0]
#define STACK_POINTER sp
#endif

/* The kernel's own ERESTARTNOINTR. */
#define ERROR_TO_RESTART 513
#define RED_ZONE_BYTES 128
#define STOP_POLL_US 100
#define STOP_POLL_COUNT_MAX 20000

/* The end of a process is left for the supervisor to collect. */
static bool await_stop(pid_t pid, siginfo_t *stop) {
  for (int count = 0; count < STOP_POLL_COUNT_MAX; count++) {
    stop->si_pid = 0;
    if (waitid(P_PID, pid, stop, WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL) != 0) return false;
    if (stop->si_pid) return stop->si_code == CLD_TRAPPED;
    usleep(STOP_POLL_US);
  }
  return false;
}

/* The path goes below the stack, where nothing lives. */
static void replace_path(pid_t pid, const char *path) {
  struct user_regs_struct registers;
  struct iovec room = {&registers, sizeof registers};
  long words[PATH_MAX / sizeof(long)] = {0};
  size_t count = strlen(strcpy((char *)words, path)) / sizeof(long) + 1;
  if (ptrace(PTRACE_GETREGSET, pid, NT_PRSTATUS, &room) != 0) return;
  registers.FIRST_ARGUMENT = registers.STACK_POINTER - RED_ZONE_BYTES - count * sizeof(long);
  for (size_t index = 0; index < count; index++)
    ptrace(PTRACE_POKEDATA, pid, registers.FIRST_ARGUMENT + index * sizeof(long), words[index]);
  ptrace(PTRACE_SETREGSET, pid, NT_PRSTATUS, &room);
}

long repeat_with_path(const struct seccomp_notif *call, const char *path) {
  pid_t pid = call->pid;
  if (!is_waiting(call->id) || ptrace(PTRACE_SEIZE, pid, 0, 0) != 0) return -EACCES;
  ptrace(PTRACE_INTERRUPT, pid, 0, 0);
  reply(call->id, -ERROR_TO_RESTART);
  siginfo_t stop;
  if (!await_stop(pid, &stop)) return ANSWERED_LATER;
  /* If a signal came first, it is passed on, and the call comes to us once more. */
  bool is_ours = stop.si_status >> 8 == PTRACE_EVENT_STOP;
  if (is_ours) replace_path(pid, path);
  ptrace(PTRACE_DETACH, pid, 0, is_ours ? 0 : (long)stop.si_status);
  return ANSWERED_LATER;
}
