/* Tells which of a directory's children have changed, from listings with a digest after each name.
 */
#include "core/service/tree/tree.h"

#include "core/base/digest.h"

/* Writes what a value's files would hold. An unknown is described by the calls that it waits for.
 */
static void describe(struct esc_buf *buf, const struct esc_value *value, struct esc_arena *arena) {
	struct esc_calls calls = { 0 };
	const struct esc_value *unknown = esc_value_is_container(value) ? value->rest : value;
	if (unknown && esc_value_pending_calls(unknown, arena, &calls) < 0)
		buf->failed = true;
	for (size_t i = 0; i < calls.count; i++)
		esc_buf_add(buf, calls.items[i]->key);
	if (esc_value_is_scalar(value)) {
		esc_buf_printf(buf, "=%zu:", value->text.len);
		esc_buf_add(buf, value->text);
	}
	for (size_t i = 0; esc_value_is_container(value) && i < value->count && !buf->failed; i++) {
		if (esc_value_child(value, i)->kind == ESC_NULL)
			continue;
		esc_buf_puts(buf, esc_filename_of_child(value, i, ESC_NESTED).text);
		esc_buf_putc(buf, '/');
		describe(buf, esc_value_child(value, i), arena);
		esc_buf_putc(buf, '\0');
	}
}

struct scan {
	struct esc_service *service;
	struct esc_search search;
	struct esc_file directory;
	struct esc_buf scratch;
	struct esc_arena arena;
};

static void scan_done(struct scan *scan) {
	esc_file_done(&scan->directory);
	esc_buf_done(&scan->scratch);
	esc_arena_done(&scan->arena);
}

static struct esc_digest digest_of_value(struct scan *scan, const char *name) {
	const struct esc_value *child = esc_filename_find(scan->directory.value, esc_str_of(name),
							  scan->directory.depth_of_keys);
	esc_buf_clear(&scan->scratch);
	if (child) /* and not a tag */
		describe(&scan->scratch, child, &scan->arena);
	return esc_digest_of(esc_buf_str(&scan->scratch));
}

static struct esc_digest digest_of_file(struct scan *scan, const char *name) {
	struct esc_search search = scan->search;
	search.path = esc_arena_printf(&scan->arena, "%.*s/%s", (int)search.path.len,
				       search.path.ptr, name);
	ESC_FILE(file);
	(void)esc_tree_find(scan->service, &search, &file, &(struct esc_err){ 0 });
	return esc_digest_of(file.bytes);
}

int esc_dir_snapshot_take(struct esc_service *service, struct esc_search search,
			  struct esc_buf *ret, struct esc_err *err) {
	search.blocking = ESC_BLOCKING;
	search.wants_content = true;
	ESC_AUTO(scan_done) struct scan scan = { .service = service, .search = search };
	const struct esc_file *directory = &scan.directory;
	int rc = esc_tree_find(service, &search, &scan.directory, err);
	if (rc < 0 || directory->is_pending)
		return rc < 0 ? rc : ESC_UNRESOLVED;
	struct esc_str listing = directory->type == ESC_DIRECTORY ? directory->bytes : ESC_STR("");
	size_t offset = 0;
	for (struct esc_listed child; esc_listing_next(listing, &offset, &child);) {
		struct esc_digest digest = { 0 };
		if (directory->value)
			digest = digest_of_value(&scan, child.name);
		else if (child.type == ESC_REGULAR)
			digest = digest_of_file(&scan, child.name);
		ret->failed |= scan.scratch.failed;
		esc_listing_add(ret, child.type, "", esc_str_of(child.name));
		esc_buf_add(ret, (struct esc_str){ (const char *)&digest, sizeof(digest) });
	}
	return ret->failed || scan.arena.exhausted ? esc_fail_memory(err) : 0;
}

/* Takes the next child off a snapshot. */
static struct esc_str next_line(struct esc_str *rest, struct esc_str *ret_name) {
	*ret_name = esc_str_of(rest->ptr + 1);
	struct esc_str line =
		esc_str_slice(*rest, 0, ret_name->len + 2 + sizeof(struct esc_digest));
	*rest = esc_str_from(*rest, line.len);
	return line;
}

int esc_dir_snapshot_compare(struct esc_str before, struct esc_str after, struct esc_buf *changed) {
	ESC_AUTO(esc_map_done) struct esc_map old = { 0 };
	struct esc_str name;
	if (esc_str_eq(before, after))
		return 0;
	while (before.len) {
		struct esc_str line = next_line(&before, &name);
		if (esc_map_put(&old, name, (void *)line.ptr) < 0)
			return -ENOMEM;
	}
	size_t kept = 0;
	while (after.len) {
		struct esc_str line = next_line(&after, &name);
		const char *was = esc_map_get(&old, name);
		kept += was != NULL;
		if (!was || memcmp(was, line.ptr, line.len) != 0)
			esc_listing_add(changed, (enum esc_file_type)line.ptr[0], "", name);
	}
	return changed->failed ? -ENOMEM : kept < old.count;
}
