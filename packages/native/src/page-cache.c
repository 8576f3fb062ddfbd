// The part of the addon that looks at and steers the page cache. See addon.ts.
#include "addon.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE_BYTES 4096L
// The kernel cuts a longer request down to the device's read-ahead window.
#define REQUEST_PAGES 32

// One byte for each page of the file, all zero.
static napi_value page_flags(napi_env env, off_t bytes, unsigned char **flags) {
  napi_value buffer = NULL;
  size_t pages = (bytes + PAGE_BYTES - 1) / PAGE_BYTES;
  if (napi_create_buffer(env, pages, (void **)flags, &buffer) != napi_ok) return NULL;
  memset(*flags, 0, pages);
  return buffer;
}

napi_value cached_pages(napi_env env, napi_callback_info call) {
  int file = integer_argument(env, call, 0);
  off_t bytes = lseek(file, 0, SEEK_END);
  void *mapping = mmap(NULL, bytes, PROT_NONE, MAP_SHARED, file, 0);
  if (mapping == MAP_FAILED) return result(env, "mmap", -1);
  unsigned char *flags;
  napi_value buffer = page_flags(env, bytes, &flags);
  if (buffer && mincore(mapping, bytes, flags) < 0) buffer = result(env, "mincore", -1);
  munmap(mapping, bytes);
  return buffer;
}

napi_value data_pages(napi_env env, napi_callback_info call) {
  int file = integer_argument(env, call, 0);
  off_t bytes = lseek(file, 0, SEEK_END);
  if (bytes < 0) return result(env, "lseek", -1);
  unsigned char *flags;
  napi_value buffer = page_flags(env, bytes, &flags);
  for (off_t start, end = 0; buffer && (start = lseek(file, end, SEEK_DATA)) >= 0;) {
    end = lseek(file, start, SEEK_HOLE);
    if (end < 0 || end > bytes) return result(env, "lseek", -1);
    memset(flags + start / PAGE_BYTES, 1, (end + PAGE_BYTES - 1) / PAGE_BYTES - start / PAGE_BYTES);
  }
  return buffer;
}

napi_value evict(napi_env env, napi_callback_info call) {
  errno = posix_fadvise(integer_argument(env, call, 0), 0, 0, POSIX_FADV_DONTNEED);
  return result(env, "fadvise", errno ? -1 : 0);
}

struct loading {
  napi_async_work work;
  napi_deferred done;
  int file;
  size_t length;
  uint32_t regions[];
};

static void load_regions(napi_env env, void *data) {
  struct loading *loading = data;
  char byte;
  for (size_t at = 0; at + 1 < loading->length; at += 2) {
    long first = loading->regions[at], end = first + loading->regions[at + 1];
    for (long page = first; page < end; page += REQUEST_PAGES)
      readahead(loading->file, page * PAGE_BYTES, (end - page < REQUEST_PAGES ? end - page : REQUEST_PAGES) * PAGE_BYTES);
    // Waiting for the last page keeps the next group from queueing ahead of the guest's own faults.
    if (at + 2 == loading->length && pread(loading->file, &byte, 1, (end - 1) * PAGE_BYTES) < 0) return;
  }
}

static void finish_loading(napi_env env, napi_status status, void *data) {
  struct loading *loading = data;
  napi_value nothing;
  napi_get_undefined(env, &nothing);
  napi_resolve_deferred(env, loading->done, nothing);
  napi_delete_async_work(env, loading->work);
  free(loading);
}

napi_value read_ahead(napi_env env, napi_callback_info call) {
  size_t length = 0;
  void *regions = NULL;
  napi_get_typedarray_info(env, argument(env, call, 1), NULL, &length, &regions, NULL, NULL);
  struct loading *loading = malloc(sizeof *loading + length * sizeof(uint32_t));
  if (!loading) return result(env, "malloc", -1);
  *loading = (struct loading){.file = integer_argument(env, call, 0), .length = length};
  memcpy(loading->regions, regions, length * sizeof(uint32_t));
  napi_value promise, name;
  napi_create_promise(env, &loading->done, &promise);
  napi_create_string_utf8(env, "readAhead", NAPI_AUTO_LENGTH, &name);
  napi_create_async_work(env, NULL, name, load_regions, finish_loading, loading, &loading->work);
  napi_queue_async_work(env, loading->work);
  return promise;
}
