/* Hands each referred system call to the part that answers it. See broker.h. */
#include "broker.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#define SET_LISTENER_FLAGS SECCOMP_IOW(4, __u64)
#define SYNC_WAKE_UP 1
#define ERRAND_COUNT_MAX 512
#define ERRAND_STACK_BYTES (256 << 10)

struct errand {
  void (*work)(void *);
  void *subject;
};

static int listener = -1;
static atomic_int errand_count;

long result_of(long value) { return value < 0 ? -errno : value; }

bool is_waiting(uint64_t call_id) {
  return ioctl(listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &call_id) == 0;
}

void reply(uint64_t call_id, long answer) {
  struct seccomp_notif_resp response = {.id = call_id};
  if (answer == ANSWERED_LATER) return;
  if (answer == LET_THROUGH) response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  else if (answer < 0) response.error = answer;
  else response.val = answer;
  ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

long give_descriptor(const struct seccomp_notif *call, int fd, int number, bool closes_on_exec) {
  struct seccomp_notif_addfd gift = {
      .id = call->id,
      .flags = number == ANY_NUMBER ? 0 : SECCOMP_ADDFD_FLAG_SETFD,
      .srcfd = fd,
      .newfd = number == ANY_NUMBER ? 0 : number,
      .newfd_flags = closes_on_exec ? O_CLOEXEC : 0,
  };
  return result_of(ioctl(listener, SECCOMP_IOCTL_NOTIF_ADDFD, &gift));
}

static void *run_errand(void *given) {
  struct errand *errand = given;
  errand->work(errand->subject);
  free(errand);
  errand_count--;
  return NULL;
}

/* Whatever may block is done in a thread, so that the supervisor goes on holding the limits. */
bool start_errand(void (*work)(void *), void *subject) {
  struct errand *errand = errand_count < ERRAND_COUNT_MAX ? malloc(sizeof *errand) : NULL;
  if (!errand) return false;
  *errand = (struct errand){work, subject};
  pthread_t thread;
  pthread_attr_t manner;
  pthread_attr_init(&manner);
  pthread_attr_setstacksize(&manner, ERRAND_STACK_BYTES);
  pthread_attr_setdetachstate(&manner, PTHREAD_CREATE_DETACHED);
  errand_count++;
  if (pthread_create(&thread, &manner, run_errand, errand) == 0) return true;
  errand_count--;
  free(errand);
  return false;
}

static long let_through_unless(int error) { return error ? -error : LET_THROUGH; }

static long answer_to(const struct seccomp_notif *call, const struct options *options) {
  switch (call->data.nr) {
    case SYS_fallocate:
      return let_through_unless(may_allocate(call->data.args[3], options) ? 0 : EDQUOT);
    case SYS_execve:
      if (options->sealed) return let_through_unless(judge_program(call, options));
      return answer_path_call(call, options);
    case SYS_mmap: return let_through_unless(judge_library(call, options));
    case SYS_kill:
      if (is_for_neighbour(call)) return -signal_neighbour(call);
      return let_through_unless(judge_signal(call));
    case SYS_tkill:
    case SYS_tgkill:
    case SYS_rt_sigqueueinfo:
    case SYS_rt_tgsigqueueinfo:
    case SYS_fcntl: return let_through_unless(judge_signal(call));
    case SYS_rt_sigaction: restart_after_children(listener, call); return LET_THROUGH;
#ifdef SYS_chmod
    case SYS_chmod: case SYS_chown: case SYS_lchown:
#endif
    case SYS_fchmod: case SYS_fchmodat: case SYS_fchown: case SYS_fchownat: case SYS_utimensat:
      return change_metadata(call, options);
#ifdef SYS_inotify_init
    case SYS_inotify_init:
#endif
    case SYS_inotify_init1: return create_watcher(call);
    case SYS_inotify_add_watch: return add_watch(call, options);
    case SYS_socket: case SYS_bind: case SYS_listen: case SYS_connect:
    case SYS_getsockname: case SYS_getpeername: case SYS_setsockopt:
    case SYS_read: case SYS_recvfrom: case SYS_recvmsg: case SYS_recvmmsg:
    case SYS_write: case SYS_sendto: case SYS_sendmsg: case SYS_sendmmsg:
      return answer_socket_call(call, options);
    default: return answer_path_call(call, options);
  }
}

void answer_system_call(int listener_fd, const struct options *options) {
  struct seccomp_notif call = {0};
  /* From Linux 6.6, the caller and we then hand the processor straight to each other. */
  if (listener != listener_fd) ioctl(listener = listener_fd, SET_LISTENER_FLAGS, SYNC_WAKE_UP);
  if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) return;
  reply(call.id, answer_to(&call, options));
}
