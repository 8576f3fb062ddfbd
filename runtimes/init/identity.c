// Asks MMDS (version 2) who this VM is, and renews the kernel's clock and generator from the answer.
#include "init.h"
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/random.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define KERNEL_ENTROPY_BYTES 32
#define REPLY_BYTES 2048
#define BILLION 1000000000LL

static char *ask(int mmds, const char *request, char *reply) {
  if (!write_all(mmds, request, strlen(request))) die("write to MMDS");
  for (size_t length = 0;;) {
    ssize_t count = read(mmds, reply + length, REPLY_BYTES - 1 - length);
    if (count <= 0) die("read from MMDS");
    reply[length += count] = '\0';
    char *end_of_headers = strstr(reply, "\r\n\r\n");
    if (!end_of_headers) continue;
    char *size = strstr(reply, "Content-Length:");
    if (!size || strncmp(reply + strlen("HTTP/1.1 "), "200", 3) != 0) die(reply);
    char *body = end_of_headers + 4;
    if (reply + length - body >= atol(size + strlen("Content-Length:"))) return body;
  }
}

// The document is a flat object of strings that need no escapes.
static const char *field(const char *document, const char *quoted_name) {
  const char *name = strstr(document, quoted_name);
  const char *quote = name ? strchr(name + strlen(quoted_name), '"') : NULL;
  if (!quote) die(quoted_name);
  return quote + 1;
}

static const char *read_hex(const char *text, unsigned char *bytes, size_t count) {
  for (size_t digit = 0; digit < 2 * count; digit++, text++) {
    if (*text == '"') die("too little entropy");
    bytes[digit / 2] = bytes[digit / 2] << 4 | (*text <= '9' ? *text - '0' : *text - 'a' + 10);
  }
  return text;
}

static long long monotonic_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * BILLION + now.tv_nsec;
}

// A write to /dev/urandom would not reseed the generator. These two calls do.
static void reseed_kernel(const unsigned char *bytes) {
  static int device = -1;
  if (device < 0) device = open("/dev/urandom", O_RDWR | O_CLOEXEC);
  struct {
    int bits, length;
    unsigned char bytes[KERNEL_ENTROPY_BYTES];
  } entropy = {.bits = 8 * KERNEL_ENTROPY_BYTES, .length = KERNEL_ENTROPY_BYTES};
  memcpy(entropy.bytes, bytes, KERNEL_ENTROPY_BYTES);
  if (ioctl(device, RNDADDENTROPY, &entropy) < 0 || ioctl(device, RNDRESEEDCRNG) < 0) die("reseed");
}

static void set_clock(long long now_ns) {
  if (clock_settime(CLOCK_REALTIME, &(struct timespec){now_ns / BILLION, now_ns % BILLION}) < 0) die("set the clock");
}

// On KVM a CPU's timer interrupt is set by the time-stamp counter, which has not leapt ahead with the clock. It would
// come only after the wait that was left at the snapshot, and until then the kernel would run no timer on that CPU, not
// even a new one: it sets the interrupt again only for a deadline earlier than all that it has. So this gives it one.
static void run_overdue_timers(void) {
  cpu_set_t all;
  if (sched_getaffinity(0, sizeof all, &all) < 0) die("list the CPUs");
  for (int cpu = 0, left = CPU_COUNT(&all); left > 0; cpu++) {
    if (!CPU_ISSET(cpu, &all)) continue;
    left--;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    if (sched_setaffinity(0, sizeof one, &one) < 0) die("move to a CPU");
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec){.tv_nsec = 1}, NULL);
  }
  if (sched_setaffinity(0, sizeof all, &all) < 0) die("move back to all CPUs");
}

// The document is valid until the next call.
static const char *fetch_document(void) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(80), .sin_addr = {inet_addr(getenv("fw_mmds"))}};
  int mmds = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connect(mmds, (void *)&address, sizeof address) < 0) die("connect to MMDS");

  static char reply[REPLY_BYTES], request[2 * REPLY_BYTES];
  const char *session = ask(mmds, "PUT /latest/api/token HTTP/1.1\r\nX-metadata-token-ttl-seconds: 60\r\n\r\n", reply);
  char *end = stpcpy(request, "GET /fireworks HTTP/1.1\r\nAccept: application/json\r\nX-metadata-token: ");
  stpcpy(stpcpy(end, session), "\r\n\r\n");
  const char *document = ask(mmds, request, reply);
  close_with_reset(mmds);
  return document;
}

void renew_identity(struct identity *identity) {
  long long woken_ns = monotonic_ns();
  if (!is_gvisor()) run_overdue_timers();
  const char *document = fetch_document();

  unsigned char kernel_entropy[KERNEL_ENTROPY_BYTES] = {0};
  const char *rest = read_hex(field(document, "\"entropy\""), kernel_entropy, KERNEL_ENTROPY_BYTES);
  read_hex(rest, identity->agent_entropy, WAKE_BYTES);
  // gVisor has no clock or generator of its own to renew: it reads the host's.
  if (!is_gvisor()) {
    set_clock(atoll(field(document, "\"timeMs\"")) * (BILLION / 1000) + monotonic_ns() - woken_ns);
    reseed_kernel(kernel_entropy);
  }

  const char *token = field(document, "\"token\"");
  size_t length = strcspn(token, "\"");
  if (length >= TOKEN_BYTES) die("token too long");
  *(char *)mempcpy(identity->token, token, length) = '\0';
}
