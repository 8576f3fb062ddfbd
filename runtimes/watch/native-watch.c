// Tells an agent which native libraries draw entropy, or look for a secret, while a function is made into a snapshot.
//
// It is preloaded, so that these stand in for the C library's functions. Each does what the real one does. Between
// `fw_watch_start` and `fw_watch_stop` it also notes the address that called it, which names the library.
//
// A library that makes the system call itself, or takes its entropy from the CPU, is not seen.
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_EVENTS 256
#define MAX_SECRETS 1024
#define REPORT_BYTES (MAX_EVENTS * 512)
// GRND_INSECURE, which older headers lack.
#define NOT_FOR_SECRETS 4
#define AHASH_SEED_BYTES 64
#define CALLER __builtin_return_address(0)

static struct event {
  void *caller;
  // The secret that was looked for. With none, the event is a draw.
  const char *secret;
  bool has_size_of_hash_seed;
} events[MAX_EVENTS];
static int event_count;
static atomic_flag events_lock = ATOMIC_FLAG_INIT;
static atomic_bool is_watching;
static const char *secrets[MAX_SECRETS];
static int secret_count;

static void lock_events(void) {
  while (atomic_flag_test_and_set(&events_lock)) {}
}

static void note(struct event event) {
  lock_events();
  bool is_new = true;
  for (struct event *old = events; old < events + event_count; old++) {
    bool is_same_call = old->caller == event.caller && old->secret == event.secret;
    if (is_same_call && old->has_size_of_hash_seed == event.has_size_of_hash_seed) is_new = false;
  }
  if (is_new && event_count < MAX_EVENTS) events[event_count++] = event;
  atomic_flag_clear(&events_lock);
}

static void note_draw(void *caller, size_t bytes) {
  // A draw of nothing only tests that the call exists.
  if (is_watching && bytes > 0) note((struct event){caller, NULL, bytes == AHASH_SEED_BYTES});
}

static long kernel_call(long number, long first, long second, long third, long fourth, long fifth, long sixth) {
  register long r10 __asm__("r10") = fourth;
  register long r8 __asm__("r8") = fifth;
  register long r9 __asm__("r9") = sixth;
  long result;
  __asm__ volatile("syscall"
                   : "=a"(result)
                   : "a"(number), "D"(first), "S"(second), "d"(third), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  if (result >= 0 || result < -4095) return result;
  errno = -result;
  return -1;
}

// Rust's hash maps ask for their seeds with NOT_FOR_SECRETS, and no answer depends on those being new. gVisor refuses
// that flag, and Rust would then ask again without it, so it is left out here. A guest's generator is always ready.
static long draw(void *caller, void *buffer, size_t bytes, unsigned flags) {
  if (!(flags & NOT_FOR_SECRETS)) note_draw(caller, bytes);
  return kernel_call(SYS_getrandom, (long)buffer, bytes, flags & ~NOT_FOR_SECRETS, 0, 0, 0);
}

ssize_t getrandom(void *buffer, size_t bytes, unsigned flags) { return draw(CALLER, buffer, bytes, flags); }

int getentropy(void *buffer, size_t bytes) { return draw(CALLER, buffer, bytes, 0) == (long)bytes ? 0 : -1; }

long syscall(long number, ...) {
  long words[6];
  va_list given;
  va_start(given, number);
  for (int index = 0; index < 6; index++) words[index] = va_arg(given, long);
  va_end(given);
  if (number == SYS_getrandom) return draw(CALLER, (void *)words[0], words[1], words[2]);
  return kernel_call(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

static void note_if_generator(void *caller, const char *path) {
  if (is_watching && path && (!strcmp(path, "/dev/urandom") || !strcmp(path, "/dev/random"))) note_draw(caller, 1);
}

// The mode is there only when a file may be made. Reading it otherwise gives a value that the kernel ignores.
#define WATCHED_OPEN(name)                                     \
  int name(const char *path, int flags, ...) {                 \
    static int (*real)(const char *, int, ...);                \
    if (!real) real = dlsym(RTLD_NEXT, #name);                 \
    va_list given;                                             \
    va_start(given, flags);                                    \
    int mode = va_arg(given, int);                             \
    va_end(given);                                             \
    note_if_generator(CALLER, path);                           \
    return real(path, flags, mode);                            \
  }
#define WATCHED_FOPEN(name)                                    \
  FILE *name(const char *path, const char *mode) {             \
    static FILE *(*real)(const char *, const char *);          \
    if (!real) real = dlsym(RTLD_NEXT, #name);                 \
    note_if_generator(CALLER, path);                           \
    return real(path, mode);                                   \
  }
WATCHED_OPEN(open)
WATCHED_OPEN(open64)
WATCHED_FOPEN(fopen)
WATCHED_FOPEN(fopen64)

// It searches for itself, since finding the real one may allocate, and allocators read variables as they start.
char *getenv(const char *name) {
  size_t length = strlen(name);
  for (char **entry = environ; entry && *entry; entry++)
    if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=') return *entry + length + 1;
  for (int index = 0; is_watching && index < secret_count; index++)
    if (strcmp(name, secrets[index]) == 0) note((struct event){CALLER, secrets[index], false});
  return NULL;
}

// `names` are those of the withheld secrets, with spaces between.
void fw_watch_start(const char *names) {
  secret_count = 0;
  char *rest = strdup(names);
  for (char *name; secret_count < MAX_SECRETS && (name = strsep(&rest, " "));)
    if (*name) secrets[secret_count++] = name;
  event_count = 0;
  is_watching = true;
}

void fw_watch_stop(void) { is_watching = false; }

// ahash, which many Rust libraries use for their hash maps, draws its seeds without saying what they are for.
static bool uses_ahash(const char *library) {
  int file = openat(AT_FDCWD, library, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  off_t size = lseek(file, 0, SEEK_END);
  char *content = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (content == MAP_FAILED) return false;
  bool is_named = memmem(content, size, "ahash", strlen("ahash")) != NULL;
  munmap(content, size);
  return is_named;
}

// Returns a line for each event since the last call: the secret's name, or nothing for a draw; a tab; the library.
const char *fw_watch_take(void) {
  static char report[REPORT_BYTES];
  struct event taken[MAX_EVENTS];
  lock_events();
  int count = event_count;
  memcpy(taken, events, count * sizeof *events);
  event_count = 0;
  atomic_flag_clear(&events_lock);

  size_t length = 0;
  report[0] = '\0';
  for (struct event *event = taken; event < taken + count && length < sizeof report; event++) {
    Dl_info library;
    if (!dladdr(event->caller, &library) || !library.dli_fname) continue;
    if (event->has_size_of_hash_seed && uses_ahash(library.dli_fname)) continue;
    const char *secret = event->secret ? event->secret : "";
    length += snprintf(report + length, sizeof report - length, "%s\t%s\n", secret, library.dli_fname);
  }
  return report;
}
