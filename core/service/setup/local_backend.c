#include "core/service/setup/local_backend.h"

#include "core/lang/edit/seal.h"
#include "core/service/env/referrer.h"
#include "core/service/eval/snapshot.h"
#include "core/service/token/token_list.h"

static int record(struct esc_service *service, const struct esc_name *name, struct esc_arena *arena,
		  struct esc_record *ret, struct esc_err *err) {
	return ESC_REPO_CALL(service, record, name, arena, ret, err);
}

static int children(struct esc_service *service, const struct esc_name *name,
		    struct esc_arena *arena, struct esc_names *ret, struct esc_err *err) {
	return ESC_REPO_CALL(service, children, name, arena, ret, err);
}

static int history(struct esc_service *service, const struct esc_record *record,
		   struct esc_arena *arena, struct esc_history *ret, struct esc_err *err) {
	return ESC_REPO_CALL(service, history, record, 1, arena, ret, err);
}

static int init_record(struct esc_service *service, struct esc_record *record,
		       struct esc_arena *arena, struct esc_err *err) {
	return ESC_REPO_CALL(service, init_record, record, arena, err);
}

static int definition(const struct esc_revision *revision, bool decrypt, struct esc_arena *arena,
		      struct esc_str *ret, struct esc_err *err) {
	int rc = ESC_REPO_CALL(revision->service, definition, revision->record, revision->number,
			       arena, ret, err);
	if (rc != 0 || !decrypt)
		return rc;
	const struct esc_cipher *cipher;
	rc = ESC_REPO_CALL(revision->service, cipher, revision->record, arena, &cipher, err);
	return rc != 0 ? rc : esc_unseal(arena, ESC_STR(""), *ret, cipher, ret, err);
}

static int referrers(struct esc_service *service, const struct esc_record *record,
		     struct esc_arena *arena, struct esc_referrers *ret, struct esc_err *err) {
	return esc_record_referrers(service, record, false, arena, ret, err);
}

/* An environment and its policy are created in one commit, so nothing is left to do. */
static int finish_create(struct esc_service *service, const struct esc_caller *caller,
			 const struct esc_name *name, struct esc_err *err) {
	(void)service, (void)caller, (void)name, (void)err;
	return 0;
}

static bool has_changed(struct esc_service *service, uint64_t position) {
	return ESC_REPO_CALL(service, has_changed, position);
}

static int changes(struct esc_service *service, uint64_t since, struct esc_arena *arena,
		   struct esc_changes *ret, struct esc_err *err) {
	int rc = ESC_REPO_CALL(service, changes, since, arena, ret, err);
	if (rc == 0)
		esc_token_lists_invalidate(service, ret);
	return rc;
}

static int watch(struct esc_service *service, struct esc_err *err) {
	return ESC_REPO_CALL(service, watch, err);
}

static struct esc_backend_health health(struct esc_service *service) {
	return (struct esc_backend_health){ .needs_upgrade =
						    esc_repository_needs_upgrade(service->repo) };
}

static const struct esc_backend_ops ops = {
	.record = record,
	.children = children,
	.history = history,
	.init_record = init_record,
	.definition = definition,
	.snapshot = esc_snapshot_evaluate,
	.referrers = referrers,
	.change = esc_dispatch,
	.finish_create = finish_create,
	.has_changed = has_changed,
	.changes = changes,
	.watch = watch,
	.health = health,
};

const struct esc_backend esc_local_backend = {
	.ops = &ops,
	.has_all_grants = true,
	.has_local_authors = true,
	.marks_secret_keys = true,
};
