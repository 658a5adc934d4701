#include "core/service/eval/evaluation.h"

#include "core/base/debug.h"
#include "core/service/access/grant.h"
#include "core/service/access/imports.h"
#include "core/service/eval/pinned.h"
#include "core/service/eval/provider_error.h"
#include "core/service/txn/transaction.h"

/* A loaded definition. Its address is the identity of its module. */
struct loaded {
	struct esc_module module;
	struct esc_importer importer;
	uint32_t revision; /* of an import */
	bool was_past;     /* it was neither the latest nor tagged */
};

struct esc_import_link {
	const struct esc_importer *grantee; /* NULL if the author's rights allowed it */
	const struct loaded *imported;
};

struct host {
	struct esc_evaluation *evaluation;
	struct loaded *root;
	struct esc_map by_reference; /* so that one evaluation sees one state of each import */
};

static void host_done(struct host *host) {
	esc_map_done(&host->by_reference);
}

static int parse_import(const struct esc_evaluation *evaluation, struct esc_str reference,
			struct esc_ref *ret, struct esc_err *err) {
	struct esc_name org = esc_name_ancestor(&evaluation->record->name, ESC_ORG);
	int rc = esc_ref_parse_import(&org, reference, ret, err);
	/* The store still holds the revision before this one, which would hide the cycle. */
	if (rc == 0 && evaluation->author && esc_version_is_latest(&ret->version) &&
	    esc_name_eq(&ret->name, &evaluation->record->name))
		return esc_fail(err, -EINVAL, "cyclic import: %s would import itself",
				ret->name.text);
	return rc;
}

/* With a caller, the record must be within that caller's reach. */
static int find_record(const struct esc_evaluation *evaluation, const struct esc_caller *caller,
		       const struct esc_name *name, struct esc_cached **ret_held,
		       const struct esc_record **ret, struct esc_err *err) {
	*ret = esc_change_record(evaluation->pending, name);
	if (*ret)
		return 0;
	int rc =
		caller ? esc_authz_reach(evaluation->service, caller, name, ret_held, err)
		       : esc_catalog_record(evaluation->service, name, ESC_BLOCKING, ret_held, err);
	if (rc != 0)
		return rc;
	*ret = (*ret_held)->content;
	return esc_record_must_exist(*ret, err);
}

/* Returns 1 if the stored definition that the author is replacing has the same pin. */
static int is_pinned_already(const struct esc_evaluation *evaluation, const struct esc_ref *pin,
			     struct esc_err *err) {
	const struct esc_record *importer = evaluation->record;
	if (!importer->latest)
		return 0;
	ESC_ARENA(arena);
	struct esc_history history = { 0 };
	int rc = ESC_REPO_CALL(evaluation->service, history, importer, importer->latest, &arena,
			       &history, err);
	return rc != 0 || !history.count ? rc : esc_imports_pin(history.items[0].imports, pin);
}

/* A new pin to a revision number takes the rights that opening that revision does. */
static int check_pin(const struct esc_evaluation *evaluation, const struct esc_ref *pin,
		     const struct esc_record *imported, struct esc_err *err) {
	uint32_t number = pin->version.number;
	if (!number || number > imported->latest || !esc_revision_takes_rwx(imported, number) ||
	    esc_policy_allows(&imported->policy, evaluation->author, ESC_MAY_SAVE))
		return 0;
	int rc = is_pinned_already(evaluation, pin, err);
	return rc != 0 ? ESC_MIN(rc, 0)
		       : esc_authz_revision(imported, evaluation->author, number, err);
}

int esc_evaluation_import(const struct esc_evaluation *evaluation, struct esc_str reference,
			  struct esc_cached **ret_held, const struct esc_record **ret,
			  struct esc_err *err) {
	struct esc_ref ref;
	int rc = parse_import(evaluation, reference, &ref, err);
	if (rc == 0)
		rc = find_record(evaluation, evaluation->author, &ref.name, ret_held, ret, err);
	if (rc == 0)
		rc = esc_authz_rights(*ret, evaluation->author, ESC_MAY_OPEN, err);
	return rc != 0 ? rc : check_pin(evaluation, &ref, *ret, err);
}

