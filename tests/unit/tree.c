#include "core/service/tree/tree.h"

#include <unistd.h>

#include "core/service/env/env.h"
#include "core/service/eval/snapshot.h"
#include "tests/unit/check.h"
#include "tests/unit/world.h"

#define COUNTED "values: {k: {fn::open::count: {v: x}}}"

/* Gives the type, and the stamp of the evaluation if that is not NULL. */
static int open_file(struct world *world, const char *path, enum esc_blocking blocking,
		     uint64_t *ret_stamp) {
	struct esc_search search = { esc_str_of(path), blocking, true, { &root, INT64_MAX } };
	for (;; usleep(1000)) {
		ESC_FILE(file);
		int rc = esc_tree_find(world->service, &search, &file, &(struct esc_err){ 0 });
		if (ret_stamp)
			*ret_stamp = file.stamp.content;
		if (rc != ESC_PENDING)
			return rc < 0 ? rc : (int)file.type;
	}
}

static int find(struct world *world, const char *path, enum esc_blocking blocking) {
	return open_file(world, path, blocking, NULL);
}

static uint64_t stamp_of_value(struct world *world) {
	uint64_t stamp = 0;
	CHECK(open_file(world, "org/p/app/k/v", ESC_BLOCKING, &stamp) == ESC_REGULAR);
	return stamp;
}

static void *read_value(void *world) {
	CHECK(find(world, "org/p/app/k/v", ESC_BLOCKING) == ESC_REGULAR);
	return NULL;
}

TEST(only_a_change_to_it_or_an_import_evaluates_it_again) {
	WORLD(world);
	CHECK(create(&world, &root, "base", "values: {a: 1}") == 0);
	CHECK(create(&world, &root, "middle", "imports: [p/base]") == 0);
	CHECK(create(&world, &root, "app", "imports: [p/middle]\n" COUNTED) == 0);
	CHECK(find(&world, "org/p", ESC_BLOCKING) == ESC_DIRECTORY);
	CHECK(find(&world, "org/p/app/.esc/definition.yaml", ESC_BLOCKING) == ESC_REGULAR);
	CHECK(world.calls == 0);

	uint64_t stamp = stamp_of_value(&world);
	CHECK(find(&world, "org/p/app/@latest/.esc/values.json", ESC_BLOCKING) == ESC_REGULAR);
	CHECK(save(&world, &root, "first", "values: {}") == 0);
	CHECK(stamp_of_value(&world) == stamp);
	for (int saves = 0; saves < 2; saves++) {
		CHECK(save(&world, &root, "base", "values: {a: 2}") == 0);
		CHECK(stamp_of_value(&world) > stamp);
		stamp = stamp_of_value(&world);
	}
	CHECK(world.calls == 1); /* the lease outlasts them */
}

TEST(simultaneous_readers_share_one_evaluation) {
	WORLD(world);
	CHECK(create(&world, &root, "app", COUNTED) == 0);
	pthread_t readers[16];
	for (size_t i = 0; i < ESC_COUNT(readers); i++)
		CHECK(pthread_create(&readers[i], NULL, read_value, &world) == 0);
	for (size_t i = 0; i < ESC_COUNT(readers); i++)
		pthread_join(readers[i], NULL);
	CHECK(world.calls == 1);
}

TEST(a_caller_who_cannot_wait_gets_only_what_is_ready) {
	WORLD(world);
	CHECK(create(&world, &root, "app", COUNTED) == 0);
	CHECK(find(&world, "org/p/app/k/v", ESC_NONBLOCKING) == ESC_WOULD_BLOCK &&
	      world.calls == 0);
	read_value(&world);
	CHECK(find(&world, "org/p/app/k/v", ESC_NONBLOCKING) == ESC_REGULAR);
	CHECK(find(&world, "org/p/app/k/absent", ESC_NONBLOCKING) == ESC_NO_FILE);
	CHECK(save(&world, &root, "app", "values: {}") == 0);
	CHECK(find(&world, "org/p/app/k/v", ESC_NONBLOCKING) == ESC_WOULD_BLOCK);
}

TEST(a_reader_whom_a_flush_overtakes_does_not_hide_it_from_later_ones) {
	WORLD(world);
	CHECK(create(&world, &root, "app", COUNTED) == 0);
	read_value(&world);
	struct esc_name name = env_named("app");
	ESC_HELD(record);
	ESC_HELD(snapshot);
	CHECK(esc_catalog_record(world.service, &name, ESC_BLOCKING, &record, &world.err) == 0);
	CHECK(RUN(&world, &root, esc_flush_op, NULL, &name) == 0);
	CHECK(esc_service_sync(world.service, ESC_BLOCKING, &world.err) == 0);
	CHECK(esc_revision_snapshot((struct esc_revision){ world.service, record->content, 2 },
				    ESC_BLOCKING, &snapshot, &world.err) == 0);
	read_value(&world);
	CHECK(world.calls == 2);
}
