/*
 * Holds the command to the share of the processors that the service gives it. Without cgroups, the
 * one way is to stop the command until time has paid for what it took.
 */
#include <signal.h>

#include "launcher.h"

/* What it may save up, in time at its rate. */
#define BURST_MS 100
/* What it may run while it should stand still, as by having a timer continue it. */
#define EVASION_MS_MAX 5000

static long rate; /* In thousandths of a processor. 0 is no limit. */
static long balance_us, evaded_ms;
static bool is_stopped;

void set_pace(long thousandths) { rate = thousandths; }

bool is_paced(void) { return is_stopped; }

bool keep_pace(long elapsed_ms, long used_ms) {
  evaded_ms = is_stopped ? evaded_ms + used_ms : 0;
  balance_us = rate ? balance_us + elapsed_ms * rate - used_ms * 1000 : 0;
  if (balance_us > BURST_MS * rate) balance_us = BURST_MS * rate;

  if (balance_us < 0) signal_descendants(SIGSTOP);
  else if (is_stopped) signal_descendants(SIGCONT);
  is_stopped = balance_us < 0;
  return evaded_ms < EVASION_MS_MAX;
}