/* As esc_evaluation_import(), for an import of a stored definition, which needs a grant. */
static int granted_import(struct esc_evaluation *evaluation, const struct esc_importer *importer,
			  const struct esc_name *name, struct esc_cached **ret_held,
			  const struct esc_record **ret, struct esc_err *err) {
	struct esc_service *service = evaluation->service;
	struct esc_str dependent = esc_str_of(evaluation->record->name.text);
	int rc = esc_cache_depend(&service->cache, dependent, esc_str_of(name->text), err);
	if (rc == 0)
		rc = find_record(evaluation, NULL, name, ret_held, ret, err);
	if (rc != 0 || esc_change_grants(evaluation->pending, &(*ret)->id, &importer->id))
		return rc;
	return esc_grant_check(service, *ret, importer, dependent, &evaluation->is_volatile, err);
}

static void add_subject(struct esc_evaluation *evaluation, const struct esc_record *record) {
	struct esc_ids *subjects = &evaluation->subjects;
	evaluation->modified = ESC_MAX(evaluation->modified, record->modified);
	if (esc_ids_have(*subjects, &record->id))
		return;
	struct esc_id *ids = esc_arena_grow(evaluation->arena, (void *)subjects->items,
					    subjects->count, sizeof(*ids));
	if (ids) {
		ids[subjects->count] = record->id;
		*subjects = (struct esc_ids){ ids, subjects->count + 1 };
	}
}

/* An unsaved definition has the record of its org, and belongs to its author. */
static struct esc_origin origin_of(const struct esc_service *service,
				   const struct esc_record *record, uid_t author) {
	uid_t owner = record->name.level == ESC_ENV ? record->policy.uid : author;
	return (struct esc_origin){
		.name = record->name,
		.id = record->id,
		.flushed = record->flushed,
		.owner = owner,
		.is_foreign = !esc_authz_owns_store(service, &(struct esc_caller){ .uid = owner }),
	};
}

static int fill(struct esc_evaluation *evaluation, const struct esc_record *record,
		struct esc_str label, struct esc_str text, struct loaded *ret,
		struct esc_err *err) {
	add_subject(evaluation, record);
	struct esc_origin *origin = ESC_NEW(evaluation->arena, struct esc_origin, 1);
	*ret = (struct loaded){
		.module = { .document = esc_document_parse(evaluation->arena, label, text),
			    .identity = ret,
			    .origin = origin },
		.importer = { .id = record->id, .owner = record->policy.uid, .name = record->name },
	};
	if (!ret->module.document || !origin)
		return esc_fail_exhausted(err);
	*origin = origin_of(evaluation->service, record, evaluation->user);
	/* A flush of an import reaches the calls that it only passes on. */
	if (!evaluation->origin)
		evaluation->origin = origin;
	evaluation->origin->flushed = ESC_MAX(evaluation->origin->flushed, record->flushed);
	return record->name.level == ESC_ENV
		       ? ESC_REPO_CALL(evaluation->service, cipher, record, evaluation->arena,
				       &ret->module.cipher, err)
		       : 0;
}

/* A check opens no rotator, so it has no use for their states. */
static int take_live_states(const struct esc_evaluation *evaluation, struct esc_revision revision,
			    struct esc_str text, struct esc_module *module, struct esc_err *err) {
	const struct esc_record *record = revision.record;
	if (evaluation->check || revision.number == record->latest ||
	    !module->document->rotation_site_count)
		return 0;
	return esc_pinned_take_states(revision, text, module->cipher, NULL, evaluation->arena,
				      &module->document, err);
}

