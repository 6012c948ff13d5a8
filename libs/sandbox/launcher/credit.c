/*
 * Holds the command to its credit: how much its disks may grow, by anyone's doing, before the
 * service must look at who did it. The command stands still while the service looks.
 */
#include <endian.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "launcher.h"

#define ENTRY_BYTES 4096
/* About the most that a command can write, from which follows how soon to look again. */
#define BYTES_PER_MS (4 << 20)
#define ENTRIES_PER_MS 400
#define LOOK_INTERVAL_MS_MIN 1
#define LOOK_INTERVAL_MS_MAX 50

struct disk {
  int fd;
  dev_t device;
  struct usage free;
};

static struct disk disks[2];
static size_t disk_count;
static struct usage credit;
static bool revoked, is_renewing;

static long larger(long one, long other) { return one > other ? one : other; }
static long smaller(long one, long other) { return one < other ? one : other; }

static void charge_growth(struct disk *disk) {
  struct statfs status;
  if (fstatfs(disk->fd, &status) != 0) return;
  struct usage free = {.bytes = status.f_bavail * status.f_bsize, .entries = status.f_ffree};
  long entries = larger(0, disk->free.entries - free.entries);
  credit.bytes -= larger(0, disk->free.bytes - free.bytes) + entries * ENTRY_BYTES;
  credit.entries -= entries;
  disk->free = free;
}

static void charge_disks(void) {
  for (size_t index = 0; index < disk_count; index++) charge_growth(&disks[index]);
}

static void watch_disk(const char *path) {
  struct stat status;
  int fd = open(path, O_PATH | O_CLOEXEC);
  if (fd < 0 || fstat(fd, &status) != 0) fail("watch the disk");
  if (disk_count > 0 && disks[0].device == status.st_dev) close(fd);
  else disks[disk_count++] = (struct disk){.fd = fd, .device = status.st_dev};
}

void open_credit(const struct options *options) {
  if (!options->volume) return;
  watch_disk(options->volume);
  watch_disk(options->tmp);
  charge_disks();
  credit = options->credit;
}

/* Returns false once the service has closed its socket. */
bool take_order(void) {
  enum { CREDIT, PACE, LIFT };
  uint64_t order[3];
  if (recv(CONTROL_FD, order, sizeof order, MSG_WAITALL) != sizeof order) return false;
  long first = le64toh(order[1]), second = le64toh(order[2]);
  if (le64toh(order[0]) == PACE) {
    set_pace(first);
    return true;
  }
  if (le64toh(order[0]) == LIFT) return lift_veil(), true;
  credit = (struct usage){.bytes = first, .entries = second};
  revoked = revoked || first == 0;
  is_renewing = false;
  return true;
}

static void renew(pid_t group, long wanted_bytes) {
  /* Most processes are in the first one's group, which takes no search. */
  if (group) kill(-group, SIGSTOP);
  signal_descendants(SIGSTOP);
  report_holdings();
  charge_disks();
  dprintf(CONTROL_FD, "renew %ld\n", wanted_bytes);
  for (is_renewing = true; is_renewing && !revoked;)
    if (!take_order()) revoked = true;
  if (revoked || !is_paced()) signal_descendants(revoked ? SIGKILL : SIGCONT);
}

long check_credit(pid_t group) {
  charge_disks();
  if (disk_count > 0 && !revoked && (credit.bytes < 0 || credit.entries < 0)) renew(group, 0);
  if (disk_count == 0 || revoked) return LOOK_INTERVAL_MS_MAX;
  long safe_ms = smaller(credit.bytes / BYTES_PER_MS, credit.entries / ENTRIES_PER_MS);
  return smaller(larger(safe_ms, LOOK_INTERVAL_MS_MIN), LOOK_INTERVAL_MS_MAX);
}

bool may_allocate(long bytes, const struct options *options) {
  charge_disks();
  if (disk_count > 0 && !revoked && bytes > smaller(credit.bytes, options->file_bytes_max))
    renew(0, bytes);
  return !revoked;
}

bool is_revoked(void) { return revoked; }
