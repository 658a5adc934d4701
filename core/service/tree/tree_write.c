#include "core/service/tree/tree_write.h"

#include "core/lang/edit/update.h"
#include "core/service/env/env.h"
#include "core/service/env/version.h"
#include "core/service/txn/authz.h"

/* Runs an operation through the backend. The last arguments add to the request. */
#define RUN(tree_change, op, args, result, ...)                                                    \
	(tree_change)                                                                              \
		->service->backend->ops->change(                                                   \
			ESC_OP_TYPED(op, args, result),                                            \
			(struct esc_request){ .service = (tree_change)->service,                   \
					      .caller = (tree_change)->caller,                     \
					      __VA_ARGS__ })

/* The environment that the path is in, and the path's last name as a tag. */
static struct esc_ref ref_of(const struct esc_tree_change *change) {
	struct esc_ref ref = { 0 };
	struct esc_str part = { 0 };
	for (struct esc_str rest = change->path; rest.len;) {
		esc_str_cut(rest, '/', &part, &rest);
		(void)esc_name_append(&ref.name, part, NULL);
	}
	if (change->role == ESC_TAG)
		(void)esc_version_parse(part, &ref.version, NULL);
	return ref;
}

int esc_tree_begin_write(const struct esc_tree_change *change, struct esc_revision_id *ret,
			 struct esc_err *err) {
	struct esc_ref ref = ref_of(change);
	ESC_HELD(held);
	int rc = esc_authz_find(change->service, change->caller, &ref.name, ESC_MAY_SAVE, &held,
				err);
	if (rc != 0)
		return rc;
	const struct esc_record *record = held->content;
	*ret = (struct esc_revision_id){ record->id, record->latest };
	return 0;
}

static void set_write_error(const struct esc_tree_change *change, struct esc_str reason) {
	struct esc_service *service = change->service;
	struct esc_ref ref = ref_of(change);
	struct esc_err ignored = { 0 };
	ESC_HELD(held);
	if (esc_service_sync(service, ESC_BLOCKING, &ignored) < 0 ||
	    esc_catalog_record(service, &ref.name, ESC_BLOCKING, &held, &ignored) != 0)
		return;
	ESC_ARENA(arena);
	if (esc_write_errors_set(&service->write_errors, held->content, reason))
		esc_service_invalidate(service, esc_arena_printf(&arena, "%s/", ref.name.text));
}

/* Adds the reason to any diagnostics. Neither may quote what was written. */
static void reject(const struct esc_tree_change *change, struct esc_buf *text, const char *reason) {
	struct esc_err line = { 0 };
	esc_err_prefix(&line, "a write to %.*s by user %u was refused: %s", (int)change->path.len,
		       change->path.ptr, change->caller->uid, reason);
	esc_service_report(change->service, &line);
	esc_buf_printf(text, "%s\n", line.msg);
	set_write_error(change, esc_buf_str(text));
}

void esc_tree_report_abandoned(const struct esc_tree_change *change, const char *reason) {
	ESC_BUF(text);
	reject(change, &text, reason);
}

static int write_tag(const struct esc_tree_change *change, struct esc_str bytes, bool check_only,
		     struct esc_err *err) {
	struct esc_ref ref = ref_of(change);
	struct esc_str text = esc_str_trim(bytes);
	struct esc_version target;
	uint32_t revision;
	ESC_HELD(held);
	int rc = esc_authz_find(change->service, change->caller, &ref.name, ESC_MAY_SAVE, &held,
				err);
	if (rc != 0)
		return rc;
	text = esc_str_from(text, esc_str_starts(text, "@"));
	if (!text.len || esc_version_parse(text, &target, NULL) < 0 ||
	    esc_record_readable(held->content, &target, &revision, NULL) < 0)
		return esc_fail(err, -EBADMSG,
				"write the number of a revision that is not retracted, or the name "
				"of a tag");
	const struct esc_tag_args args = { .ref = ref, .target = target };
	return check_only ? 0 : RUN(change, esc_tag_op, &args, NULL, .err = err);
}

