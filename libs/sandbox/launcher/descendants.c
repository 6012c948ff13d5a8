/* Finds the command's processes in /proc, to measure them or to signal them. */
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "launcher.h"

#define PID_LIMIT (1 << 22)
#define ANCESTOR_COUNT_MAX 4096
#define THREADS_PER_PROCESS 16
/* Process ids are reused, so what we know about strangers goes stale. */
#define SCANS_BEFORE_FORGETTING 20
/* A smaller change of what the command holds is not worth a report. */
#define NOTABLE_KB 2048
/* Past this many deleted files, one that is open twice counts twice. */
#define UNNAMED_FILES_MAX 4096
#define POSTPONED_MAX 4096

struct process {
  pid_t pid, parent, group;
  long threads, resident_kb;
  long ticks; /* Of processor time, with the children that it has waited for. */
  bool is_fellow; /* A launcher of our sandbox. */
};

struct totals {
  long processes, threads, memory_kb, ticks;
  long shared_kb;                 /* Of `memory_kb`. */
  long unnamed_kb, memory_file_kb; /* In files with no name, on a disk and in memory. */
  size_t file_count;
};

/* One bit for each process known not to be ours, which spares reading it on every scan. */
static unsigned char strangers[PID_LIMIT / 8];

/* The name of each launcher of our sandbox, as "(name) ". No other sandbox can learn it. */
static char fellow_name[sizeof "(box-0123456789a) "];

static bool is_stranger(pid_t pid) { return pid <= 1 || strangers[pid / 8] & 1 << pid % 8; }

static bool read_entry(pid_t pid, const char *name, char *text, size_t size) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
  int fd = open(path, O_RDONLY);
  if (fd < 0) return false;
  ssize_t count = read(fd, text, size - 1);
  close(fd);
  if (count > 0) text[count] = '\0';
  return count > 0;
}

static bool read_process(pid_t pid, struct process *process) {
  char text[1024];
  if (!read_entry(pid, "stat", text, sizeof text)) return false;
  /* The name, in parentheses, may hold anything. After it come fields 3 and up of proc(5). */
  const char *fields = strrchr(text, ')');
  const char *format = ") %*c %d %d %*s %*s %*s %*s %*s %*s %*s %*s %ld %ld %ld %ld %*s %*s "
                       "%ld %*s %*s %*s %ld";
  long pages, ticks[4];
  if (!fields || sscanf(fields, format, &process->parent, &process->group, &ticks[0], &ticks[1],
                        &ticks[2], &ticks[3], &process->threads, &pages) != 8)
    return false;
  process->ticks = ticks[0] + ticks[1] + ticks[2] + ticks[3];
  process->pid = pid;
  process->is_fellow =
      *fellow_name && strncmp(strchr(text, '('), fellow_name, strlen(fellow_name)) == 0;
  process->resident_kb = pages * (getpagesize() / 1024);
  return true;
}

static bool is_ours(const struct process *process) {
  pid_t supervisor = getpid();
  struct process ancestor = *process;
  for (int count = 0; count < ANCESTOR_COUNT_MAX; count++) {
    if (ancestor.parent == supervisor) return true;
    if (is_stranger(ancestor.parent)) {
      strangers[process->pid / 8] |= 1 << process->pid % 8;
      return false;
    }
    /* An ancestor has just ended. The next scan will find where its children went. */
    if (!read_process(ancestor.parent, &ancestor)) return false;
  }
  return false;
}

static void visit_descendants(void (*visit)(const struct process *, void *), void *context) {
  DIR *listing = opendir("/proc");
  if (!listing) return;
  for (struct dirent *entry; (entry = readdir(listing));) {
    struct process process;
    pid_t pid = atoi(entry->d_name);
    if (is_stranger(pid) || !read_process(pid, &process)) continue;
    if (is_ours(&process)) visit(&process, context);
  }
  closedir(listing);
}

