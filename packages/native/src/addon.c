// See addon.ts.
#include "addon.h"
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

#define NEW_NAMESPACE (-2)

napi_value argument(napi_env env, napi_callback_info call, size_t index) {
  napi_value values[3];
  size_t count = 3;
  napi_get_cb_info(env, call, &count, values, NULL, NULL);
  return values[index];
}

int integer_argument(napi_env env, napi_callback_info call, size_t index) {
  int32_t value = -1;
  napi_get_value_int32(env, argument(env, call, index), &value);
  return value;
}

// Returns the number, or throws errno if it is negative.
napi_value result(napi_env env, const char *operation, int number) {
  napi_value value = NULL;
  if (number >= 0) {
    napi_create_int32(env, number, &value);
    return value;
  }
  char message[160];
  snprintf(message, sizeof message, "%s: %s", operation, strerror(errno));
  napi_throw_error(env, NULL, message);
  return NULL;
}

static int close_as_failed(int descriptor) {
  int cause = errno;
  close(descriptor);
  errno = cause;
  return -1;
}

// A descriptor to open inside a namespace: a file if there is a path, and else a socket.
struct opening {
  int namespace;
  const char *path;
  int flags;
  int descriptor, cause;
};

static void *open_here(void *data) {
  struct opening *opening = data;
  int entered = opening->namespace == NEW_NAMESPACE ? unshare(CLONE_NEWNET) : setns(opening->namespace, CLONE_NEWNET);
  if (entered < 0) opening->descriptor = -1;
  else if (opening->path) opening->descriptor = open(opening->path, opening->flags | O_CLOEXEC);
  else opening->descriptor = socket(AF_INET, opening->flags | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  opening->cause = errno;
  return NULL;
}

// On a thread that then ends, because without root no thread can return to the host's namespace.
static int open_in(int namespace, const char *path, int flags) {
  struct opening opening = {namespace, path, flags};
  pthread_t thread;
  if ((errno = pthread_create(&thread, NULL, open_here, &opening))) return -1;
  pthread_join(thread, NULL);
  errno = opening.cause;
  return opening.descriptor;
}

static napi_value create_namespace(napi_env env, napi_callback_info call) {
  return result(env, "unshare", open_in(NEW_NAMESPACE, "/proc/thread-self/ns/net", O_RDONLY));
}

static napi_value open_setting(napi_env env, napi_callback_info call) {
  char path[256] = "";
  napi_get_value_string_utf8(env, argument(env, call, 1), path, sizeof path, NULL);
  return result(env, path, open_in(integer_argument(env, call, 0), path, O_WRONLY));
}

static int socket_at(napi_env env, napi_callback_info call, int type, struct sockaddr_in *address) {
  char text[INET_ADDRSTRLEN] = "";
  napi_get_value_string_utf8(env, argument(env, call, 1), text, sizeof text, NULL);
  *address = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(integer_argument(env, call, 2))};
  if (inet_pton(AF_INET, text, &address->sin_addr) != 1) {
    errno = EINVAL;
    return -1;
  }
  return open_in(integer_argument(env, call, 0), NULL, type);
}

static napi_value connect_tcp(napi_env env, napi_callback_info call) {
  struct sockaddr_in address;
  int descriptor = socket_at(env, call, SOCK_STREAM, &address);
  if (descriptor >= 0 && connect(descriptor, (void *)&address, sizeof address) < 0 && errno != EINPROGRESS)
    descriptor = close_as_failed(descriptor);
  return result(env, "connect", descriptor);
}

static int bound_socket(napi_env env, napi_callback_info call, int type) {
  struct sockaddr_in address;
  int descriptor = socket_at(env, call, type, &address);
  if (descriptor < 0) return -1;
  setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
  return bind(descriptor, (void *)&address, sizeof address) < 0 ? close_as_failed(descriptor) : descriptor;
}

static napi_value listen_tcp(napi_env env, napi_callback_info call) {
  int descriptor = bound_socket(env, call, SOCK_STREAM);
  if (descriptor >= 0 && listen(descriptor, SOMAXCONN) < 0) descriptor = close_as_failed(descriptor);
  return result(env, "listen", descriptor);
}

static napi_value bind_udp(napi_env env, napi_callback_info call) {
  return result(env, "bind", bound_socket(env, call, SOCK_DGRAM));
}

static napi_value open_tap(napi_env env, napi_callback_info call) {
  struct ifreq request = {.ifr_flags = IFF_TAP | IFF_NO_PI | IFF_VNET_HDR};
  napi_get_value_string_utf8(env, argument(env, call, 1), request.ifr_name, IFNAMSIZ, NULL);
  int descriptor = open_in(integer_argument(env, call, 0), "/dev/net/tun", O_RDWR);
  if (descriptor >= 0 && ioctl(descriptor, TUNSETIFF, &request) < 0) descriptor = close_as_failed(descriptor);
  return result(env, "/dev/net/tun", descriptor);
}

// Reads both clocks at one instant, keeping the attempt that was least interrupted.
static void read_clocks(double *ticks, double *milliseconds) {
  unsigned long long narrowest = ~0ULL;
  for (int attempt = 0; attempt < 50; attempt++) {
    struct timespec now;
    unsigned long long before = __rdtsc();
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    unsigned long long width = __rdtsc() - before;
    if (width >= narrowest) continue;
    narrowest = width;
    *ticks = before + width / 2;
    *milliseconds = now.tv_sec * 1e3 + now.tv_nsec / 1e6;
  }
}

static napi_value measure_tsc_khz(napi_env env, napi_callback_info call) {
  double first_ticks = 0, first_ms = 0, last_ticks = 0, last_ms = 0;
  read_clocks(&first_ticks, &first_ms);
  usleep(20000);
  read_clocks(&last_ticks, &last_ms);
  return result(env, "rdtsc", (last_ticks - first_ticks) / (last_ms - first_ms) + 0.5);
}

static napi_value deny_huge_pages(napi_env env, napi_callback_info call) {
  int was_denied = prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) > 0;
  prctl(PR_SET_THP_DISABLE, (unsigned long)integer_argument(env, call, 0), 0, 0, 0);
  return result(env, "prctl", was_denied);
}

NAPI_MODULE_INIT() {
  napi_property_descriptor functions[] = {
      {.utf8name = "createNamespace", .method = create_namespace},
      {.utf8name = "openSetting", .method = open_setting},
      {.utf8name = "connectTcp", .method = connect_tcp},
      {.utf8name = "listenTcp", .method = listen_tcp},
      {.utf8name = "bindUdp", .method = bind_udp},
      {.utf8name = "openTap", .method = open_tap},
      {.utf8name = "measureTscKhz", .method = measure_tsc_khz},
      {.utf8name = "denyHugePages", .method = deny_huge_pages},
      {.utf8name = "cachedPages", .method = cached_pages},
      {.utf8name = "dataPages", .method = data_pages},
      {.utf8name = "evict", .method = evict},
      {.utf8name = "readAhead", .method = read_ahead},
  };
  napi_define_properties(env, exports, sizeof functions / sizeof *functions, functions);
  return exports;
}
