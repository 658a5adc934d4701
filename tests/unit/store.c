#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/keys/key.h"
#include "tests/unit/check.h"
#include "tests/unit/world.h"

static struct esc_err err;

static void apply(struct esc_store *store, struct esc_write write) {
	CHECK(store->ops->commit(store, &(struct esc_commit){ .writes = &write, .write_count = 1 },
				 &(size_t){ 0 }, &err) == 0);
}

static struct esc_item get(struct esc_store *store, const char *key, struct esc_arena *arena) {
	struct esc_item item;
	CHECK(store->ops->get(store, esc_str_of(key), arena, &item, &err) == 0);
	return item;
}

TEST(a_failed_guard_stops_the_whole_commit) {
	ESC_ARENA(arena);
	struct esc_store *store = open_store();
	apply(store, (struct esc_write){ ESC_PUT, ESC_STR("a"), ESC_STR("1\0") });
	struct esc_guard guards[] = { { ESC_STR("b"), 0 },
				      { ESC_STR("a"), get(store, "a", &arena).version } };
	struct esc_write write = { ESC_PUT, ESC_STR("b"), ESC_STR("") };
	struct esc_commit commit = { guards, 2, &write, 1 };

	apply(store, (struct esc_write){ ESC_PUT, ESC_STR("a"), ESC_STR("1\0") });
	size_t failed;
	CHECK(store->ops->commit(store, &commit, &failed, &err) == ESC_CAS_FAILED && failed == 1);
	CHECK(get(store, "b", &arena).version == 0);
	guards[1].version = get(store, "a", &arena).version;
	CHECK(store->ops->commit(store, &commit, &failed, &err) == 0);
	CHECK(get(store, "b", &arena).version != 0);
	CHECK_STR(get(store, "a", &arena).value, "1\0");
	esc_store_free(store);
}

TEST(scans_and_removals_keep_to_their_prefix) {
	ESC_ARENA(arena);
	struct esc_store *store = open_store();
	static const char *const keys[] = { "p0", "p/c", "p/a", "p/b", "p." };
	for (size_t i = 0; i < ESC_COUNT(keys); i++)
		apply(store, (struct esc_write){ ESC_PUT, esc_str_of(keys[i]), ESC_STR("v") });
	struct esc_items found;
	CHECK(store->ops->scan(store, &(struct esc_scan){ ESC_STR("p/"), ESC_STR("p/a"), 1 },
			       &arena, &found, &err) == 0);
	CHECK(found.count == 1);
	CHECK_STR(found.items[0].key, "p/b");
	apply(store, (struct esc_write){ ESC_REMOVE_PREFIX, ESC_STR("p/") });
	CHECK(store->ops->scan(store, &(struct esc_scan){ ESC_STR("p") }, &arena, &found, &err) ==
	      0);
	CHECK(found.count == 2);
	esc_store_free(store);
}

static struct esc_str numbered(struct esc_arena *arena, uint32_t number) {
	return esc_arena_printf(arena, "%u/%03u", number / 100, number);
}

TEST(of_hundreds_of_guards_each_counts) {
	ESC_ARENA(arena);
	struct esc_store *store = open_store();
	struct esc_commit commit = { 0 };
	for (uint32_t i = 0; i < 300; i++) {
		esc_commit_guard(&commit, &arena, numbered(&arena, i), 0);
		esc_commit_write(&commit, &arena,
				 (struct esc_write){ ESC_PUT, numbered(&arena, i) });
	}
	size_t failed;
	for (size_t i = 0; i < 300; i += 299) {
		apply(store, commit.writes[i]);
		CHECK(store->ops->commit(store, &commit, &failed, &err) == ESC_CAS_FAILED &&
		      failed == i);
		apply(store, (struct esc_write){ ESC_REMOVE, commit.writes[i].key });
	}
	CHECK(get(store, "1/150", &arena).version == 0);
	CHECK(store->ops->commit(store, &commit, &failed, &err) == 0);
	CHECK(get(store, "1/150", &arena).version != 0);
	esc_store_free(store);
}

