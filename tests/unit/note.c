#include "core/service/env/env.h"
#include "tests/unit/check.h"
#include "tests/unit/world.h"

static struct esc_record record_of(struct world *world, const char *env) {
	struct esc_name name = env_named(env);
	struct esc_record record;
	CHECK(world->repo->ops->record(world->repo, &name, &world->arena, &record, &world->err) ==
	      0);
	return record;
}

static int act(struct world *world, enum esc_action_kind kind, const struct esc_record *record,
	       struct esc_metadata_item metadata) {
	struct esc_action action = { kind, record, .metadata = metadata };
	return world->repo->ops->commit(world->repo, &(struct esc_change){ &action, 1 },
					&world->err);
}

static int put_new(struct world *world, const struct esc_record *record, const char *name) {
	return act(world, ESC_DO_PUT_METADATA, record,
		   (struct esc_metadata_item){ esc_str_of(name), ESC_STR("a\0b") });
}

static struct esc_metadata_items listed(struct world *world, const struct esc_record *record,
					const char *prefix) {
	struct esc_metadata_items metadata_items;
	CHECK(world->repo->ops->metadata_items(world->repo, record, esc_str_of(prefix),
					       &world->arena, &metadata_items, &world->err) == 0);
	return metadata_items;
}

TEST(notes_change_only_from_the_version_that_was_read) {
	WORLD(world);
	CHECK(put_new(&world, NULL, "a/2") == 0 && put_new(&world, NULL, "a/1") == 0 &&
	      put_new(&world, NULL, "b") == 0);
	CHECK(put_new(&world, NULL, "a/1") == ESC_CAS_FAILED);
	struct esc_metadata_items metadata_items = listed(&world, NULL, "a/");
	CHECK(metadata_items.count == 2);
	CHECK_STR(metadata_items.items[0].name, "a/1");
	CHECK_STR(metadata_items.items[0].value, "a\0b");
	CHECK(act(&world, ESC_DO_PUT_METADATA, NULL, metadata_items.items[0]) == 0);
	CHECK(act(&world, ESC_DO_REMOVE_METADATA, NULL, metadata_items.items[0]) == ESC_CAS_FAILED);
	CHECK(act(&world, ESC_DO_REMOVE_METADATA, NULL, metadata_items.items[1]) == 0);
	CHECK(listed(&world, NULL, "").count == 2);

	size_t len = ESC_METADATA_BYTES_MAX + 1;
	struct esc_metadata_item large = { ESC_STR("c"),
					   { ESC_NEW(&world.arena, char, len), len } };
	CHECK(act(&world, ESC_DO_PUT_METADATA, NULL, large) == -EFBIG);
}

TEST(notes_stay_with_their_environment) {
	WORLD(world);
	CHECK(create(&world, &root, "a", "values: {}") == 0);
	struct esc_record record = record_of(&world, "a");
	CHECK(put_new(&world, &record, "n") == 0);
	struct esc_clone_args args = { record.name, env_named("b"), .history = true };
	CHECK(RUN(&world, &root, esc_clone_op, NULL, &args) == 0);
	struct esc_record copy = record_of(&world, "b");
	CHECK(listed(&world, &record, "").count == 1);
	CHECK(listed(&world, &copy, "").count == 0 && listed(&world, NULL, "").count == 0);

	record = record_of(&world, "a");
	CHECK(RUN(&world, &root, esc_remove_op, NULL, &record.name) == 0);
	CHECK(put_new(&world, &record, "late") == ESC_CAS_FAILED);
	CHECK(listed(&world, &record, "").count == 0);
}

TEST(notes_are_news_only_when_announced) {
	WORLD(world);
	CHECK(create(&world, &root, "a", "values: {}") == 0);
	struct esc_record record = record_of(&world, "a");
	struct esc_repository *repo = world.repo;
	struct esc_changes changes;
	CHECK(repo->ops->changes(repo, 0, &world.arena, &changes, &world.err) == 0);
	CHECK(put_new(&world, NULL, "quiet") == 0);
	CHECK(act(&world, ESC_DO_PUT_METADATA, &record,
		  (struct esc_metadata_item){ ESC_STR("note/x"), .is_announced = true }) == 0);
	CHECK(repo->ops->changes(repo, changes.position, &world.arena, &changes, &world.err) == 0);
	CHECK(!changes.everything && changes.names.count == 0 && changes.metadata_items.count == 1);
	CHECK_STR(changes.metadata_items.items[0], "note/x");
}
