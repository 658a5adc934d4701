#include "core/service/audit/audit.h"

#include "core/base/clock.h"
#include "core/service/access/audit_log.h"
#include "tests/unit/check.h"
#include "tests/unit/world.h"

struct tally {
	uint64_t entries, opens, denied, lost;
	int64_t latest;
	bool in_order;
};

static int add_up(void *context, const struct esc_event *event) {
	struct tally *tally = context;
	tally->in_order &= event->time >= tally->latest;
	tally->latest = event->time;
	tally->denied += esc_str_is(event->outcome, "denied");
	if (esc_str_is(event->kind, ESC_EVENT_GAP))
		tally->lost += event->count;
	if (esc_str_is(event->kind, "open")) {
		tally->entries++;
		tally->opens += event->count;
	}
	return 0;
}

static struct tally read_log(struct world *world, const struct esc_caller *caller,
			     struct esc_name name) {
	struct tally tally = { .in_order = true };
	CHECK(esc_audit_visit(NULL, REQUEST(world, caller), (struct esc_read_audit_args){ name },
			      add_up, &tally) == 0);
	return tally;
}

TEST(an_owner_reads_its_own_log_with_reads_through_importers) {
	WORLD(world);
	CHECK(create(&world, &alice, "db", "values: {}") == 0);
	CHECK(create(&world, &root, "app", "imports: [p/db]") == 0);
	CHECK(open_env(&world, &root, "app") == 0 && open_env(&world, &root, "first") == 0);
	CHECK(open_env(&world, &bob, "db") == -EACCES && save(&world, &bob, "db", "{}") == -EACCES);
	struct esc_name name = env_named("db");
	struct tally tally = read_log(&world, &alice, name);
	CHECK(tally.opens == 2 && tally.denied == 2);
	CHECK(RUN(&world, &bob, esc_read_audit_op, NULL, &(struct esc_read_audit_args){ name }) ==
	      -EPERM);
	CHECK(read_log(&world, &bob, (struct esc_name){ 0 }).opens == 0);
	CHECK(read_log(&world, &root, (struct esc_name){ 0 }).opens == 3);
}

TEST(events_written_late_are_read_in_order) {
	WORLD(world);
	static struct esc_event events[2500];
	int64_t start = esc_clock_wall();
	for (size_t i = 0; i < ESC_COUNT(events); i++) {
		events[i] = esc_event_of(&root, "open", ESC_STR("org"), 0);
		events[i].time = start + ((int64_t)i * 5 + test_random(1000)) * ESC_MILLISECOND;
	}
	for (size_t done = 0; done < ESC_COUNT(events);) {
		int taken = world.repo->log->append(world.repo, events + done,
						    ESC_COUNT(events) - done, &world.err);
		CHECK(taken > 0);
		done += (size_t)taken;
	}
	struct tally tally = read_log(&world, &root, (struct esc_name){ 0 });
	CHECK(tally.opens == ESC_COUNT(events) && tally.in_order);
}

static const struct esc_log_ops *real_ops;
static atomic_bool disk_is_full;

static int log_unless_full(struct esc_repository *repo, const struct esc_event *events,
			   size_t count, struct esc_err *err) {
	return disk_is_full ? -ENOSPC : real_ops->append(repo, events, count, err);
}

enum {
	LARGE_EVENTS = 300,
	LARGE_BYTES = 40000
}; /* together, more than both batches hold */