static int read_import(struct esc_evaluation *evaluation, const struct esc_record *record,
		       const struct esc_version *version, struct esc_str reference,
		       struct loaded *ret, struct esc_err *err) {
	ESC_ARENA(scratch);
	uint32_t revision = 0;
	struct esc_str text = { 0 };
	int rc = esc_record_readable(record, version, &revision, err);
	const struct esc_str *pending =
		rc == 0 ? esc_change_definition(evaluation->pending, &record->id, revision) : NULL;
	if (pending)
		text = *pending;
	else if (rc == 0)
		rc = esc_revision_text(esc_revision_of(evaluation->service, record, revision),
				       &scratch, &text, err);
	if (rc == 0)
		rc = fill(evaluation, record, reference, text, ret, err);
	if (rc == 0)
		rc = take_live_states(evaluation,
				      esc_revision_of(evaluation->service, record, revision), text,
				      &ret->module, err);
	ret->module.is_private = true;
	uid_t owner = record->policy.uid;
	ret->module.is_foreign = owner != 0 && owner != evaluation->record->policy.uid;
	ret->revision = revision;
	ret->was_past = esc_revision_is_past(record, revision);
	return rc;
}

/* `grantee` is the importer, or NULL for an import that the author is writing. */
static int follow(struct host *host, const struct loaded *grantee, struct esc_str reference,
		  struct loaded **ret, struct esc_err *err) {
	struct esc_evaluation *evaluation = host->evaluation;
	struct esc_ref ref;
	ESC_HELD(held);
	const struct esc_record *record = NULL;
	int rc = parse_import(evaluation, reference, &ref, err);
	if (rc == 0)
		rc = grantee ? granted_import(evaluation, &grantee->importer, &ref.name, &held,
					      &record, err)
			     : esc_evaluation_import(evaluation, reference, &held, &record, err);
	if (rc != 0)
		return rc;

	*ret = esc_map_get(&host->by_reference, reference);
	if (*ret)
		return esc_id_eq(&(*ret)->importer.id, &record->id)
			       ? 0
			       : esc_fail(err, -ENOENT, "%s was replaced while it was being read",
					  record->name.text);
	*ret = ESC_NEW(evaluation->arena, struct loaded, 1);
	rc = *ret ? read_import(evaluation, record, &ref.version, reference, *ret, err)
		  : esc_fail_exhausted(err);
	if (rc == 0 && esc_map_put(&host->by_reference,
				   esc_arena_copy(evaluation->arena, reference), *ret) < 0)
		return esc_fail_memory(err);
	return rc;
}

static int load(void *context, const struct esc_module *importer, struct esc_str reference,
		struct esc_module *ret, struct esc_err *err) {
	struct host *host = context;
	struct esc_evaluation *evaluation = host->evaluation;
	bool by_author = evaluation->author && importer->identity == host->root;
	const struct loaded *grantee = by_author ? NULL : importer->identity;
	struct loaded *loaded = NULL;
	int rc = follow(host, grantee, reference, &loaded, err);
	esc_debug("import %s: %s", ESC_QUOTE(reference), esc_debug_outcome(rc));
	if (rc != 0)
		return rc;
	*ret = loaded->module;
	ESC_APPEND(evaluation->arena, evaluation->links.items, evaluation->links.count,
		   (struct esc_import_link){ grantee ? &grantee->importer : NULL, loaded });
	return 0;
}

static int check_link(struct esc_service *service, const struct esc_caller *caller,
		      const struct esc_name *name, const struct esc_import_link *link,
		      struct esc_err *err) {
	const struct esc_importer *imported = &link->imported->importer;
	ESC_HELD(held);
	int rc = link->grantee
			 ? esc_catalog_record(service, &imported->name, ESC_BLOCKING, &held, err)
			 : esc_authz_find(service, caller, &imported->name, ESC_MAY_OPEN, &held,
					  err);
	if (rc != 0)
		return rc;
	const struct esc_record *record = held->content;
	if (!record->exists || !esc_id_eq(&record->id, &imported->id) ||
	    esc_record_retraction(record, link->imported->revision))
		return esc_fail(err, -ENOENT, "an import has been deleted or retracted");
	if (link->grantee)
		return esc_grant_check(service, record, link->grantee, esc_str_of(name->text),
				       &(bool){ false }, err);
	return link->imported->was_past
		       ? esc_authz_revision(record, caller, link->imported->revision, err)
		       : 0;
}

int esc_import_links_check(struct esc_service *service, const struct esc_caller *caller,
			   const struct esc_name *name, struct esc_import_links links,
			   struct esc_err *err) {
	int rc = 0;
	for (size_t i = 0; rc == 0 && i < links.count; i++)
		rc = check_link(service, caller, name, &links.items[i], err);
	if (rc != -EACCES)
		return rc;
	/* The reason may name what a private import imports. */
	esc_err_clear(err);
	return esc_fail(err, rc, "permission denied: an import is no longer allowed");
}

