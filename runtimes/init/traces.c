// Sums up the files that the function has written, so that the host can tell whether a call has changed any.
#include "init.h"
#include <fcntl.h>
#include <ftw.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#define OPEN_FOLDERS 64
#define FNV_PRIME 0x100000001b3ULL

// All that a function can write: /tmp, its changes to its own folder, and shared memory.
static const char *WRITABLE[] = {"/run/writable/tmp", "/run/writable/upper", "/dev/shm"};

static uint64_t total;

static uint64_t mix(uint64_t sum, const void *bytes, size_t length) {
  for (size_t index = 0; index < length; index++) sum = (sum ^ ((const unsigned char *)bytes)[index]) * FNV_PRIME;
  return sum;
}

// A file's times are too coarse to show every write, and a write through a mapping may not change them at all.
static bool mix_content(uint64_t *sum, const char *path) {
  static char buffer[CHUNK_BYTES];
  int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return false;
  ssize_t count;
  while ((count = read(file, buffer, sizeof buffer)) > 0) *sum = mix(*sum, buffer, count);
  close(file);
  return count == 0;
}

// Entries are added up, so their order does not matter. A folder's time is left out: a file that was made and removed
// again changes that, and nothing else.
static int add_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  if (kind == FTW_DNR || kind == FTW_NS) return -1;
  uint64_t sum = mix(FNV_PRIME, path, strlen(path));
  sum = mix(sum, &status->st_mode, sizeof status->st_mode);
  if (!S_ISDIR(status->st_mode)) sum = mix(sum, &status->st_mtim, sizeof status->st_mtim);
  if (S_ISREG(status->st_mode) && !mix_content(&sum, path)) return -1;
  total += sum;
  return 0;
}

bool sum_written_files(uint64_t *sum) {
  total = 0;
  for (size_t index = 0; index < sizeof WRITABLE / sizeof *WRITABLE; index++)
    if (nftw(WRITABLE[index], add_entry, OPEN_FOLDERS, FTW_PHYS) != 0) return false;
  *sum = total;
  return true;
}
