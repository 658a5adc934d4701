/* A thread that runs schedules when they are due, and sleeps otherwise. Any number may share a
 * store. */

#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/thread.h"
#include "core/service/rotation/schedule.h"
#include "core/service/setup/setup.h"

#define RETRY_TIME (10 * ESC_SECOND)
#define STOP_TIME (250 * ESC_MILLISECOND)

struct entry {
	struct esc_due_entry due_entry;
	char name[]; /* of its metadata item */
};

struct esc_scheduler {
	/* A service of its own, so that the scheduler shares no lease with readers and can outlast
	 * their audit queue. */
	struct esc_service *service;
	pthread_t thread;
	bool has_thread;
	atomic_bool stopping;
	int stop, changes, timer;

	struct esc_map entries; /* by name */
	uint64_t position;      /* in the repository's changes */
	bool is_loaded;
};

static void forget_all(struct esc_scheduler *scheduler) {
	size_t cursor = 0;
	for (struct entry *entry; (entry = esc_map_next(&scheduler->entries, &cursor));)
		free(entry);
	esc_map_done(&scheduler->entries);
}

/* A damaged entry is reported and skipped. */
static int update_entry(struct esc_scheduler *scheduler, const struct esc_metadata_item *metadata,
			struct esc_err *err) {
	struct entry *entry = esc_map_get(&scheduler->entries, metadata->name);
	esc_map_remove(&scheduler->entries, metadata->name);
	free(entry);
	struct esc_due_entry due_entry;
	struct esc_err damage = { 0 };
	if (!metadata->version)
		return 0;
	if (esc_due_entry_read(metadata, &due_entry, &damage) < 0) {
		esc_service_report(scheduler->service, &damage);
		return 0;
	}
	entry = malloc(sizeof(*entry) + metadata->name.len);
	if (!entry)
		return esc_fail_memory(err);
	entry->due_entry = due_entry;
	memcpy(entry->name, metadata->name.ptr, metadata->name.len);
	if (esc_map_put(&scheduler->entries, (struct esc_str){ entry->name, metadata->name.len },
			entry) == 0)
		return 0;
	free(entry);
	return esc_fail_memory(err);
}

static int catch_up(struct esc_scheduler *scheduler, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_changes changes;
	struct esc_metadata_items changed = { 0 };
	int rc = ESC_REPO_CALL(scheduler->service, changes, scheduler->position, &arena, &changes,
			       err);
	if (rc != 0)
		return rc;
	if (changes.everything || !scheduler->is_loaded) {
		forget_all(scheduler);
		changes.metadata_items.count = 0;
		rc = ESC_REPO_CALL(scheduler->service, metadata_items, NULL,
				   ESC_STR(ESC_DUE_ENTRY_PREFIX), &arena, &changed, err);
	}
	if (changed.lacks_damaged) {
		esc_service_report(scheduler->service, err);
		esc_err_clear(err);
		rc = 0;
	}
	for (size_t i = 0; rc == 0 && i < changed.count; i++)
		rc = update_entry(scheduler, &changed.items[i], err);
	for (size_t i = 0; rc == 0 && i < changes.metadata_items.count; i++) {
		struct esc_metadata_item metadata;
		if (!esc_str_starts(changes.metadata_items.items[i], ESC_DUE_ENTRY_PREFIX))
			continue;
		rc = ESC_REPO_CALL(scheduler->service, metadata, NULL,
				   changes.metadata_items.items[i], &arena, &metadata, err);
		if (rc == 0)
			rc = update_entry(scheduler, &metadata, err);
	}
	scheduler->position = changes.position;
	scheduler->is_loaded = rc == 0;
	return rc;
}

static struct esc_due_entry *earliest(const struct esc_scheduler *scheduler) {
	struct esc_due_entry *found = NULL;
	size_t cursor = 0;
	for (struct entry *entry; (entry = esc_map_next(&scheduler->entries, &cursor));)
		if (!found || entry->due_entry.due < found->due)
			found = &entry->due_entry;
	return found;
}

