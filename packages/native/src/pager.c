// pager SOCKET: serves one Firecracker's page faults, as its userfaultfd backend asks.
// Descriptor 3 is the memory file. Descriptor 4, if open, is a pages file (snapshotter/src/paging/pages-file.ts), all
// of which is installed first. Without one, the number of each page that faults is written to stdout, as a u32.
#define _GNU_SOURCE
#include <errno.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define PAGE_BYTES 4096UL
#define MEMORY_FILE 3
#define PAGES_FILE 4
#define MAX_REGIONS 8

static struct region {
  uint64_t address, size, offset;
} regions[MAX_REGIONS];
static int region_count, faults;

static _Noreturn void die(const char *what) {
  dprintf(STDERR_FILENO, "pager: %s: %s\n", what, strerror(errno));
  exit(1);
}

static uint64_t field(const char *object, const char *quoted_name) {
  const char *name = strstr(object, quoted_name);
  if (!name) die(quoted_name);
  return strtoull(name + strlen(quoted_name) + strspn(name + strlen(quoted_name), ": "), NULL, 10);
}

// Firecracker's one message is a JSON array of flat objects, and carries the descriptor.
static void receive_regions(int connection) {
  static char text[8192];
  union {
    struct cmsghdr header;
    char room[CMSG_SPACE(sizeof(int))];
  } control = {0};
  struct iovec part = {text, sizeof text - 1};
  struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
  if (recvmsg(connection, &message, 0) <= 0 || control.header.cmsg_type != SCM_RIGHTS) die("receive the userfaultfd");
  memcpy(&faults, CMSG_DATA(&control.header), sizeof faults);
  for (char *object = text; region_count < MAX_REGIONS && (object = strchr(object, '{')); object++)
    regions[region_count++] =
        (struct region){field(object, "\"base_host_virt_addr\""), field(object, "\"size\""), field(object, "\"offset\"")};
}

static const char *map_file(int file, int flags, uint64_t *bytes) {
  off_t end = lseek(file, 0, SEEK_END);
  if (end < 0) return NULL;
  const char *mapping = mmap(NULL, *bytes = end, PROT_READ, MAP_PRIVATE | flags, file, 0);
  if (mapping == MAP_FAILED) die("mmap");
  return mapping;
}

// Pages that are already there are passed over. No guest has a balloon, so no range is ever removed.
static void install(uint64_t address, const char *source, uint64_t bytes) {
  for (uint64_t done = 0; done < bytes;) {
    struct uffdio_copy copy = {.dst = address + done, .src = (uintptr_t)source + done, .len = bytes - done};
    if (ioctl(faults, UFFDIO_COPY, &copy) == 0) return;
    if (copy.copy > 0) done += copy.copy;
    else if (errno == EEXIST) done += PAGE_BYTES;
    else if (errno != EAGAIN) die("UFFDIO_COPY");
  }
}

static void install_at_offset(uint64_t offset, const char *source, uint64_t bytes) {
  for (struct region *region = regions; region < regions + region_count; region++) {
    uint64_t start = offset > region->offset ? offset : region->offset;
    uint64_t end = offset + bytes < region->offset + region->size ? offset + bytes : region->offset + region->size;
    if (start < end) install(region->address + start - region->offset, source + start - offset, end - start);
  }
}

static void install_working_set(const char *file, uint64_t bytes) {
  const uint32_t *numbers = (const uint32_t *)file + 1;
  uint64_t count = numbers[-1], index_bytes = (4 * (count + 1) + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
  if (index_bytes + count * PAGE_BYTES != bytes) die("the pages file is damaged");
  for (uint64_t first = 0, run; first < count; first += run) {
    for (run = 1; first + run < count && numbers[first + run] == numbers[first] + run;) run++;
    install_at_offset(numbers[first] * PAGE_BYTES, file + index_bytes + first * PAGE_BYTES, run * PAGE_BYTES);
  }
}

static uint64_t offset_of(uint64_t address) {
  for (struct region *region = regions; region < regions + region_count; region++)
    if (address - region->address < region->size) return region->offset + address - region->address;
  die("a fault outside the guest's memory");
}

int main(int count, char **arguments) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  if (count != 2 || strlen(arguments[1]) >= sizeof address.sun_path) die("usage");
  strcpy(address.sun_path, arguments[1]);
  uint64_t memory_bytes = 0, pages_bytes = 0;
  // Before any other descriptor is opened, which could take the number of an absent pages file.
  int has_pages = lseek(PAGES_FILE, 0, SEEK_END) >= 0;
  int listener = socket(AF_UNIX, SOCK_STREAM, 0);
  if (bind(listener, (void *)&address, sizeof address) < 0 || listen(listener, 1) < 0) die("listen");
  dprintf(STDERR_FILENO, "pager: listening\n");
  const char *memory = map_file(MEMORY_FILE, 0, &memory_bytes);
  // One sequential read, while Firecracker starts.
  const char *pages = has_pages ? map_file(PAGES_FILE, MAP_POPULATE, &pages_bytes) : NULL;

  receive_regions(accept(listener, NULL, NULL));
  if (pages) install_working_set(pages, pages_bytes);
  for (struct uffd_msg event;;) {
    if (poll(&(struct pollfd){faults, POLLIN}, 1, -1) < 0 && errno != EINTR) die("poll");
    if (read(faults, &event, sizeof event) < 0) {
      if (errno == EAGAIN || errno == EINTR) continue;
      die("read a fault");
    }
    if (event.event != UFFD_EVENT_PAGEFAULT) die("an event that is not a fault");
    uint64_t page = event.arg.pagefault.address & ~(PAGE_BYTES - 1), offset = offset_of(page);
    if (offset >= memory_bytes) die("a fault past the memory file");
    if (!pages && write(STDOUT_FILENO, &(uint32_t){offset / PAGE_BYTES}, sizeof(uint32_t)) < 0) die("record");
    install(page, memory + offset, PAGE_BYTES);
  }
}