static dev_t device_of_memory_files(void) {
  static struct stat status;
  if (status.st_ino == 0) fstat(memfd_create("probe", MFD_CLOEXEC), &status);
  return status.st_dev;
}

static void add_unnamed_file(const struct stat *file, struct totals *totals) {
  static struct { dev_t device; ino_t number; } seen[UNNAMED_FILES_MAX];
  for (size_t index = 0; index < totals->file_count; index++)
    if (seen[index].device == file->st_dev && seen[index].number == file->st_ino) return;
  if (totals->file_count < UNNAMED_FILES_MAX) {
    seen[totals->file_count].device = file->st_dev;
    seen[totals->file_count++].number = file->st_ino;
  }
  bool in_memory = file->st_dev == device_of_memory_files();
  *(in_memory ? &totals->memory_file_kb : &totals->unnamed_kb) += file->st_blocks / 2;
}

static void add_unnamed_files(pid_t pid, struct totals *totals) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/fd", pid);
  DIR *listing = opendir(path);
  if (!listing) return;
  struct stat file;
  for (struct dirent *entry; (entry = readdir(listing));) {
    if (fstatat(dirfd(listing), entry->d_name, &file, 0) != 0) continue;
    if (S_ISREG(file.st_mode) && file.st_nlink == 0) add_unnamed_file(&file, totals);
  }
  closedir(listing);
}

static void add_resident(const struct process *process, void *context) {
  struct totals *totals = context;
  totals->processes += 1;
  totals->threads += process->threads;
  totals->ticks += process->ticks;
  totals->memory_kb += process->resident_kb;
  add_unnamed_files(process->pid, totals);
}

/* Slower, but it leaves out mapped files, and counts once what forked processes share. */
static void add_proportional(const struct process *process, void *context) {
  struct totals *totals = context;
  char text[2048];
  long anonymous_kb, shared_kb;
  bool readable = read_entry(process->pid, "smaps_rollup", text, sizeof text);
  const char *lines = readable ? strstr(text, "Pss_Anon:") : NULL;
  const char *format = "Pss_Anon: %ld kB Pss_File: %*s kB Pss_Shmem: %ld";
  bool parsed = lines && sscanf(lines, format, &anonymous_kb, &shared_kb) == 2;
  totals->memory_kb += parsed ? anonymous_kb + shared_kb : process->resident_kb;
  totals->shared_kb += parsed ? shared_kb : 0;
}

/* A file in memory that is also mapped counts once. */
static long exact_memory_kb(const struct totals *rough) {
  struct totals exact = {0};
  visit_descendants(add_proportional, &exact);
  long unmapped_kb = rough->memory_file_kb - exact.shared_kb;
  return exact.memory_kb + (unmapped_kb > 0 ? unmapped_kb : 0);
}

static void report_held(long memory_kb, const struct totals *rough) {
  dprintf(CONTROL_FD, "holds %ld %ld %ld\n", memory_kb * 1024, rough->unnamed_kb * 1024,
          rough->processes);
}