/* Returns how many of the events were refused. */
static int overflow(struct world *world, enum esc_when_full when_full) {
	static struct esc_log_ops ops;
	static struct esc_audit_queue_memory memory;
	static char path[LARGE_BYTES];
	real_ops = world->repo->log;
	ops = *real_ops;
	ops.append = log_unless_full;
	world->repo->log = &ops;
	disk_is_full = true;
	memset(path, 'x', sizeof(path));

	CHECK(esc_audit_queue_start(world->service, &memory, when_full, &world->err) == 0);
	int refused = 0;
	for (pid_t pid = 1; pid <= LARGE_EVENTS; pid++) {
		struct esc_event event = esc_event_of(&(struct esc_caller){ .pid = pid }, "open",
						      (struct esc_str){ path, sizeof(path) }, 0);
		for (int repeat = 0; repeat < 2; repeat++)
			refused += esc_audit_record(world->service, &event, ESC_BLOCKING,
						    &(struct esc_err){ 0 }) < 0;
	}
	disk_is_full = false;
	CHECK(esc_audit_queue_stop(world->service, &world->err) == 0);
	return refused;
}

TEST(a_full_audit_queue_refuses_what_it_cannot_record) {
	WORLD(world);
	int refused = overflow(&world, ESC_REFUSE);
	struct tally tally = read_log(&world, &root, (struct esc_name){ 0 });
	CHECK(refused > 0 && tally.opens + refused == 2 * LARGE_EVENTS && tally.lost == 0);
	CHECK(tally.entries < tally.opens); /* repeats were folded */
}

TEST(a_lossy_audit_queue_counts_what_it_lost) {
	WORLD(world);
	CHECK(overflow(&world, ESC_RECORD_GAP) == 0);
	struct tally tally = read_log(&world, &root, (struct esc_name){ 0 });
	CHECK(tally.lost > 0 && tally.opens + tally.lost == 2 * LARGE_EVENTS);
}

struct digest {
	uint64_t count, sum;
	uint64_t order; /* of those that are not an hour late, which the reader does not sort */
};

static bool is_an_hour_late(uint32_t number) {
	return number % 97 == 5;
}

static int add_to_digest(void *context, const struct esc_event *event) {
	struct digest *digest = context;
	digest->count++;
	digest->sum += event->revision;
	if (!is_an_hour_late(event->revision))
		digest->order = digest->order * 31 + event->revision;
	return 0;
}

/* Some events are a second late, across the end of a page, and some are an hour late. */
TEST(pages_give_the_log_as_one_read_does) {
	WORLD(world);
	static struct esc_event events[100];
	int64_t start = esc_clock_wall();
	for (uint32_t number = 0; number < 4000;) {
		for (size_t i = 0; i < ESC_COUNT(events); i++, number++) {
			int64_t lateness = is_an_hour_late(number) ? 3600 : number % 7 == 3;
			events[i] = esc_event_of(&root, "open", ESC_STR("org/p/first"), 0);
			events[i].time =
				start + number * (ESC_SECOND / 100) - lateness * ESC_SECOND;
			events[i].revision = number;
		}
		for (size_t done = 0; done < ESC_COUNT(events);) {
			int count = world.repo->log->append(world.repo, events + done,
							    ESC_COUNT(events) - done, &world.err);
			CHECK(count > 0);
			done += (size_t)count;
		}
	}
	struct esc_audit_page first;
	const struct esc_read_audit_args args = { 0 };
	CHECK(RUN(&world, &root, esc_read_audit_op, &first, &args) == 0);
	/* Entries are read by the thousand, so some were held back for the next page. */
	CHECK(first.next.len && first.count % 1000);
	/* The cursor shows no entry's key, and cannot be altered. */
	CHECK(!memmem(first.next.ptr, first.next.len, "audit/", strlen("audit/")));
	const struct esc_read_audit_args cut = { .cursor = esc_str_from(first.next, 1) };
	CHECK(RUN(&world, &root, esc_read_audit_op, &first, &cut) == -EINVAL);
	struct digest whole = { 0 }, paged = { 0 };
	CHECK(world.repo->log->read(world.repo, 0, NULL, add_to_digest, &whole, &world.err) == 0);
	CHECK(esc_audit_visit(NULL, REQUEST(&world, &root), args, add_to_digest, &paged) == 0);
	CHECK(whole.count == paged.count && whole.sum == paged.sum && whole.order == paged.order);
}
