/* Reads the service's request, and splits it into words as if they were a command line. */
#include <endian.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "launcher.h"

#define REQUEST_BYTES_MAX (8 << 20)

static void read_exactly(void *buffer, size_t size) {
  for (size_t filled = 0; filled < size;) {
    ssize_t count = read(CONTROL_FD, (char *)buffer + filled, size - filled);
    if (count < 0) fail("read the request");
    if (count == 0) _exit(0); /* The service has no use for us after all. */
    filled += count;
  }
}

struct strings read_request(void) {
  uint32_t size;
  read_exactly(&size, sizeof size);
  size = le32toh(size);
  errno = E2BIG;
  if (size > REQUEST_BYTES_MAX) fail("read the request");

  /* Room for the worst case, in which every word is empty. Untouched pages cost nothing. */
  char *text = calloc(size + 1, 1);
  struct strings words = {.items = calloc(size + 2, sizeof *words.items)};
  if (!text || !words.items) fail("allocate memory");
  read_exactly(text, size);

  words.items[words.count++] = "toolplane-launcher";
  for (char *word = text; word < text + size; word += strlen(word) + 1)
    words.items[words.count++] = word;
  return words;
}