static enum esc_mode mode_of(const struct esc_evaluation *evaluation) {
	if (evaluation->check)
		return ESC_MODE_CHECK;
	return evaluation->resolve_options && evaluation->resolve_options->rotate ? ESC_MODE_ROTATE
										  : ESC_MODE_OPEN;
}

static int run(struct esc_evaluation *evaluation, struct esc_program *program,
	       struct esc_err *err) {
	if (evaluation->resolve_options) {
		evaluation->resolve_options->leases = evaluation->service->leases;
		evaluation->resolve_options->reason = esc_provider_error_reason;
		return esc_resolve(program, evaluation->resolve_options, &evaluation->result, err);
	}
	int rc = esc_program_run(program, &(struct esc_map){ 0 }, evaluation->arena,
				 &evaluation->result, err);
	evaluation->is_volatile |= program->lacks_provider;
	if (rc < 0 || !evaluation->result.pending.count ||
	    esc_diagnostics_have_errors(&evaluation->result.diagnostics))
		return rc;
	struct esc_program *kept = ESC_NEW(evaluation->arena, struct esc_program, 1);
	if (!kept)
		return esc_fail_exhausted(err);
	*kept = *program;
	*program = (struct esc_program){ 0 };
	kept->arena = NULL;
	kept->request.loader = (struct esc_loader){ 0 };
	evaluation->program = kept;
	return 0;
}

/* `revision` is 0 for text that is not a stored one. */
static int evaluate(struct esc_evaluation *evaluation, struct esc_str label, struct esc_str text,
		    uint32_t revision, struct esc_err *err) {
	const struct esc_record *record = evaluation->record;
	ESC_AUTO(host_done)
	struct host host = { .evaluation = evaluation,
			     .root = ESC_NEW(evaluation->arena, struct loaded, 1) };
	if (!host.root)
		return esc_fail_exhausted(err);
	evaluation->origin = NULL;
	evaluation->links = (struct esc_import_links){ 0 };
	int rc = fill(evaluation, record, label, text, host.root, err);
	if (rc == 0 && revision)
		rc = take_live_states(evaluation,
				      esc_revision_of(evaluation->service, record, revision), text,
				      &host.root->module, err);
	if (rc < 0)
		return rc;
	evaluation->root = host.root->module;
	evaluation->root.name = esc_arena_copy(
		evaluation->arena, esc_str_of(esc_name_from(&record->name, ESC_PROJECT)));
	ESC_AUTO(esc_program_done)
	struct esc_program program = {
		.request = {
			.mode = mode_of(evaluation),
			.check_shows_secrets = !evaluation->hides_secrets,
			.rotate_paths = evaluation->rotate_paths.items,
			.rotate_path_count = evaluation->rotate_paths.count,
			.root = evaluation->root,
			.loader = { &host, load },
		},
		.providers = evaluation->service->providers,
		.arena = evaluation->arena,
	};
	evaluation->root.identity = NULL;
	rc = esc_context_make(evaluation->user, esc_name_ancestor(&record->name, ESC_ORG).text,
			      evaluation->lifetime, evaluation->arena, &program.request.context,
			      err);
	return rc < 0 ? rc : run(evaluation, &program, err);
}

int esc_evaluate_text(struct esc_evaluation *evaluation, struct esc_str label, struct esc_str text,
		      struct esc_err *err) {
	return evaluate(evaluation, label, text, 0, err);
}

int esc_evaluate_revision(struct esc_evaluation *evaluation, uint32_t revision,
			  struct esc_err *err) {
	const struct esc_record *record = evaluation->record;
	ESC_ARENA(scratch);
	struct esc_str text = { 0 };
	int rc = esc_revision_text(esc_revision_of(evaluation->service, record, revision), &scratch,
				   &text, err);
	return rc < 0 ? rc
		      : evaluate(evaluation, esc_str_of(record->name.text), text, revision, err);
}
