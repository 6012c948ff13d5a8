/* Sends SIGUSR1 to a process, or to a child of its own, by every route. Prints those that took it. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/sockios.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TRY(route, call) if ((call) == 0) puts(route)

/* Makes a socket that signals its owner when data comes, and lets data come. */
#define TRY_AS_OWNER(route, call)               \
  socketpair(AF_UNIX, SOCK_STREAM, 0, pair);    \
  fcntl(pair[0], F_SETSIG, SIGUSR1);            \
  fcntl(pair[0], F_SETFL, O_ASYNC);             \
  TRY(route, call);                             \
  write(pair[1], "", 1)

static pid_t start_child(void) {
  signal(SIGUSR1, SIG_IGN);
  pid_t pid = fork();
  if (pid == 0) _exit(pause());
  setpgid(pid, pid);
  return pid;
}

int main(int count, char **words) {
  pid_t pid = count > 1 ? atoi(words[1]) : start_child();
  siginfo_t info = {.si_signo = SIGUSR1, .si_code = SI_QUEUE};
  int pair[2];
  TRY("kill", kill(pid, SIGUSR1));
  TRY("wide", syscall(SYS_kill, 1L << 32 | pid, SIGUSR1));
  TRY("group", kill(-getpgid(pid), SIGUSR1));
  TRY("tkill", syscall(SYS_tkill, pid, SIGUSR1));
  TRY("tgkill", syscall(SYS_tgkill, pid, pid, SIGUSR1));
  TRY("queue", syscall(SYS_rt_sigqueueinfo, pid, SIGUSR1, &info));
  TRY("tgqueue", syscall(SYS_rt_tgsigqueueinfo, pid, pid, SIGUSR1, &info));
  TRY("pidfd", syscall(SYS_pidfd_send_signal, syscall(SYS_pidfd_open, pid, 0), SIGUSR1, NULL, 0));
  TRY_AS_OWNER("owner", fcntl(pair[0], F_SETOWN, pid));
  TRY_AS_OWNER("group-owner", fcntl(pair[0], F_SETOWN, -getpgid(pid)));
  TRY_AS_OWNER("owner-ex", fcntl(pair[0], F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_PID, pid}));
  TRY_AS_OWNER("fiosetown", ioctl(pair[0], FIOSETOWN, &pid));
  TRY_AS_OWNER("siocspgrp", ioctl(pair[0], SIOCSPGRP, &pid));
  return 0;
}
