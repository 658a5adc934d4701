#include "core/service/provider/runner.h"

#include "core/base/lock.h"

static bool has_room(const struct esc_runner *runner, const struct esc_hand *self,
		     const struct esc_id *owner) {
	size_t count = 0;
	for (const struct esc_hand *hand = runner->hands; hand < runner->hands + ESC_JOBS_MAX;
	     hand++)
		count += hand != self && hand->state == ESC_HAND_BUSY &&
			 esc_id_eq(&hand->owner, owner);
	return count < ESC_JOBS_OF_ONE_MAX;
}

static bool take_next(struct esc_hand *hand) {
	struct esc_runner *runner = hand->runner;
	ESC_LOCKED(runner->mutex);
	struct esc_job *before = NULL, *job = runner->first;
	while (job && !has_room(runner, hand, &job->owner)) {
		before = job;
		job = job->next;
	}
	if (!job) {
		hand->state = ESC_HAND_ENDED;
		return false;
	}
	*(before ? &before->next : &runner->first) = job->next;
	if (runner->last == job)
		runner->last = before;
	hand->job = job;
	hand->owner = job->owner;
	return true;
}

static void *work(void *context) {
	struct esc_hand *hand = context;
	do
		hand->job->run(hand->job);
	while (take_next(hand));
	return NULL;
}

int esc_runner_add(struct esc_runner *runner, struct esc_job *job) {
	struct esc_hand *hand = runner->hands;
	while (hand < runner->hands + ESC_JOBS_MAX && hand->state == ESC_HAND_BUSY)
		hand++;
	if (hand == runner->hands + ESC_JOBS_MAX || !has_room(runner, NULL, &job->owner)) {
		job->next = NULL;
		*(runner->last ? &runner->last->next : &runner->first) = job;
		runner->last = job;
		return 0;
	}
	if (hand->state == ESC_HAND_ENDED)
		pthread_join(hand->thread, NULL);
	*hand = (struct esc_hand){ .runner = runner, .owner = job->owner, .job = job };
	int error = pthread_create(&hand->thread, NULL, work, hand);
	hand->state = error ? ESC_HAND_UNUSED : ESC_HAND_BUSY;
	return -error;
}

void esc_runner_finish(struct esc_runner *runner) {
	for (struct esc_hand *hand = runner->hands; hand < runner->hands + ESC_JOBS_MAX; hand++) {
		if (hand->state == ESC_HAND_UNUSED)
			continue;
		pthread_mutex_unlock(runner->mutex);
		pthread_join(hand->thread, NULL);
		pthread_mutex_lock(runner->mutex);
		hand->state = ESC_HAND_UNUSED;
	}
}
