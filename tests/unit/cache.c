#include "core/service/runtime/cache.h"

#include "core/base/limits.h"
#include "tests/unit/check.h"

struct loader {
	struct esc_cache cache;
	int loads;
	size_t bytes;
	int64_t expires;
	bool misses;
	bool overtaken; /* a change arrives while the item loads */
};

static int load(void *context, struct esc_cached *item, struct esc_err *err) {
	(void)err;
	struct loader *loader = context;
	loader->loads++;
	item->expires = loader->expires;
	item->is_miss = loader->misses;
	item->content = esc_arena_chars(&item->arena, loader->bytes);
	ESC_AUTO(esc_name_set_done) struct esc_name_set owners = { 0 };
	if (loader->overtaken)
		CHECK(esc_cache_invalidate(&loader->cache,
					   &(struct esc_changes){ .names = { &item->owner, 1 } },
					   &owners));
	return 0;
}

static void fetch(struct loader *loader, int key) {
	ESC_ARENA(arena);
	struct esc_str name = esc_arena_printf(&arena, "%d", key);
	ESC_HELD(held);
	CHECK(esc_cache_get(&loader->cache,
			    &(struct esc_fetch){ .key = name,
						 .owner = name,
						 .blocking = ESC_BLOCKING,
						 .load = load,
						 .context = loader },
			    &held, &(struct esc_err){ 0 }) == 0);
	CHECK(held->content);
}

TEST(what_changed_while_it_loaded_is_not_kept) {
	struct loader loader = { .overtaken = true };
	esc_cache_init(&loader.cache);
	fetch(&loader, 'a');
	loader.overtaken = false;
	fetch(&loader, 'a');
	fetch(&loader, 'a');
	CHECK(loader.loads == 2);
	esc_cache_done(&loader.cache);
}

TEST(a_full_cache_drops_what_was_used_longest_ago) {
	struct loader loader = { .bytes = 16 * ESC_MIB };
	esc_cache_init(&loader.cache);
	for (int key = 'a'; key <= 'z'; key++) {
		fetch(&loader, key);
		fetch(&loader, 'a');
	}
	CHECK(loader.loads == 26 && loader.cache.bytes <= 256 * ESC_MIB);
	fetch(&loader, 'b');
	CHECK(loader.loads == 27);
	esc_cache_done(&loader.cache);
}

TEST(an_expired_item_is_loaded_again) {
	struct loader loader = { .expires = 1 };
	esc_cache_init(&loader.cache);
	fetch(&loader, 'a');
	loader.expires = INT64_MAX;
	fetch(&loader, 'a');
	fetch(&loader, 'a');
	CHECK(loader.loads == 2);
	esc_cache_done(&loader.cache);
}

TEST(misses_push_out_only_one_another) {
	struct loader loader = { 0 };
	esc_cache_init(&loader.cache);
	fetch(&loader, 0);
	loader.misses = true;
	for (int key = 1; key <= 5000; key++)
		fetch(&loader, key);
	fetch(&loader, 0);
	CHECK(loader.loads == 5001 && loader.cache.items.count <= 1025);
	esc_cache_done(&loader.cache);
}