/* The timer follows the wall clock, and also goes off when that is set. A time of 0 is never. */
static void sleep_until(struct esc_scheduler *scheduler, int64_t time) {
	struct pollfd fds[] = { { .fd = scheduler->timer, .events = POLLIN },
				{ .fd = scheduler->changes, .events = POLLIN },
				{ .fd = scheduler->stop, .events = POLLIN } };
	uint64_t expirations;
	if (timerfd_settime(scheduler->timer, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET,
			    &(struct itimerspec){ .it_value = esc_timespec(time) }, NULL) < 0 &&
	    errno == ECANCELED) {
		scheduler->is_loaded = false;
		return;
	}
	(void)poll(fds, ESC_COUNT(fds), -1);
	if (read(scheduler->timer, &expirations, sizeof(expirations)) < 0 && errno == ECANCELED)
		scheduler->is_loaded = false;
	esc_fd_drain(scheduler->changes);
}

static void *work(void *context) {
	struct esc_scheduler *scheduler = context;
	for (bool failing = false; !scheduler->stopping;) {
		struct esc_err err = { 0 };
		int rc = catch_up(scheduler, &err);
		struct esc_due_entry *due_entry = rc == 0 ? earliest(scheduler) : NULL;
		int64_t wake = rc < 0      ? esc_clock_wall() + RETRY_TIME
			       : due_entry ? due_entry->due
					   : 0;
		bool is_due = due_entry && due_entry->due <= esc_clock_wall();
		if (is_due) {
			rc = esc_schedule_run(scheduler->service, due_entry, &scheduler->stopping,
					      &err);
			/* The run's commit replaces the entry, so this time matters only if the
			 * store failed. */
			due_entry->due = esc_clock_wall() + RETRY_TIME;
		}
		if (rc < 0 && !failing) {
			esc_err_prefix(&err, "cannot run the schedules");
			esc_service_report(scheduler->service, &err);
		}
		failing = rc < 0;
		if (!is_due)
			sleep_until(scheduler, wake);
	}
	return NULL;
}

int esc_scheduler_start(struct esc_service *service, struct esc_scheduler **ret,
			struct esc_err *err) {
	struct esc_scheduler *scheduler = malloc(sizeof(*scheduler));
	if (!scheduler)
		return esc_fail_memory(err);
	*scheduler = (struct esc_scheduler){
		.stop = eventfd(0, EFD_CLOEXEC),
		.timer = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC | TFD_NONBLOCK),
	};
	int rc = scheduler->stop < 0 || scheduler->timer < 0
			 ? esc_fail_errno(err, "cannot make a descriptor")
			 : esc_service_watch(service, err);
	scheduler->changes = rc;
	const struct esc_service_options options = { .repo = service->repo,
						     .providers = service->providers,
						     .report = service->report,
						     .issuer = service->issuer };
	if (rc >= 0)
		rc = esc_service_new(&options, &scheduler->service, err);
	if (rc == 0)
		rc = esc_thread_start(&scheduler->thread, work, scheduler, err);
	scheduler->has_thread = rc == 0;
	if (rc < 0)
		esc_scheduler_stop(&scheduler);
	*ret = scheduler;
	return rc;
}

void esc_scheduler_stop(struct esc_scheduler **scheduler) {
	struct esc_scheduler *it = *scheduler;
	if (!it)
		return;
	if (it->has_thread) {
		it->stopping = true;
		(void)eventfd_write(it->stop, 1);
		/* A thread that has not ended by then is waiting for a provider. */
		struct timespec until = esc_timespec(esc_clock_wall() + STOP_TIME);
		if (pthread_timedjoin_np(it->thread, NULL, &until) != 0) {
			esc_service_abandon_calls(it->service);
			pthread_join(it->thread, NULL);
		}
	}
	esc_service_free(it->service);
	forget_all(it);
	esc_fd_close(&it->stop);
	esc_fd_close(&it->changes);
	esc_fd_close(&it->timer);
	free(it);
	*scheduler = NULL;
}
