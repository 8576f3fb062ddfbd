// Maps a spare's memory before its first call. It is preloaded into both agents, which call it only on gVisor.
//
// A restore there has copied all the pages, but has mapped none into the process. The first touch of a region stops the
// process while gVisor's kernel maps it, and the first touch of each page is a fault in the host's kernel. gVisor takes
// mlock as a request to do all that at once. Unlike touching the pages, that cannot fail with a signal.
#include <stdbool.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <time.h>

// No more than RLIMIT_MEMLOCK, which init sets.
#define PIECE_BYTES (2ul << 20)
// Mapping a page that has never been written allocates it, and gVisor does not tell which those are. The function must
// not lose much of its memory to that.
#define MOST_ALLOCATED_BYTES (8l << 20)
// A call that comes meanwhile has to wait, and large libraries may have to be read from the disk.
#define BUDGET_MS 150
#define LINE_BYTES 4400

struct region {
  unsigned long start, end, inode, anonymous_kb;
  char access[5];
};

struct budget {
  long deadline_ms;
  long least_free_bytes;
};

static long now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static long free_bytes(void) {
  struct sysinfo memory = {0};
  sysinfo(&memory);
  return memory.freeram * memory.mem_unit;
}

static void map_region(const struct region *region, const struct budget *budget) {
  for (unsigned long at = region->start; at < region->end; at += PIECE_BYTES) {
    if (now_ms() > budget->deadline_ms || free_bytes() < budget->least_free_bytes) return;
    unsigned long bytes = region->end - at < PIECE_BYTES ? region->end - at : PIECE_BYTES;
    if (mlock((void *)at, bytes) == 0) munlock((void *)at, bytes);
  }
}

// A region that is mostly unused, as a stack is, is left alone.
static bool is_used_memory(const struct region *region) {
  return region->access[0] == 'r' && 2 * region->anonymous_kb * 1024 >= region->end - region->start;
}

static bool is_code(const struct region *region) { return region->inode != 0 && region->access[2] == 'x'; }

static void map_regions(bool (*is_wanted)(const struct region *), long budget_ms) {
  struct budget budget = {now_ms() + budget_ms, free_bytes() - MOST_ALLOCATED_BYTES};
  FILE *listing = fopen("/proc/self/smaps", "re");
  if (!listing) return;
  struct region region = {0};
  for (char line[LINE_BYTES]; fgets(line, sizeof line, listing);) {
    struct region next = {0};
    if (sscanf(line, "%lx-%lx %4s %*x %*s %lu", &next.start, &next.end, next.access, &next.inode) == 4) region = next;
    else if (sscanf(line, "Anonymous: %lu", &region.anonymous_kb) == 1 && is_wanted(&region))
      map_region(&region, &budget);
  }
  fclose(listing);
}

void fw_map_pages(void) {
  map_regions(is_used_memory, BUDGET_MS / 2);
  map_regions(is_code, BUDGET_MS / 2);
}
