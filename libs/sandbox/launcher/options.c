#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>

#include "launcher.h"

static const struct option KNOWN[] = {
    {"read", required_argument, NULL, 'r'},
    {"write", required_argument, NULL, 'w'},
    {"device", required_argument, NULL, 'v'},
    {"env", required_argument, NULL, 'e'},
    {"untrusted", required_argument, NULL, 'U'},
    {"helper", required_argument, NULL, 'H'},
    {"list", required_argument, NULL, 'L'},
    {"veil", required_argument, NULL, 'W'},
    {"veiled", required_argument, NULL, 'N'},
    {"sealed", no_argument, NULL, 'S'},
    {"directory", required_argument, NULL, 'd'},
    {"sandbox", required_argument, NULL, 'b'},
    {"home", required_argument, NULL, 'h'},
    {"tmp", required_argument, NULL, 't'},
    {"shm", required_argument, NULL, 'M'},
    {"loopback", required_argument, NULL, 'l'},
    {"gate", required_argument, NULL, 'g'},
    {"pass", required_argument, NULL, 'k'},
    {"input", no_argument, NULL, 'i'},
    {"terminal", no_argument, NULL, 'T'},
    {"keep-children", no_argument, NULL, 'c'},
    {"scratch", required_argument, NULL, 's'},
    {"processes-max", required_argument, NULL, 'p'},
    {"memory-mb-max", required_argument, NULL, 'm'},
    {"volume", required_argument, NULL, 'V'},
    {"file-bytes-max", required_argument, NULL, 'F'},
    {"credit-bytes", required_argument, NULL, 'B'},
    {"credit-entries", required_argument, NULL, 'E'},
    {"abi-max", required_argument, NULL, 'a'},
    {"unconfined", no_argument, NULL, 'u'},
    {"probe", no_argument, NULL, 'P'},
    {0},
};

static _Noreturn void refuse_options(void) {
  errno = EINVAL;
  fail("read the launcher's options");
}

static struct strings room_for(int count) {
  char **items = calloc(count + 1, sizeof *items);
  if (!items) fail("allocate memory");
  return (struct strings){.items = items};
}

static void add(struct strings *list, char *item) { list->items[list->count++] = item; }

static long whole_number(const char *text) {
  char *end;
  long number = strtol(text, &end, 10);
  if (end == text || *end != '\0' || number < 0) refuse_options();
  return number;
}

struct options parse_options(struct strings words) {
  int count = words.count;
  struct options options = {
      .readable = room_for(count),
      .writable = room_for(count),
      .devices = room_for(count),
      .environment = room_for(count),
      .untrusted = room_for(count),
      .helpers = room_for(count),
      .listable = room_for(count),
      .veiled = room_for(count),
      .directory = ".",
      .abi_max = INT_MAX,
  };
  for (int letter; (letter = getopt_long(count, words.items, "+", KNOWN, NULL)) != -1;) {
    switch (letter) {
      case 'r': add(&options.readable, optarg); break;
      case 'w': add(&options.writable, optarg); break;
      case 'v': add(&options.devices, optarg); break;
      case 'e': add(&options.environment, optarg); break;
      case 'U': add(&options.untrusted, optarg); break;
      case 'H': add(&options.helpers, optarg); break;
      case 'L': add(&options.listable, optarg); break;
      case 'W': options.veil = optarg; break;
      case 'N': add(&options.veiled, optarg); break;
      case 'S': options.sealed = true; break;
      case 'd': options.directory = optarg; break;
      case 'b': options.sandbox = optarg; break;
      case 'h': options.home = optarg; break;
      case 't': options.tmp = optarg; break;
      case 'M': options.shm = optarg; break;
      case 'l': options.loopback = optarg; break;
      case 'g': options.gate = optarg; break;
      case 'k': options.pass = optarg; break;
      case 'i': options.input = true; break;
      case 'T': options.terminal = true; break;
      case 'c': options.keeps_children = true; break;
      case 's': options.scratch = optarg; break;
      case 'p': options.processes_max = whole_number(optarg); break;
      case 'm': options.memory_mb_max = whole_number(optarg); break;
      case 'V': options.volume = optarg; break;
      case 'F': options.file_bytes_max = whole_number(optarg); break;
      case 'B': options.credit.bytes = whole_number(optarg); break;
      case 'E': options.credit.entries = whole_number(optarg); break;
      case 'a': options.abi_max = whole_number(optarg); break;
      case 'u': options.unconfined = true; break;
      case 'P': options.probe = true; break;
      default: refuse_options();
    }
  }
  options.command = words.items + optind;
  if (!options.probe && !options.command[0]) refuse_options();
  return options;
}
