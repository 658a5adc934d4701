#include "client/http/libcurl.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>

#include "core/base/secure.h"
#include "core/base/thread.h"

#define SYMBOL(name) ESC_DYNLIB_SYMBOL(esc_curl, curl_, name)

enum {
	LOW_DESCRIPTORS = 64,
	IDLE_MAX = 32,       /* handles in the pool */
	CONNECTIONS_MAX = 8, /* that one handle keeps open */
};

struct esc_curl esc_curl;
static struct esc_err failure;

static void start(void) {
	static const struct esc_symbol symbols[] = { ESC_CURL_FUNCTIONS(SYMBOL) };
	if (esc_dynlib_load("libcurl.so.4", symbols, ESC_COUNT(symbols), &failure) < 0)
		return;
	CURLcode code = esc_curl.global_init_mem(CURL_GLOBAL_DEFAULT, malloc, esc_wiping_free,
						 esc_wiping_realloc, strdup, calloc);
	if (code != CURLE_OK)
		esc_err_prefix(&failure, "cannot start libcurl: %s", esc_curl.easy_strerror(code));
}

int esc_curl_start(struct esc_err *err) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, start);
	return failure.msg[0] ? esc_fail(err, -EIO, "%s", failure.msg) : 0;
}

static bool poll_low_fds(struct pollfd *fds) {
	for (int fd = 0; fd < LOW_DESCRIPTORS; fd++)
		fds[fd] = (struct pollfd){ .fd = fd };
	return poll(fds, LOW_DESCRIPTORS, 0) >= 0;
}

/* libcurl 7 does not set close-on-exec on a handle's wake-up sockets, so find them and set it. */
CURLM *esc_curl_multi_new(void) {
	struct pollfd before[LOW_DESCRIPTORS], after[LOW_DESCRIPTORS];
	bool is_known = poll_low_fds(before);
	CURLM *multi = esc_curl.multi_init();
	is_known = is_known && poll_low_fds(after);
	for (int fd = 0; is_known && fd < LOW_DESCRIPTORS; fd++)
		if (before[fd].revents & ~after[fd].revents & POLLNVAL)
			(void)fcntl(fd, F_SETFD, FD_CLOEXEC);
	return multi;
}

static struct {
	pthread_mutex_t mutex;
	/* Handles below `inherited` are the parent process's. Even closing one would write to
	 * its sockets. */
	CURLM *idle[IDLE_MAX];
	size_t inherited, count;
} pool = { .mutex = PTHREAD_MUTEX_INITIALIZER };

static void before_fork(void) {
	pthread_mutex_lock(&pool.mutex);
}

static void in_parent(void) {
	pthread_mutex_unlock(&pool.mutex);
}

static void in_child(void) {
	pool.inherited = pool.count;
	pthread_mutex_unlock(&pool.mutex);
}

static void register_fork_handlers(void) {
	pthread_atfork(before_fork, in_parent, in_child);
}

static CURLM *pop(void) {
	ESC_LOCKED(&pool.mutex);
	return pool.count > pool.inherited ? pool.idle[--pool.count] : NULL;
}

static bool push(CURLM *multi) {
	ESC_LOCKED(&pool.mutex);
	if (pool.count == IDLE_MAX)
		return false;
	pool.idle[pool.count++] = multi;
	return true;
}

CURLM *esc_curl_multi_acquire(void) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, register_fork_handlers);
	CURLM *multi = pop();
	if (!multi && (multi = esc_curl_multi_new()))
		(void)esc_curl.multi_setopt(multi, CURLMOPT_MAXCONNECTS, (long)CONNECTIONS_MAX);
	return multi;
}

void esc_curl_multi_release(CURLM *multi) {
	if (multi && !push(multi))
		esc_curl.multi_cleanup(multi);
}
