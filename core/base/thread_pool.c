#include "core/base/thread_pool.h"

#include <sys/eventfd.h>

#include "core/base/file.h"
#include "core/base/thread.h"

static size_t count_in(const struct esc_tasks *tasks, uint64_t key) {
	size_t count = 0;
	const struct esc_task *task;
	TAILQ_FOREACH (task, tasks, link)
		count += task->key == key;
	return count;
}

static bool has_room(const struct esc_thread_pool *pool, uint64_t key) {
	size_t count = count_in(&pool->running, key);
	const struct esc_reservation *reservation;
	TAILQ_FOREACH (reservation, &pool->reservations, link)
		count += reservation->key == key && !pool->ignores_reservations;
	return count < pool->key_threads_max;
}

/* A task that has been told to queue again may not have returned yet. */
static size_t queue_length(const struct esc_thread_pool *pool, uint64_t key) {
	size_t count = count_in(&pool->waiting, key);
	const struct esc_task *task;
	TAILQ_FOREACH (task, &pool->running, link)
		count += task->key == key && task->must_requeue;
	return count;
}

static struct esc_task *next_task(const struct esc_thread_pool *pool) {
	struct esc_task *task, *blocked = NULL;
	TAILQ_FOREACH (task, &pool->waiting, link) {
		if ((!blocked || task->key != blocked->key) && has_room(pool, task->key))
			break;
		blocked = task;
	}
	return task;
}

static void *work(void *context);

static int add_thread(struct esc_thread_pool *pool) {
	int error = pthread_create(&(pthread_t){ 0 }, NULL, work, pool);
	if (error)
		return -error;
	pool->count++;
	pool->idle++;
	pool->waking++;
	return 0;
}

/* If no thread can be woken or started, the next task waits for one that is busy. */
static int wake_thread(struct esc_thread_pool *pool) {
	if (!next_task(pool))
		return 0;
	if (pool->waking == pool->idle)
		return pool->count < pool->threads_max && !pool->is_stopping ? add_thread(pool) : 0;
	pool->waking++;
	pthread_cond_signal(&pool->wanted);
	return 0;
}

static void run(struct esc_thread_pool *pool, struct esc_task *task) {
	TAILQ_REMOVE(&pool->waiting, task, link);
	TAILQ_INSERT_TAIL(&pool->running, task, link);
	task->must_requeue = false;
	if (!pool->waking)
		(void)wake_thread(pool);
	pthread_mutex_unlock(&pool->mutex);
	task->run(task);
	pthread_mutex_lock(&pool->mutex);
	TAILQ_REMOVE(&pool->running, task, link);
	if (task->must_requeue) {
		TAILQ_INSERT_TAIL(&pool->waiting, task, link);
		return;
	}
	if (task->reservation) {
		*task->reservation = (struct esc_reservation){ .key = task->key, .is_held = true };
		TAILQ_INSERT_TAIL(&pool->reservations, task->reservation, link);
	}
	if (pool->fd >= 0)
		TAILQ_INSERT_TAIL(&pool->done, task, link);
	/* Unlocked, or the event loop would wake only to wait for the mutex. */
	pthread_mutex_unlock(&pool->mutex);
	if (pool->fd >= 0)
		(void)eventfd_write(pool->fd, 1);
	else
		task->finish(task);
	pthread_mutex_lock(&pool->mutex);
}

static void join_ended_thread(struct esc_thread_pool *pool) {
	if (pool->has_ended_thread)
		pthread_join(pool->ended_thread, NULL);
	pool->has_ended_thread = false;
}

static void *work(void *context) {
	struct esc_thread_pool *pool = context;
	ESC_LOCKED(&pool->mutex);
	for (;;) {
		pool->idle--;
		pool->waking -= pool->waking > 0;
		for (struct esc_task *task; (task = next_task(pool));)
			run(pool, task);
		if (pool->fd < 0 || pool->is_stopping)
			break;
		pool->idle++;
		pthread_cond_wait(&pool->wanted, &pool->mutex);
	}
	/* Each thread joins the one that ended before it, so the pool needs no list of them. */
	join_ended_thread(pool);
	pool->ended_thread = pthread_self();
	pool->has_ended_thread = true;
	pool->count--;
	pthread_cond_broadcast(&pool->thread_ended);
	return NULL;
}

