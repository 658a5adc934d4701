#include "tests/fuzz/stage.h"

#include <stdlib.h>

#include "core/keys/keyfile.h"
#include "core/store/sqlite.h"
#include "tests/fuzz/target.h"

static struct stage stage;

const struct stage *stage_open(void) {
	if (stage.store)
		return &stage;
	static struct esc_arena arena; /* the master borrows its path */
	const char *parent = getenv("TMPDIR");
	char *folder =
		(char *)esc_arena_printf(&arena, "%s/escfs-XXXXXX", parent ? parent : "/tmp").ptr;
	REQUIRE(mkdtemp(folder));
	const char *key = esc_arena_printf(&arena, "%s/master.key", folder).ptr;
	REQUIRE(esc_sqlite_open(esc_arena_printf(&arena, "%s/store", folder).ptr, &stage.store,
				NO_ERR) == 0);
	REQUIRE(esc_keyfile_make(key, NO_ERR) == 0);
	REQUIRE(esc_keyfile_open(key, &stage.master, NO_ERR) == 0);
	return &stage;
}

struct esc_items stage_contents(struct esc_arena *arena) {
	struct esc_items all;
	const struct esc_scan scan = { ESC_STR(""), ESC_STR("") };
	REQUIRE(stage.store->ops->scan(stage.store, &scan, arena, &all, NO_ERR) == 0);
	return all;
}

void stage_reset(struct esc_items contents) {
	ESC_ARENA(arena);
	struct esc_commit commit = { 0 };
	struct esc_items old = stage_contents(&arena);
	for (size_t i = 0; i < old.count; i++)
		esc_commit_write(&commit, &arena,
				 (struct esc_write){ ESC_REMOVE, old.items[i].key });
	for (size_t i = 0; i < contents.count; i++)
		esc_commit_write(&commit, &arena,
				 (struct esc_write){ ESC_PUT, contents.items[i].key,
						     contents.items[i].value });
	REQUIRE(stage.store->ops->commit(stage.store, &commit, &(size_t){ 0 }, NO_ERR) == 0);
}
