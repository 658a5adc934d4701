/* The grants of this host's users. The server knows only the mount's token, so it cannot end an
 * import when the user who added it loses access here. */
#include "client/remote/backend/remote.h"
#include "core/base/limits.h"
#include "core/service/access/imports.h"

/* This note exists once the host has a grant. Until then, no open needs to read any definition. */
#define GRANTS_NOTE ESC_STR("has-grants")
/* What was cached before then depends on this name, that of the list of orgs. */
#define BEFORE_GRANTS ESC_STR("/")

static int plan_grants(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct esc_names *imported = context;
	struct esc_metadata_item metadata;
	int rc = esc_record_must_exist(transaction->record, err);
	if (rc == 0)
		rc = esc_transaction_metadata(transaction, NULL, GRANTS_NOTE, &metadata, err);
	if (rc != 0)
		return rc;
	if (!metadata.version) {
		metadata.value = ESC_STR("true");
		esc_transaction_put_metadata(transaction, NULL, metadata);
	}
	esc_transaction_store(transaction, transaction->record);
	for (size_t i = 0; rc == 0 && i < imported->count; i++) {
		struct esc_name name = { 0 };
		ESC_HELD(held);
		rc = esc_name_extend(&name, imported->items[i], err);
		if (rc == 0)
			rc = esc_authz_find(transaction->service, transaction->caller, &name,
					    ESC_MAY_OPEN, &held, err);
		if (rc == 0)
			rc = esc_grant_add(transaction, held->content, transaction->record, err);
	}
	return rc;
}

int esc_remote_grant(struct esc_service *service, const struct esc_caller *caller,
		     const struct esc_name *importer, struct esc_names imported,
		     struct esc_err *err) {
	if (!imported.count)
		return 0;
	int rc = esc_transact(service, caller, importer, "save", plan_grants, &imported, err);
	esc_service_invalidate(service, BEFORE_GRANTS);
	return rc;
}

struct walk {
	const struct esc_revision *root;
	bool depends_on_groups;
	struct esc_arena arena;
	struct esc_map visited; /* by spelling */
};

static void walk_done(struct walk *walk) {
	esc_map_done(&walk->visited);
	esc_arena_done(&walk->arena);
}

static int visit(struct walk *walk, struct esc_revision revision, size_t depth,
		 struct esc_err *err);

/* An import that is missing, closed to the token or too deep is left for the server to judge. */
static int follow(struct walk *walk, const struct esc_record *importer, struct esc_str reference,
		  size_t depth, struct esc_err *err) {
	struct esc_service *service = walk->root->service;
	struct esc_str dependent = esc_str_of(walk->root->record->name.text);
	struct esc_name org = esc_name_ancestor(&importer->name, ESC_ORG);
	struct esc_ref ref;
	if (esc_ref_parse_import(&org, reference, &ref, NULL) < 0)
		return 0;
	ESC_HELD(held);
	int rc = esc_cache_depend(&service->cache, dependent, esc_str_of(ref.name.text), err);
	if (rc == 0)
		rc = esc_catalog_record(service, &ref.name, ESC_BLOCKING, &held, err);
	if (rc != 0)
		return rc;
	struct esc_revision revision = { .service = service, .record = held->content };
	if (!revision.record->exists || revision.record->is_closed)
		return 0;
	rc = esc_grant_check(service, revision.record,
			     &(struct esc_importer){ .id = importer->id,
						     .owner = importer->policy.uid,
						     .name = importer->name },
			     dependent, &walk->depends_on_groups, err);
	/* The names in a private import are not for the readers of the root. */
	if (rc == -EACCES && depth) {
		esc_err_clear(err);
		return esc_fail(err, rc,
				"an import has lost access to one of its own imports; opening it "
				"says which");
	}
	if (rc != 0 || depth >= ESC_IMPORT_DEPTH_MAX || esc_map_get(&walk->visited, reference) ||
	    esc_record_readable(revision.record, &ref.version, &revision.number, NULL) < 0)
		return rc;
	return esc_map_put(&walk->visited, reference, walk) < 0
		       ? esc_fail_memory(err)
		       : visit(walk, revision, depth + 1, err);
}

static int visit(struct walk *walk, struct esc_revision revision, size_t depth,
		 struct esc_err *err) {
	ESC_HELD(text);
	int rc = esc_revision_definition(revision, ESC_BLOCKING, &text, err);
	if (rc != 0)
		return rc;
	ESC_ARENA(parsed);
	struct esc_names imports =
		esc_imports_of(esc_document_parse(&parsed, esc_str_of(revision.record->name.text),
						  *(const struct esc_str *)text->content),
			       &walk->arena);
	esc_arena_done(&parsed);
	rc = walk->arena.exhausted ? esc_fail_exhausted(err) : 0;
	for (size_t i = 0; rc == 0 && i < imports.count; i++)
		rc = follow(walk, revision.record, imports.items[i], depth, err);
	return rc;
}

int esc_remote_check_grants(const struct esc_revision *revision, bool *depends_on_groups,
			    struct esc_err *err) {
	struct esc_repository *repo = revision->service->repo;
	ESC_AUTO(walk_done) struct walk walk = { .root = revision };
	struct esc_metadata_item metadata;
	int rc = repo->ops->metadata(repo, NULL, GRANTS_NOTE, &walk.arena, &metadata, err);
	if (rc == 0)
		rc = metadata.version ? visit(&walk, *revision, 0, err)
				      : esc_cache_depend(&revision->service->cache,
							 esc_str_of(revision->record->name.text),
							 BEFORE_GRANTS, err);
	*depends_on_groups |= walk.depends_on_groups;
	return rc;
}