void esc_thread_pool_init(struct esc_thread_pool *pool, size_t threads_max,
			  size_t key_threads_max) {
	*pool = (struct esc_thread_pool){ .threads_max = threads_max,
					  .key_threads_max = key_threads_max,
					  .fd = -1,
					  .mutex = PTHREAD_MUTEX_INITIALIZER,
					  .wanted = PTHREAD_COND_INITIALIZER,
					  .thread_ended = PTHREAD_COND_INITIALIZER };
	TAILQ_INIT(&pool->waiting);
	TAILQ_INIT(&pool->running);
	TAILQ_INIT(&pool->done);
	TAILQ_INIT(&pool->reservations);
}

int esc_thread_pool_attach(struct esc_thread_pool *pool, struct esc_err *err) {
	ESC_LOCKED(&pool->mutex);
	pool->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (pool->fd < 0)
		return esc_fail_errno(err, "cannot make an event descriptor");
	int rc = add_thread(pool);
	return rc < 0 ? esc_fail(err, rc, "cannot start a thread: %s", strerror(-rc)) : 0;
}

void esc_thread_pool_stop(struct esc_thread_pool *pool) {
	{
		ESC_LOCKED(&pool->mutex);
		pool->is_stopping = true;
		pthread_cond_broadcast(&pool->wanted);
		while (pool->count)
			pthread_cond_wait(&pool->thread_ended, &pool->mutex);
		join_ended_thread(pool);
	}
	if (pool->fd >= 0) {
		esc_thread_pool_collect(pool);
		esc_fd_close(&pool->fd);
	}
}

int esc_thread_pool_add(struct esc_thread_pool *pool, struct esc_task *task) {
	ESC_LOCKED(&pool->mutex);
	TAILQ_INSERT_TAIL(&pool->waiting, task, link);
	int rc = wake_thread(pool);
	if (rc == 0 || pool->count)
		return 0;
	TAILQ_REMOVE(&pool->waiting, task, link);
	return rc;
}

int esc_thread_pool_rekey(struct esc_thread_pool *pool, struct esc_task *task, uint64_t key,
			  size_t queue_max) {
	if (task->key == key)
		return 0;
	ESC_LOCKED(&pool->mutex);
	bool is_full = !has_room(pool, key);
	if (is_full && queue_length(pool, key) >= queue_max)
		return ESC_OVERLOADED;
	task->must_requeue = is_full;
	task->key = key;
	(void)wake_thread(pool);
	return is_full ? ESC_PENDING : 0;
}

void esc_thread_pool_release(struct esc_thread_pool *pool, struct esc_reservation *reservation) {
	if (!reservation->is_held)
		return;
	ESC_LOCKED(&pool->mutex);
	reservation->is_held = false;
	TAILQ_REMOVE(&pool->reservations, reservation, link);
	(void)wake_thread(pool);
}

void esc_thread_pool_ignore_reservations(struct esc_thread_pool *pool) {
	ESC_LOCKED(&pool->mutex);
	pool->ignores_reservations = true;
	(void)wake_thread(pool);
}

static struct esc_task *take_done(struct esc_thread_pool *pool) {
	ESC_LOCKED(&pool->mutex);
	struct esc_task *task = TAILQ_FIRST(&pool->done);
	if (task)
		TAILQ_REMOVE(&pool->done, task, link);
	return task;
}

void esc_thread_pool_collect(struct esc_thread_pool *pool) {
	(void)eventfd_read(pool->fd, &(eventfd_t){ 0 });
	for (struct esc_task *task; (task = take_done(pool));)
		task->finish(task);
}
