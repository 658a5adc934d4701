#include "core/api/http/workers.h"

#include <sys/eventfd.h>

#include "core/base/file.h"
#include "core/base/lock.h"

static size_t count_in(const struct esc_tasks *tasks, esc_lane lane) {
	size_t count = 0;
	const struct esc_task *task;
	TAILQ_FOREACH (task, tasks, link)
		count += task->lane == lane;
	return count;
}

static bool has_room(const struct esc_workers *workers, esc_lane lane) {
	size_t count = count_in(&workers->running, lane);
	const struct esc_seat *seat;
	TAILQ_FOREACH (seat, &workers->seats, link)
		count += seat->lane == lane && !workers->ignores_seats;
	return count < ESC_USER_THREADS_MAX;
}

/* One that has been told to queue may still be on its way there. */
static size_t queue_length(const struct esc_workers *workers, esc_lane lane) {
	size_t count = count_in(&workers->waiting, lane);
	const struct esc_task *task;
	TAILQ_FOREACH (task, &workers->running, link)
		count += task->lane == lane && task->must_queue;
	return count;
}

static struct esc_task *next_task(const struct esc_workers *workers) {
	struct esc_task *task, *held_up = NULL;
	TAILQ_FOREACH (task, &workers->waiting, link) {
		if ((!held_up || task->lane != held_up->lane) && has_room(workers, task->lane))
			break;
		held_up = task;
	}
	return task;
}

static void *work(void *context);

static int add_thread(struct esc_workers *workers) {
	int error = pthread_create(&workers->threads[workers->count], NULL, work, workers);
	workers->count += !error;
	return -error;
}

/* If no thread can be had, the task waits for one that is busy. */
static void call_for_help(struct esc_workers *workers) {
	if (!next_task(workers))
		return;
	if (workers->called < workers->idle) {
		workers->called++;
		pthread_cond_signal(&workers->wanted);
	} else if (workers->count < ESC_THREADS_MAX && !workers->is_stopping) {
		(void)add_thread(workers);
	}
}

static void run(struct esc_workers *workers, struct esc_task *task) {
	TAILQ_REMOVE(&workers->waiting, task, link);
	TAILQ_INSERT_TAIL(&workers->running, task, link);
	task->must_queue = false;
	if (!workers->called)
		call_for_help(workers);
	pthread_mutex_unlock(&workers->mutex);
	task->run(task);
	pthread_mutex_lock(&workers->mutex);
	TAILQ_REMOVE(&workers->running, task, link);
	if (task->must_queue) {
		TAILQ_INSERT_TAIL(&workers->waiting, task, link);
		return;
	}
	if (task->seat) {
		*task->seat = (struct esc_seat){ .lane = task->lane, .is_taken = true };
		TAILQ_INSERT_TAIL(&workers->seats, task->seat, link);
	}
	TAILQ_INSERT_TAIL(&workers->done, task, link);
	/* Unlocked, or the collector would wake only to wait. */
	pthread_mutex_unlock(&workers->mutex);
	(void)eventfd_write(workers->fd, 1);
	pthread_mutex_lock(&workers->mutex);
}

static void *work(void *context) {
	struct esc_workers *workers = context;
	ESC_LOCKED(&workers->mutex);
	for (struct esc_task *task; (task = next_task(workers)) || !workers->is_stopping;) {
		if (task) {
			run(workers, task);
			continue;
		}
		workers->idle++;
		pthread_cond_wait(&workers->wanted, &workers->mutex);
		workers->idle--;
		workers->called -= workers->called > 0;
	}
	return NULL;
}

int esc_workers_start(struct esc_workers *workers, struct esc_err *err) {
	*workers = (struct esc_workers){ .fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
					 .mutex = PTHREAD_MUTEX_INITIALIZER,
					 .wanted = PTHREAD_COND_INITIALIZER };
	TAILQ_INIT(&workers->waiting);
	TAILQ_INIT(&workers->running);
	TAILQ_INIT(&workers->done);
	TAILQ_INIT(&workers->seats);
	if (workers->fd < 0)
		return esc_fail_errno(err, "cannot make an event descriptor");
	ESC_LOCKED(&workers->mutex);
	int rc = add_thread(workers);
	return rc < 0 ? esc_fail(err, rc, "cannot start a thread: %s", strerror(-rc)) : 0;
}

void esc_workers_stop(struct esc_workers *workers) {
	{
		ESC_LOCKED(&workers->mutex);
		workers->is_stopping = true;
		pthread_cond_broadcast(&workers->wanted);
	}
	for (size_t i = 0; i < workers->count; i++)
		pthread_join(workers->threads[i], NULL);
	esc_workers_collect(workers);
	esc_fd_close(&workers->fd);
}

void esc_workers_add(struct esc_workers *workers, struct esc_task *task) {
	ESC_LOCKED(&workers->mutex);
	TAILQ_INSERT_TAIL(&workers->waiting, task, link);
	call_for_help(workers);
}

int esc_workers_change_lane(struct esc_workers *workers, struct esc_task *task, esc_lane lane,
			    size_t queue_max) {
	if (task->lane == lane)
		return 0;
	ESC_LOCKED(&workers->mutex);
	bool is_full = !has_room(workers, lane);
	if (is_full && queue_length(workers, lane) >= queue_max)
		return ESC_OVERLOADED;
	task->must_queue = is_full;
	task->lane = lane;
	call_for_help(workers);
	return is_full ? ESC_PENDING : 0;
}

void esc_workers_vacate(struct esc_workers *workers, struct esc_seat *seat) {
	if (!seat->is_taken)
		return;
	ESC_LOCKED(&workers->mutex);
	seat->is_taken = false;
	TAILQ_REMOVE(&workers->seats, seat, link);
	call_for_help(workers);
}

void esc_workers_ignore_seats(struct esc_workers *workers) {
	ESC_LOCKED(&workers->mutex);
	workers->ignores_seats = true;
	call_for_help(workers);
}

static struct esc_task *take_done(struct esc_workers *workers) {
	ESC_LOCKED(&workers->mutex);
	struct esc_task *task = TAILQ_FIRST(&workers->done);
	if (task)
		TAILQ_REMOVE(&workers->done, task, link);
	return task;
}

void esc_workers_collect(struct esc_workers *workers) {
	(void)eventfd_read(workers->fd, &(eventfd_t){ 0 });
	for (struct esc_task *task; (task = take_done(workers));)
		task->finish(task);
}
