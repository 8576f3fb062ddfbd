/*
 * What the Node agent needs and JavaScript cannot do: reseed OpenSSL, ask libuv whether any work is left, read a
 * descriptor's position, give free memory back, and reach runtimes/watch and runtimes/pages.
 * Every symbol comes from the node process, so this builds with no headers and no libraries:
 *
 *   gcc -shared -fPIC -nostdlib -o addon.node addon.c
 */
typedef void *napi_env, *napi_value, *napi_callback_info;
typedef napi_value (*napi_callback)(napi_env, napi_callback_info);
typedef __SIZE_TYPE__ size_t;

int napi_create_function(napi_env, const char *name, size_t length, napi_callback, void *data, napi_value *result);
int napi_set_named_property(napi_env, napi_value object, const char *name, napi_value value);
int napi_get_cb_info(napi_env, napi_callback_info, size_t *argc, napi_value *argv, napi_value *self, void **data);
int napi_get_buffer_info(napi_env, napi_value buffer, void **data, size_t *length);
int napi_get_boolean(napi_env, _Bool value, napi_value *result);
int napi_get_uv_event_loop(napi_env, void **loop);
int uv_loop_alive(const void *loop);
void RAND_seed(const void *seed, int length);
int RAND_status(void);
int napi_get_value_int32(napi_env, napi_value, int *result);
int napi_create_int64(napi_env, long value, napi_value *result);
int napi_get_value_string_utf8(napi_env, napi_value, char *text, size_t capacity, size_t *length);
int napi_create_string_utf8(napi_env, const char *text, size_t length, napi_value *result);
long lseek(int descriptor, long offset, int from);
int malloc_trim(size_t kept_bytes);

/* These are null where their libraries are not preloaded, as in a plain process. */
__attribute__((weak)) void fw_watch_start(const char *secrets);
__attribute__((weak)) void fw_watch_stop(void);
__attribute__((weak)) const char *fw_watch_take(void);
__attribute__((weak)) void fw_map_pages(void);

#define NAPI_OK 0
#define SEEK_CUR 1
#define SECRET_NAMES_BYTES 262144
#define NAPI_AUTO_LENGTH ((size_t)-1)

static napi_value boolean(napi_env env, int value) {
  napi_value result = 0;
  napi_get_boolean(env, value != 0, &result);
  return result;
}

/* Reseeds the primary generator from the kernel and the argument. Every thread's generators follow at their next draw. */
static napi_value reseed(napi_env env, napi_callback_info info) {
  size_t count = 1, length;
  napi_value buffer;
  void *seed;
  if (napi_get_cb_info(env, info, &count, &buffer, 0, 0) != NAPI_OK) return boolean(env, 0);
  if (napi_get_buffer_info(env, buffer, &seed, &length) != NAPI_OK) return boolean(env, 0);
  RAND_seed(seed, (int)length);
  return boolean(env, RAND_status());
}

static napi_value is_loop_alive(napi_env env, napi_callback_info info) {
  void *loop;
  (void)info;
  return boolean(env, napi_get_uv_event_loop(env, &loop) != NAPI_OK || uv_loop_alive(loop));
}

static napi_value first_argument(napi_env env, napi_callback_info info) {
  size_t count = 1;
  napi_value argument = 0;
  napi_get_cb_info(env, info, &count, &argument, 0, 0);
  return argument;
}

static napi_value position_of(napi_env env, napi_callback_info info) {
  int descriptor = -1;
  napi_value result = 0;
  napi_get_value_int32(env, first_argument(env, info), &descriptor);
  napi_create_int64(env, lseek(descriptor, 0, SEEK_CUR), &result);
  return result;
}

static napi_value return_free_memory(napi_env env, napi_callback_info info) { return boolean(env, malloc_trim(0)); }

static napi_value map_pages(napi_env env, napi_callback_info info) {
  if (fw_map_pages) fw_map_pages();
  return 0;
}

static napi_value start_watch(napi_env env, napi_callback_info info) {
  static char names[SECRET_NAMES_BYTES];
  napi_get_value_string_utf8(env, first_argument(env, info), names, sizeof names, 0);
  if (fw_watch_start) fw_watch_start(names);
  return 0;
}

static napi_value stop_watch(napi_env env, napi_callback_info info) {
  if (fw_watch_stop) fw_watch_stop();
  return 0;
}

static napi_value take_watched(napi_env env, napi_callback_info info) {
  napi_value result = 0;
  napi_create_string_utf8(env, fw_watch_take ? fw_watch_take() : "", NAPI_AUTO_LENGTH, &result);
  return result;
}

static void export_function(napi_env env, napi_value exports, const char *name, napi_callback callback) {
  napi_value function;
  if (napi_create_function(env, name, NAPI_AUTO_LENGTH, callback, 0, &function) == NAPI_OK) {
    napi_set_named_property(env, exports, name, function);
  }
}

napi_value napi_register_module_v1(napi_env env, napi_value exports) {
  export_function(env, exports, "reseed", reseed);
  export_function(env, exports, "isLoopAlive", is_loop_alive);
  export_function(env, exports, "positionOf", position_of);
  export_function(env, exports, "returnFreeMemory", return_free_memory);
  export_function(env, exports, "mapPages", map_pages);
  export_function(env, exports, "startWatch", start_watch);
  export_function(env, exports, "stopWatch", stop_watch);
  export_function(env, exports, "takeWatched", take_watched);
  return exports;
}
