/* The store's measured time, which decides what is old enough to delete. It starts at the time of
 * day and then advances by the kernel's uptime, so setting a host's clock does not move it. Each
 * writer keeps a reading in its head, and puts it on its entries. */
#include "core/repo/log/log.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/file.h"
#include "core/repo/log/chain.h"

/* Uptime cannot be compared between two boots or two machines. The time of day has to measure that
 * interval, and one longer than this is taken for a wrong clock. */
#define WALL_INTERVAL_MAX (8 * (86400 * ESC_SECOND))

enum {
	PROC_FILE_BYTES_MAX = 128
};

/* A library that is preloaded to shift the time of day shifts CLOCK_BOOTTIME with it. /proc/uptime
 * is immune to that, but counts only hundredths of a second. */
static int64_t read_uptime(struct esc_arena *arena) {
	int64_t exact = esc_clock_read(CLOCK_BOOTTIME);
	struct esc_str text;
	if (esc_file_read("/proc/uptime", PROC_FILE_BYTES_MAX, arena, &text) < 0)
		return exact;
	int64_t coarse = (int64_t)(strtod(esc_arena_copy(arena, text).ptr, NULL) * ESC_SECOND);
	return llabs(exact - coarse) < ESC_SECOND ? exact : coarse;
}

static struct esc_clock_reading read_host(void) {
	ESC_ARENA(arena);
	struct esc_clock_reading now = { .wall = esc_clock_wall(), .uptime = read_uptime(&arena) };
	struct esc_str boot;
	if (esc_file_read("/proc/sys/kernel/random/boot_id", PROC_FILE_BYTES_MAX, &arena, &boot) ==
	    0)
		snprintf(now.boot, sizeof(now.boot), "%s",
			 esc_arena_copy(&arena, esc_str_trim(boot)).ptr);
	return now;
}

static bool is_same_boot(const struct esc_clock_reading *then,
			 const struct esc_clock_reading *now) {
	return now->boot[0] && strcmp(then->boot, now->boot) == 0 && then->uptime <= now->uptime;
}

/* The measured time now, going by one head. A head with no reading has only its entries' time. */
static int64_t extrapolate(const struct esc_chain_point *head, const struct esc_clock_reading *now,
			   bool is_own) {
	const struct esc_clock_reading *then = &head->clock;
	if (is_same_boot(then, now))
		return then->measured + now->uptime - then->uptime;
	int64_t written = then->measured ? then->wall : ESC_MIN(head->time, now->wall);
	int64_t interval = ESC_MAX(now->wall - written, 0);
	/* This host's own reading is from an earlier boot, so at least its uptime has passed. */
	if (interval > WALL_INTERVAL_MAX)
		interval = is_own && then->measured ? ESC_MIN(interval, now->uptime) : 0;
	return (then->measured ? then->measured : written) + interval;
}

struct estimate {
	const struct esc_chain_point *own;
	const struct esc_clock_reading *now;
	int64_t exact, estimated; /* the latest from this boot's readings, and from the others */
};

static void add_head(void *context, const struct esc_chain_point *head) {
	struct estimate *estimate = context;
	int64_t *latest =
		is_same_boot(&head->clock, estimate->now) ? &estimate->exact : &estimate->estimated;
	*latest = ESC_MAX(*latest, extrapolate(head, estimate->now,
					       esc_str_eq(head->key, estimate->own->key)));
}

int esc_log_clock_advance(struct esc_repo *repo, struct esc_chain_point *head,
			  struct esc_err *err) {
	struct esc_clock_reading now = read_host();
	struct estimate estimate = { .own = head, .now = &now };
	int rc = 0;
	if (is_same_boot(&head->clock, &now))
		add_head(&estimate, head);
	else
		rc = esc_chain_each_head(repo, add_head, &estimate, err);
	int64_t measured = estimate.exact ? estimate.exact : estimate.estimated;
	now.measured = ESC_MAX(measured ? measured : now.wall, head->clock.measured);
	now.first = head->clock.measured ? head->clock.first : now.measured;
	head->clock = now;
	return rc;
}

int esc_log_clock_read(struct esc_repo *repo, int64_t *ret, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_chain_point head = { 0 };
	int rc = esc_chain_own_head(repo, &arena, &head, err);
	if (rc == 0)
		rc = esc_log_clock_advance(repo, &head, err);
	*ret = head.clock.measured;
	return rc;
}

int esc_repo_trusted_time(struct esc_repository *repository, int64_t *ret, struct esc_err *err) {
	int rc = esc_log_clock_read(esc_repo_of(repository), ret, err);
	*ret = ESC_MIN(*ret, esc_clock_wall());
	return rc;
}
