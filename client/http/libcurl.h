/* libcurl, loaded on first use, and a pool of its multi handles, which keep connections open.
 * Any thread may call. A handle has one user at a time, and a child process never touches those
 * of its parent. */
#pragma once

#include <curl/curl.h>

#include "core/base/dynlib.h"

/* clang-format off */
#define ESC_CURL_FUNCTIONS(X) \
	X(easy_cleanup) X(easy_getinfo) X(easy_header) X(easy_init) X(easy_setopt) \
	X(easy_strerror) X(free) X(global_init_mem) X(multi_add_handle) X(multi_cleanup) \
	X(multi_info_read) X(multi_init) X(multi_perform) X(multi_poll) X(multi_remove_handle) \
	X(multi_setopt) X(slist_append) X(slist_free_all) X(url) X(url_cleanup) X(url_get) \
	X(url_set) X(url_strerror)
/* clang-format on */
#define ESC_CURL_FIELD(name) ESC_DYNLIB_FIELD(curl_, name)

extern struct esc_curl { ESC_CURL_FUNCTIONS(ESC_CURL_FIELD) } esc_curl;

/* Call before any other use of libcurl. The first call loads it, and has it wipe all that it
 * frees. */
int esc_curl_start(struct esc_err *err);
/* As curl_multi_init(), but a command that escfs runs inherits nothing of it. */
CURLM *esc_curl_multi_new(void);

/* A handle from the pool, or a new one. NULL if out of memory. */
CURLM *esc_curl_multi_acquire(void);
void esc_curl_multi_release(CURLM *multi);