/* The reason that .esc/errors gives. It replaces each message that may quote the text. */
static const char *reason_for(int rc, const struct esc_err *err) {
	if (rc == -ENOMEM)
		return "its evaluation takes too much memory";
	if (rc == -EINVAL)
		return "it holds a secret that cannot be encrypted, or YAML that cannot be read; "
		       "`escfs env edit -f` shows where";
	return rc == -EACCES || rc == -ENOENT ? "the environment, or one that it refers to, is "
						"closed to that user or does not exist"
					      : err->msg;
}

/* Whether the revision after the base is this text. Sealing it again would give other bytes. */
static bool was_saved(const struct esc_tree_change *change, const struct esc_name *name,
		      struct esc_str text, const struct esc_revision_id *base) {
	const struct esc_backend_ops *backend = change->service->backend->ops;
	struct esc_err ignored = { 0 };
	ESC_ARENA(arena);
	ESC_HELD(held);
	if (esc_authz_find(change->service, change->caller, name, ESC_MAY_SAVE, &held, &ignored) !=
	    0)
		return false;
	const struct esc_record *record = held->content;
	const struct esc_revision next =
		esc_revision_of(change->service, record, base->revision + 1);
	struct esc_str sealed;
	if (!esc_id_eq(&record->id, &base->id) ||
	    backend->definition(&next, false, &arena, &sealed, &ignored) != 0)
		return false;
	/* A server audits decrypting, so it is done only if plaintext has to be compared. */
	struct esc_str clear;
	return esc_definition_matches(text, sealed, sealed) ||
	       (backend->definition(&next, true, &arena, &clear, &ignored) == 0 &&
		esc_definition_matches(text, sealed, clear));
}

int esc_tree_write(const struct esc_tree_change *change, struct esc_str bytes,
		   struct esc_revision_id *base, bool check_only, struct esc_err *err) {
	struct esc_ref ref = ref_of(change);
	ESC_BUF(withheld);
	const struct esc_save_args args = { .name = ref.name,
					    .definition = { .label = ESC_STR(ESC_DEFINITION_FILE),
							    .text = bytes,
							    .expected = base,
							    .unless_unchanged = true,
							    .check_only = check_only } };
	struct esc_revision_id latest;
	int rc = change->role == ESC_TAG ? write_tag(change, bytes, check_only, err)
					 : RUN(change, esc_save_op, &args, &latest,
					       .withheld = &withheld, .err = err);
	if (rc == 0 && change->role != ESC_TAG && base && !check_only)
		base->revision = latest.revision;
	/* A replay is detected after the save, since a dead worker's request may reach a server
	 * late. */
	if (rc < 0 && change->is_replay && change->role == ESC_DEFINITION &&
	    was_saved(change, &ref.name, bytes, base)) {
		esc_err_clear(err);
		base->revision += !check_only;
		return 0;
	}
	if (rc < 0)
		reject(change, &withheld, reason_for(rc, err));
	else if (change->role == ESC_TAG && !check_only) /* a new revision clears it by itself */
		set_write_error(change, ESC_STR(""));
	return rc == -EINVAL || rc == -ENOMEM ? -EBADMSG : rc;
}

static int name_of(const struct esc_tree_change *change, struct esc_name *ret,
		   struct esc_err *err) {
	*ret = (struct esc_name){ 0 };
	int rc = esc_name_extend(ret, change->path, err);
	return rc < 0 && (ret->level == ESC_ENV || memchr(change->path.ptr, '@', change->path.len))
		       ? -EPERM
		       : rc;
}

int esc_tree_make_directory(const struct esc_tree_change *change, struct esc_err *err) {
	struct esc_name name;
	int rc = name_of(change, &name, err);
	if (rc == 0)
		rc = RUN(change, esc_create_op, &(struct esc_create_args){ .name = name }, NULL,
			 .err = err);
	if (rc != -EEXIST || !change->is_replay || name.level != ESC_ENV)
		return rc;
	esc_err_clear(err);
	return change->service->backend->ops->finish_create(change->service, change->caller, &name,
							    err);
}

int esc_tree_remove_directory(const struct esc_tree_change *change, struct esc_err *err) {
	struct esc_name name;
	int rc = name_of(change, &name, err);
	return rc < 0 ? rc : RUN(change, esc_remove_empty_op, &name, NULL, .err = err);
}

int esc_tree_remove_tag(const struct esc_tree_change *change, struct esc_err *err) {
	struct esc_ref ref = ref_of(change);
	return RUN(change, esc_untag_op, &ref, NULL, .err = err);
}
