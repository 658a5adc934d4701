/* A repository that is empty and stays so, with a log that discards its events. A command that
 * follows a server's environment uses it, since it serves one user and the server has its own log.
 * It has no state, so threads may share it. */
#include "client/remote/backend/backend.h"

#include <sys/eventfd.h>

/* NOLINTBEGIN(misc-unused-parameters): an empty repository has no use for most arguments */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static int record(struct esc_repository *repo, const struct esc_name *name, struct esc_arena *arena,
		  struct esc_record *ret, struct esc_err *err) {
	*ret = (struct esc_record){ .name = *name };
	return 0;
}

static int children(struct esc_repository *repo, const struct esc_name *name,
		    struct esc_arena *arena, struct esc_names *ret, struct esc_err *err) {
	*ret = (struct esc_names){ 0 };
	return 0;
}

static int definition(struct esc_repository *repo, const struct esc_record *record,
		      uint32_t revision, struct esc_arena *arena, struct esc_str *ret,
		      struct esc_err *err) {
	return -ENOENT;
}

static int cipher(struct esc_repository *repo, const struct esc_record *record,
		  struct esc_arena *arena, const struct esc_cipher **ret, struct esc_err *err) {
	return -ENOENT;
}

static int history(struct esc_repository *repo, const struct esc_record *record, uint32_t first,
		   struct esc_arena *arena, struct esc_history *ret, struct esc_err *err) {
	*ret = (struct esc_history){ 0 };
	return 0;
}

static bool is_damaged(struct esc_repository *repo, const struct esc_record *record,
		       uint32_t revision) {
	return false;
}

static int grants(struct esc_repository *repo, const struct esc_id *imported,
		  const struct esc_id *importer, struct esc_arena *arena, struct esc_grants *ret,
		  struct esc_err *err) {
	*ret = (struct esc_grants){ 0 };
	return 0;
}

static int metadata(struct esc_repository *repo, const struct esc_record *record,
		    struct esc_str name, struct esc_arena *arena, struct esc_metadata_item *ret,
		    struct esc_err *err) {
	*ret = (struct esc_metadata_item){ .name = name };
	return 0;
}

static int metadata_items(struct esc_repository *repo, const struct esc_record *record,
			  struct esc_str prefix, struct esc_arena *arena,
			  struct esc_metadata_items *ret, struct esc_err *err) {
	*ret = (struct esc_metadata_items){ 0 };
	return 0;
}

static int init_record(struct esc_repository *repo, struct esc_record *record,
		       struct esc_arena *arena, struct esc_err *err) {
	return 0;
}

static int commit(struct esc_repository *repo, const struct esc_change *change,
		  struct esc_err *err) {
	return esc_fail(err, -EROFS, "there is nowhere to keep a policy");
}

static bool has_changed(struct esc_repository *repo, uint64_t position) {
	return false;
}

static int changes(struct esc_repository *repo, uint64_t since, struct esc_arena *arena,
		   struct esc_changes *ret, struct esc_err *err) {
	*ret = (struct esc_changes){ .position = since };
	return 0;
}

static int watch(struct esc_repository *repo, struct esc_err *err) {
	int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	return fd < 0 ? esc_fail_errno(err, "cannot make a descriptor") : fd;
}

static bool needs_upgrade(struct esc_repository *repo) {
	return false;
}

static void destroy(struct esc_repository *repo) {
}

static int append(struct esc_repository *repo, const struct esc_event *events, size_t count,
		  struct esc_err *err) {
	return (int)count;
}

static int read_log(struct esc_repository *repo, int64_t since, struct esc_log_paging *paging,
		    esc_event_visitor *visit, void *context, struct esc_err *err) {
	return 0;
}

static int verify(struct esc_repository *repo, uint64_t *ret_count, struct esc_err *err) {
	*ret_count = 0;
	return 0;
}

static int expire(struct esc_repository *repo, int64_t retention, struct esc_err *err) {
	return 0;
}

static int trusted_time(struct esc_repository *repo, int64_t *ret, struct esc_err *err) {
	*ret = esc_clock_wall();
	return 0;
}
/* NOLINTEND(misc-unused-parameters) */

struct esc_repository *esc_null_repo(void) {
	static const struct esc_repository_ops ops = {
		.record = record,
		.children = children,
		.definition = definition,
		.cipher = cipher,
		.history = history,
		.is_damaged = is_damaged,
		.grants = grants,
		.metadata = metadata,
		.metadata_items = metadata_items,
		.init_record = init_record,
		.commit = commit,
		.has_changed = has_changed,
		.changes = changes,
		.watch = watch,
		.needs_upgrade = needs_upgrade,
		.destroy = destroy,
	};
	static const struct esc_log_ops log = { .append = append,
						.read = read_log,
						.verify = verify,
						.expire = expire,
						.trusted_time = trusted_time };
	static struct esc_repository repo = { .ops = &ops, .log = &log };
	return &repo;
}
