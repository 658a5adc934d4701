#include "client/http/library.h"

#include <curl/curl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>

#include "core/base/secure.h"

static CURLcode outcome;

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
	outcome = curl_global_init_mem(CURL_GLOBAL_DEFAULT, malloc, wiping_free, wiping_realloc,
				       strdup, calloc);
}

int esc_curl_start(struct esc_err *err) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, start);
	if (outcome != CURLE_OK)
		return esc_fail(err, -EIO, "cannot start libcurl: %s", curl_easy_strerror(outcome));
	return 0;
}
