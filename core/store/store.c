#include "core/store/store.h"
#include "core/base/buf.h"

int esc_store_unsupported(struct esc_store *store, struct esc_err *err) {
	(void)store;
	return esc_fail(err, -ENOTSUP, "the store does not support this operation");
}

int esc_store_no_quota(struct esc_store *store, struct esc_space *ret, struct esc_err *err) {
	(void)ret;
	return esc_store_unsupported(store, err);
}

void esc_commit_guard(struct esc_commit *commit, struct esc_arena *arena, struct esc_str key,
		      uint64_t version) {
	ESC_APPEND(arena, commit->guards, commit->guard_count, (struct esc_guard){ key, version });
}

void esc_commit_write(struct esc_commit *commit, struct esc_arena *arena, struct esc_write write) {
	ESC_APPEND(arena, commit->writes, commit->write_count, write);
}

void esc_commit_put(struct esc_commit *commit, struct esc_arena *arena, struct esc_str key,
		    struct esc_str value) {
	esc_commit_write(commit, arena,
			 (struct esc_write){ .kind = ESC_PUT, .key = key, .value = value });
}

void esc_commit_announce(struct esc_commit *commit, struct esc_arena *arena, struct esc_str key) {
	esc_commit_write(commit, arena,
			 (struct esc_write){ .kind = ESC_REMOVE, .key = key, .announced = true });
}

bool esc_commit_announces(const struct esc_commit *commit) {
	for (size_t i = 0; i < commit->write_count; i++)
		if (commit->writes[i].announced)
			return true;
	return false;
}

int esc_store_get(struct esc_store *store, struct esc_str key, struct esc_arena *arena,
		  struct esc_item *ret, struct esc_err *err) {
	return arena->exhausted ? esc_fail_memory(err)
				: store->ops->get(store, key, arena, ret, err);
}

int esc_store_scan(struct esc_store *store, struct esc_scan scan, struct esc_arena *arena,
		   struct esc_items *ret, struct esc_err *err) {
	return arena->exhausted ? esc_fail_memory(err)
				: store->ops->scan(store, &scan, arena, ret, err);
}

int esc_store_commit(struct esc_store *store, const struct esc_commit *commit,
		     struct esc_err *err) {
	return store->ops->commit(store, commit, &(size_t){ 0 }, err);
}

int esc_store_each(struct esc_store *store, struct esc_scan scan, esc_item_visitor *visit,
		   void *context, struct esc_err *err) {
	ESC_BUF(last);
	esc_buf_add(&last, scan.after);
	for (;;) {
		ESC_ARENA(arena);
		struct esc_items page = { 0 };
		scan.after = esc_buf_to_arena(&last, &arena);
		int rc = esc_store_scan(store, scan, &arena, &page, err);
		for (size_t i = 0; rc == 0 && i < page.count; i++)
			rc = visit(context, &page.items[i], err);
		if (rc != 0 || !page.count || page.count < scan.limit)
			return rc;
		esc_buf_clear(&last);
		esc_buf_add(&last, page.items[page.count - 1].key);
	}
}