long reaped_cpu_ms(void) {
  struct rusage usage;
  getrusage(RUSAGE_CHILDREN, &usage);
  return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000 +
         (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000;
}

void report_holdings(void) {
  struct totals rough = {0};
  visit_descendants(add_resident, &rough);
  report_held(exact_memory_kb(&rough), &rough);
}

enum excess measure_descendants(const struct options *options, long *cpu_ms) {
  static unsigned scans;
  static long reported_kb, reported_unnamed_kb, reported_processes;
  if (!options->volume && !options->memory_mb_max && !options->processes_max) return EXCESS_NONE;
  bool is_round = ++scans % SCANS_BEFORE_FORGETTING == 0;
  if (is_round) memset(strangers, 0, sizeof strangers);

  struct totals rough = {0};
  visit_descendants(add_resident, &rough);
  *cpu_ms = reaped_cpu_ms() + rough.ticks * 1000 / sysconf(_SC_CLK_TCK);
  long count_max = options->processes_max, memory_kb_max = options->memory_mb_max * 1024;
  if (count_max && (rough.processes > count_max || rough.threads > count_max * THREADS_PER_PROCESS))
    return EXCESS_PROCESSES;

  long rough_kb = rough.memory_kb + rough.memory_file_kb;
  bool may_exceed = memory_kb_max && rough_kb > memory_kb_max;
  /* Each round too, since writing to pages that a fork shared leaves the rough figure as it was. */
  bool is_news = is_round || labs(rough_kb - reported_kb) > NOTABLE_KB ||
                 rough.unnamed_kb != reported_unnamed_kb || rough.processes != reported_processes;
  if (!may_exceed && !is_news) return EXCESS_NONE;
  long memory_kb = exact_memory_kb(&rough);
  if (may_exceed && memory_kb > memory_kb_max) return EXCESS_MEMORY;
  reported_kb = rough_kb;
  reported_unnamed_kb = rough.unnamed_kb;
  reported_processes = rough.processes;
  report_held(memory_kb, &rough);
  return EXCESS_NONE;
}

static void send_signal(const struct process *process, void *signal_number) {
  kill(process->pid, *(int *)signal_number);
}

static pid_t postponed[POSTPONED_MAX];

static void postpone_continuing(const struct process *process, void *context) {
  size_t *count = context;
  if (*count < POSTPONED_MAX) postponed[(*count)++] = process->pid;
  else kill(process->pid, SIGCONT);
}

/* Parents are stopped first and continued last, or a shell would take its job for suspended. */
void signal_descendants(int signal_number) {
  memset(strangers, 0, sizeof strangers);
  size_t count = 0;
  if (signal_number == SIGCONT) visit_descendants(postpone_continuing, &count);
  else visit_descendants(send_signal, &signal_number);
  while (count > 0) kill(postponed[--count], SIGCONT);
}

static void cross_off_group(const struct process *process, void *wanted) {
  if (process->group == *(pid_t *)wanted) *(pid_t *)wanted = 0;
}

/* A group lies within one session, and the command has its own. So one member speaks for all. */
static bool finds_target(pid_t target) {
  struct process process;
  if (target > 0) return read_process(target, &process) && is_ours(&process);
  pid_t wanted = -target;
  visit_descendants(cross_off_group, &wanted);
  return wanted == 0;
}

/* Whether a process or thread, or if negative a group, is the command's. */
bool is_own_target(pid_t target) {
  if (target <= -PID_LIMIT || target >= PID_LIMIT) return false;
  if (finds_target(target)) return true;
  memset(strangers, 0, sizeof strangers);
  return finds_target(target);
}

void join_sandbox(const char *id) {
  char name[sizeof "box-0123456789a"];
  snprintf(name, sizeof name, "box-%.11s", id);
  if (prctl(PR_SET_NAME, name, 0, 0, 0) != 0) fail("name itself");
  snprintf(fellow_name, sizeof fellow_name, "(%s) ", name);
}

static bool descends_from_fellow(struct process process) {
  for (int count = 0; count < ANCESTOR_COUNT_MAX; count++) {
    if (process.parent <= 1 || !read_process(process.parent, &process)) return false;
    if (process.is_fellow) return true;
  }
  return false;
}

static bool find_member(pid_t group, struct process *member) {
  DIR *listing = opendir("/proc");
  if (!listing) return false;
  bool found = false;
  for (struct dirent *entry; !found && (entry = readdir(listing));)
    found = read_process(atoi(entry->d_name), member) && member->group == group;
  closedir(listing);
  return found;
}

bool is_in_sandbox(pid_t target) {
  struct process process;
  if (target <= -PID_LIMIT || target >= PID_LIMIT) return false;
  bool exists = target > 0 ? read_process(target, &process) : find_member(-target, &process);
  return exists && descends_from_fellow(process);
}
