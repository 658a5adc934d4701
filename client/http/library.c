#include "client/http/library.h"

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>

#include "core/base/secure.h"

#define SYMBOL(name) ESC_LIBRARY_SYMBOL(esc_curl, curl_, name)

struct esc_curl esc_curl;
static struct esc_err failure;

static void wiping_free(void *memory) {
	esc_secure_free(memory, malloc_usable_size(memory));
}

static void *wiping_realloc(void *memory, size_t size) {
	size_t room = malloc_usable_size(memory);
	if (memory && size <= room)
		return memory;
	void *moved = malloc(size);
	if (moved && memory) {
		memcpy(moved, memory, room);
		wiping_free(memory);
	}
	return moved;
}

static void start(void) {
	static const struct esc_symbol symbols[] = { ESC_CURL_FUNCTIONS(SYMBOL) };
	if (esc_library_load("libcurl.so.4", symbols, ESC_COUNT(symbols), &failure) < 0)
		return;
	CURLcode code = esc_curl.global_init_mem(CURL_GLOBAL_DEFAULT, malloc, wiping_free,
						 wiping_realloc, strdup, calloc);
	if (code != CURLE_OK)
		esc_err_prefix(&failure, "cannot start libcurl: %s", esc_curl.easy_strerror(code));
}

int esc_curl_start(struct esc_err *err) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, start);
	return failure.msg[0] ? esc_fail(err, -EIO, "%s", failure.msg) : 0;
}
