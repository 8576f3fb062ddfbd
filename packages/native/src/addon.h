#pragma once
#define _GNU_SOURCE
#include <node_api.h>

// addon.c
napi_value argument(napi_env env, napi_callback_info call, size_t index);
int integer_argument(napi_env env, napi_callback_info call, size_t index);
napi_value result(napi_env env, const char *operation, int number);

// page-cache.c
napi_value cached_pages(napi_env env, napi_callback_info call);
napi_value data_pages(napi_env env, napi_callback_info call);
napi_value evict(napi_env env, napi_callback_info call);
napi_value read_ahead(napi_env env, napi_callback_info call);