TEST(the_writes_of_a_commit_take_effect_in_order) {
	enum {
		KEYS = 4000
	};
	ESC_ARENA(arena);
	struct esc_store *store = open_store();
	struct esc_str *model = ESC_NEW(&arena, struct esc_str, KEYS);
	static const uint32_t sizes[] = { 5000, 1, 60, 130, 700 };
	for (size_t round = 0; round < ESC_COUNT(sizes); round++) {
		struct esc_commit commit = { 0 };
		for (uint32_t i = 0; i < sizes[round]; i++) {
			uint32_t key = test_random(round ? 300 : KEYS), dice = test_random(100);
			struct esc_write write = { dice < 80 ? ESC_PUT : ESC_REMOVE,
						   numbered(&arena, key),
						   esc_arena_printf(&arena, "%zu.%u", round, i) };
			model[key] = write.kind == ESC_PUT ? write.value : ESC_STR("");
			if (round && dice > 95) {
				write = (struct esc_write){ ESC_REMOVE_PREFIX,
							    esc_str_slice(write.key, 0,
									  write.key.len - 1) };
				memset(model + key - key % 10, 0, 10 * sizeof(*model));
			}
			esc_commit_write(&commit, &arena, write);
		}
		struct esc_items found;
		CHECK(store->ops->commit(store, &commit, &(size_t){ 0 }, &err) == 0);
		CHECK(store->ops->scan(store, &(struct esc_scan){ ESC_STR("") }, &arena, &found,
				       &err) == 0);
		size_t expected = 0;
		for (size_t key = 0; key < KEYS; key++)
			expected += model[key].len != 0;
		CHECK(found.count == expected);
		for (size_t i = 0; i < found.count; i++)
			CHECK(esc_str_eq(
				found.items[i].value,
				model[strtol(strchr(found.items[i].key.ptr, '/') + 1, NULL, 10)]));
	}
	esc_store_free(store);
}

/* A shared store hears of another's commits a moment after they return. */
static void hear(struct esc_store *reader, struct esc_store *writer) {
	ESC_ARENA(arena);
	ESC_FD(watch) = reader->ops->watch(reader, &err);
	struct esc_changed_keys changes;
	CHECK(writer->ops->changes(writer, 0, &arena, &changes, &err) == 0);
	while (reader->is_shared && reader->ops->has_changed(reader, changes.position))
		CHECK(poll(&(struct pollfd){ watch, POLLIN }, 1, -1) == 1 &&
		      read(watch, &(char){ 0 }, 1) == 1);
}

TEST(the_feed_tells_another_connection_what_was_announced) {
	ESC_ARENA(arena);
	struct esc_store *writer = open_store(), *reader = open_store();
	struct esc_write loud = { ESC_PUT, ESC_STR("loud"), .announced = true };
	struct esc_changed_keys changes;
	apply(writer, loud);
	hear(reader, writer);
	CHECK(reader->ops->changes(reader, 0, &arena, &changes, &err) == 0 && changes.everything);
	uint64_t start = changes.position;
	apply(writer, (struct esc_write){ ESC_PUT, ESC_STR("quiet") });
	CHECK(!reader->ops->has_changed(reader, start));

	apply(writer, loud);
	apply(writer, loud);
	hear(reader, writer);
	CHECK(reader->ops->has_changed(reader, start));
	CHECK(reader->ops->changes(reader, start, &arena, &changes, &err) == 0);
	CHECK(!changes.everything && changes.count == 1 &&
	      !reader->ops->has_changed(reader, changes.position));
	CHECK_STR(changes.keys[0], "loud");

	for (int i = 0; i < 1023; i++)
		apply(writer, loud);
	hear(reader, writer);
	CHECK(reader->ops->changes(reader, start, &arena, &changes, &err) == 0 &&
	      changes.everything);
	esc_store_free(writer);
	esc_store_free(reader);
}

TEST(sealed_bytes_open_only_unchanged_and_in_their_place) {
	ESC_ARENA(arena);
	struct esc_key key = { { 1 } }, other = { { 2 } };
	struct esc_str purpose = ESC_STR("here"), sealed, again, plain;
	CHECK(esc_key_seal(&key, purpose, ESC_STR("text"), &arena, &sealed, &err) == 0);
	CHECK(esc_key_seal(&key, purpose, ESC_STR("text"), &arena, &again, &err) == 0);
	CHECK(!esc_str_eq(sealed, again));
	CHECK(esc_key_unseal(&key, purpose, sealed, &arena, &plain, &err) == 0);
	CHECK_STR(plain, "text");
	CHECK(esc_key_unseal(&other, purpose, sealed, &arena, &plain, &err) == -EBADMSG);
	CHECK(esc_key_unseal(&key, ESC_STR("there"), sealed, &arena, &plain, &err) == -EBADMSG);
	for (size_t i = 0; i < sealed.len; i++) {
		struct esc_str altered = esc_arena_copy(&arena, sealed);
		((char *)altered.ptr)[i] ^= 1;
		CHECK(esc_key_unseal(&key, purpose, altered, &arena, &plain, &err) == -EBADMSG);
		CHECK(esc_key_unseal(&key, purpose, esc_str_slice(sealed, 0, i), &arena, &plain,
				     &err) == -EBADMSG);
	}
}
