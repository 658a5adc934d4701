#include "client/http/pool.h"

#include <pthread.h>

#include "core/base/lock.h"

enum {
	IDLE_MAX = 32,
	CONNECTIONS_MAX = 8 /* that one handle keeps */
};

static struct {
	pthread_mutex_t mutex;
	/* Those below `inherited` are a parent's. Even closing one would write to its sockets. */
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

static void follow_forks(void) {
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

CURLM *esc_shm_take(void) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, follow_forks);
	CURLM *multi = pop();
	if (!multi && (multi = esc_curl_multi_new()))
		(void)esc_curl.multi_setopt(multi, CURLMOPT_MAXCONNECTS, (long)CONNECTIONS_MAX);
	return multi;
}

void esc_shm_return(CURLM *multi) {
	if (multi && !push(multi))
		esc_curl.multi_cleanup(multi);
}
