/* The bounds of a server that would take too many clients to reach. */
#include <semaphore.h>

#include "core/api/http/throttle.h"
#include "core/api/rpc/protocol.h"
#include "core/base/thread_pool.h"
#include "core/model/user.h"
#include "core/service/token/token.h"
#include "tests/unit/check.h"

TEST(many_addresses_do_not_free_one_that_is_held_back) {
	static struct esc_throttle throttle = { PTHREAD_MUTEX_INITIALIZER };
	const uint64_t guilty = esc_queue_key(ESC_QUEUE_ADDRESS, 0), passing = guilty + 1;
	int64_t now = ESC_SECOND;
	for (int i = 0; i < ESC_FAILED_LOGINS_MAX; i++)
		CHECK(!esc_throttle_count(&throttle, guilty, now).wait);
	esc_throttle_count(&throttle, passing, now);
	for (size_t i = 1; i <= (size_t)8 * ESC_THROTTLE_ADDRESSES; i++)
		CHECK(!esc_throttle_count(&throttle, passing + i, now).wait);
	CHECK(esc_throttle_count(&throttle, guilty, now).wait == ESC_THROTTLE_WINDOW);
	/* The one with a single failure has been forgotten. */
	for (int i = 0; i < ESC_FAILED_LOGINS_MAX; i++)
		CHECK(!esc_throttle_count(&throttle, passing, now).wait);
	CHECK(esc_throttle_count(&throttle, passing, now).wait);
	CHECK(!esc_throttle_count(&throttle, guilty, now + ESC_THROTTLE_WINDOW).wait);
}

struct gate {
	sem_t arrived, open;
	size_t finished;
};

static void wait_at_gate(struct esc_task *task) {
	struct gate *gate = task->context;
	sem_post(&gate->arrived);
	sem_wait(&gate->open);
}

static void pass_gate(struct esc_task *task) {
	((struct gate *)task->context)->finished++;
}

/* Offers more tasks than can run, and returns how many run once `running` have begun. */
static size_t threads_for(size_t keys, size_t running) {
	static struct esc_thread_pool workers;
	static struct esc_task tasks[2 * ESC_THREADS_MAX];
	struct gate gate = { 0 };
	CHECK(sem_init(&gate.arrived, 0, 0) == 0 && sem_init(&gate.open, 0, 0) == 0);
	esc_thread_pool_init(&workers, ESC_THREADS_MAX, ESC_USER_THREADS_MAX);
	CHECK(esc_thread_pool_attach(&workers, &(struct esc_err){ 0 }) == 0);
	for (size_t i = 0; i < ESC_COUNT(tasks); i++) {
		tasks[i] = (struct esc_task){ .key = esc_queue_key(ESC_QUEUE_USER, i % keys),
					      .run = wait_at_gate,
					      .finish = pass_gate,
					      .context = &gate };
		(void)esc_thread_pool_add(&workers, &tasks[i]);
	}
	for (size_t i = 0; i < running; i++)
		sem_wait(&gate.arrived);
	size_t count = 0;
	const struct esc_task *task;
	pthread_mutex_lock(&workers.mutex);
	TAILQ_FOREACH (task, &workers.running, link)
		count++;
	pthread_mutex_unlock(&workers.mutex);
	for (size_t i = 0; i < ESC_COUNT(tasks); i++)
		sem_post(&gate.open);
	esc_thread_pool_stop(&workers);
	CHECK(gate.finished == ESC_COUNT(tasks));
	return count;
}

static void count_task(struct esc_task *task) {
	++*(atomic_size_t *)task->context;
}

TEST(a_pool_with_no_event_loop_finishes_its_own_tasks) {
	static struct esc_task tasks[1000];
	struct esc_thread_pool pool;
	atomic_size_t calls = 0;
	esc_thread_pool_init(&pool, 8, 2);
	for (size_t i = 0; i < ESC_COUNT(tasks); i++) {
		tasks[i] = (struct esc_task){
			.key = i % 7, .run = count_task, .finish = count_task, .context = &calls
		};
		CHECK(esc_thread_pool_add(&pool, &tasks[i]) == 0);
	}
	esc_thread_pool_stop(&pool);
	CHECK(calls == 2 * ESC_COUNT(tasks) && pool.count == 0);
}

TEST(threads_are_bounded_for_a_key_and_for_all) {
	CHECK(threads_for(1, ESC_USER_THREADS_MAX) == ESC_USER_THREADS_MAX);
	CHECK(threads_for(ESC_THREADS_MAX, ESC_THREADS_MAX) == ESC_THREADS_MAX);
}

static int read_request_about(const char *user) {
	ESC_ARENA(arena);
	struct esc_message message = {
		.in = esc_arena_printf(&arena, "{\"name\":\"a\",\"user\":\"%s\"}", user),
		.arena = &arena,
	};
	return esc_code_request(&message, &esc_remove_token_op,
				&(struct esc_remove_token_args){ 0 }, &(struct esc_err){ 0 });
}

TEST(requests_leave_room_for_the_accounts_in_a_store) {
	ESC_ARENA(arena);
	CHECK(read_request_about("-early") == 0);
	for (int i = 0; i < 50000; i++)
		esc_unmapped_id(esc_arena_printf(&arena, "-%d", i));
	CHECK(read_request_about("-late") == -EPROTO);
	CHECK(!read_request_about("-early") && !read_request_about("root") &&
	      !read_request_about("1234"));
	CHECK(!esc_unmapped_id_is_lost(esc_unmapped_id(ESC_STR("-stored"))));
}
