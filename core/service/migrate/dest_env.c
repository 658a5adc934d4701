/* A migration's copy of one environment. */

#include <inttypes.h>

#include "core/base/limits.h"
#include "core/lang/edit/seal.h"
#include "core/service/env/txn_helpers.h"
#include "core/service/migrate/migrate.h"
#include "core/service/migrate/provenance.h"
#include "core/service/runtime/damage.h"

/* The reason of the retraction that stands for a revision which is lost. */
#define LOST "it could not be migrated"

enum {
	BATCH_REVISIONS = 25,
	BATCH_BYTES = 4 * ESC_MIB,
};

/* The revisions that follow `copied`, in clear. A retracted one keeps its number, but has no text.
 */
struct batch {
	const struct esc_source_env *source_env;
	uint32_t copied, count;
	struct esc_str texts[BATCH_REVISIONS];
	bool is_lost[BATCH_REVISIONS];
};

static void report_loss(const struct esc_source_env *source_env, uint32_t revision,
			const char *reason) {
	esc_migration_warn(source_env->migration, ESC_MIGRATION_WARNING_LOSS,
			   &source_env->record.name, "revision %" PRIu32 " is retracted here: %s",
			   revision, reason);
}

static int fetch(struct batch *batch, struct esc_arena *arena, struct esc_err *err) {
	const struct esc_record *from = &batch->source_env->record;
	for (size_t bytes = 0; batch->copied + batch->count < from->latest &&
			       batch->count < BATCH_REVISIONS && bytes < BATCH_BYTES;
	     batch->count++) {
		uint32_t revision = batch->copied + batch->count + 1;
		struct esc_str *text = &batch->texts[batch->count];
		const struct esc_retraction *retraction = esc_record_retraction(from, revision);
		bool is_retracted = retraction;
		if (retraction && esc_str_is(retraction->reason, ESC_SET_ASIDE))
			report_loss(batch->source_env, revision, ESC_SET_ASIDE);
		int rc = is_retracted ? 0
				      : esc_source_env_text(batch->source_env, revision, arena,
							    text, err);
		if (rc < 0)
			return esc_fail(err, rc, "cannot read revision %" PRIu32, revision);
		if (rc > 0)
			report_loss(batch->source_env, revision, err->msg);
		esc_err_clear(err);
		batch->is_lost[batch->count] = rc > 0;
		bytes += text->len;
		if (is_retracted || rc > 0)
			*text = ESC_STR("");
	}
	return 0;
}

static int check_is_copy(const struct esc_provenance *provenance, const struct esc_record *record,
			 struct esc_err *err) {
	if (!record->exists || esc_provenance_is_intact(provenance, record))
		return 0;
	return esc_fail(err, -EEXIST, "%s; to have it copied afresh, remove it here",
			provenance->json ? "it has been edited here since it was copied"
					 : "it exists here, and was not copied from that address");
}

static int add_revisions(struct esc_transaction *transaction, const struct batch *batch,
			 struct esc_err *err) {
	struct esc_record *record = transaction->record;
	const struct esc_cipher *cipher = NULL;
	int rc = esc_transaction_cipher(transaction, record, &cipher, err);
	for (uint32_t i = 0; rc == 0 && i < batch->count; i++) {
		struct esc_revision_info saved = {
			.made = batch->source_env->history.items[batch->copied + i].made,
			.imports = esc_scan_imports(batch->texts[i], transaction->arena),
		};
		struct esc_str sealed = { 0 };
		rc = esc_seal(transaction->arena, esc_str_of(record->name.text), batch->texts[i],
			      cipher, &sealed, err);
		esc_transaction_add_revision(transaction, record, saved, sealed);
	}
	return rc;
}

static void copy_retractions(struct esc_transaction *transaction, const struct batch *batch) {
	const struct esc_record *from = &batch->source_env->record;
	struct esc_record *record = transaction->record;
	struct esc_retraction *all = NULL;
	size_t count = 0;
	for (size_t i = 0; i < from->retraction_count; i++) {
		struct esc_retraction it = from->retractions[i];
		it.last = ESC_MIN(it.last, record->latest);
		if (it.first <= it.last)
			ESC_APPEND(transaction->arena, all, count, it);
	}
	/* What was copied without its text must never open, whatever the source says by now. */
	for (size_t i = 0; i < record->retraction_count; i++)
		if (!esc_record_retraction(from, record->retractions[i].first) ||
		    !esc_record_retraction(from, record->retractions[i].last))
			ESC_APPEND(transaction->arena, all, count, record->retractions[i]);
	for (uint32_t i = 0, revision = batch->copied + 1; i < batch->count; i++, revision++)
		if (batch->is_lost[i])
			ESC_APPEND(transaction->arena, all, count,
				   (struct esc_retraction){ .first = revision,
							    .last = revision,
							    .replacement = from->latest,
							    .reason = ESC_STR(LOST),
							    .made = transaction->stamp });
	record->retractions = all;
	record->retraction_count = count;
}

static const struct esc_tag *tag_named(const struct esc_record *record, struct esc_str name) {
	for (size_t i = 0; i < record->tag_count; i++)
		if (esc_str_eq(record->tags[i].name, name))
			return &record->tags[i];
	return NULL;
}

static void copy_tags(struct esc_transaction *transaction, const struct esc_record *from) {
	struct esc_record *record = transaction->record;
	size_t kept = 0;
	for (size_t i = 0; i < record->tag_count; i++)
		if (tag_named(from, record->tags[i].name))
			record->tags[kept++] = record->tags[i];
		else
			esc_transaction_add(transaction,
					    (struct esc_action){ .kind = ESC_DO_UNTAG,
								 .record = record,
								 .tag = record->tags[i] });
	record->tag_count = kept;
	for (size_t i = 0; i < from->tag_count; i++) {
		const struct esc_tag *here = tag_named(record, from->tags[i].name);
		if (!here || here->revision != from->tags[i].revision)
			esc_transaction_set_tag(transaction, record, from->tags[i]);
	}
	record->labels = from->labels;
	record->label_count = from->label_count;
	record->is_protected = from->is_protected;
	record->history_readable = from->history_readable;
}

static int plan_batch(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct batch *batch = context;
	const struct esc_source_env *source_env = batch->source_env;
	const char *address = source_env->migration->address;
	struct esc_record *record = transaction->record;
	uint64_t before = esc_record_fingerprint(record);
	ESC_PROVENANCE(provenance);
	int rc = esc_provenance_read(transaction->service->repo, record, address,
				     transaction->arena, &provenance, err);
	if (rc == 0)
		rc = check_is_copy(&provenance, record, err);
	if (rc == 0 && record->latest != batch->copied)
		return esc_fail(err, -EBUSY, "another migration is copying it");
	if (rc == 0)
		rc = record->exists ? esc_authz_admin(record, transaction->caller, err)
				    : esc_transaction_create(transaction, record, err);
	if (rc == 0)
		rc = add_revisions(transaction, batch, err);
	if (rc != 0)
		return rc;
	record->created = source_env->history.items[0].made.time;
	copy_retractions(transaction, batch);
	if (record->latest == source_env->record.latest)
		copy_tags(transaction, &source_env->record);
	if (esc_record_fingerprint(record) == before)
		return 0;
	esc_provenance_write(transaction, record, address, &provenance);
	esc_transaction_record(
		transaction, record,
		(struct esc_event){
			.revision = record->latest,
			.detail = esc_arena_printf(transaction->arena, "from %s", address) });
	return 0;
}

/* Gives the latest revision of the copy, or 0 if there is none. It writes nothing. */
static int find_copied_revision(const struct esc_source_env *source_env, uint32_t *ret,
				struct esc_err *err) {
	const struct esc_migration *migration = source_env->migration;
	struct esc_repository *repo = migration->service->repo;
	ESC_ARENA(arena);
	ESC_HELD(held);
	ESC_PROVENANCE(provenance);
	int rc = esc_service_sync(migration->service, ESC_BLOCKING, err);
	if (rc == 0)
		rc = esc_authz_reach(migration->service, migration->caller,
				     &source_env->record.name, &held, err);
	if (rc != 0)
		return rc;
	const struct esc_record *record = held->content;
	struct esc_history last = { 0 };
	rc = esc_provenance_read(repo, record, migration->address, &arena, &provenance, err);
	if (rc == 0)
		rc = check_is_copy(&provenance, record, err);
	if (rc != 0 || !record->exists)
		return rc;
	rc = repo->ops->history(repo, record, record->latest, &arena, &last, err);
	if (rc != 0)
		return rc;
	if (!last.count || record->latest > source_env->record.latest ||
	    last.items[0].made.time != source_env->history.items[record->latest - 1].made.time)
		return esc_fail(err, -EEXIST,
				"the source has another environment of that name by now; to have "
				"that copied, remove the copy here");
	for (size_t i = 0; i < record->retraction_count; i++)
		if (esc_str_is(record->retractions[i].reason, LOST))
			report_loss(source_env, record->retractions[i].first, LOST);
	*ret = record->latest;
	return 0;
}

int esc_dest_env_update(struct esc_migration *migration, const struct esc_name *name,
			struct esc_err *err) {
	ESC_AUTO(esc_source_env_done) struct esc_source_env source_env = { .migration = migration };
	uint32_t copied = 0;
	int rc = esc_source_env_read(&source_env, name, err);
	if (rc == 0 && migration->service)
		rc = find_copied_revision(&source_env, &copied, err);
	for (bool is_done = false; rc == 0 && !is_done;) {
		ESC_ARENA(arena);
		struct batch batch = { .source_env = &source_env, .copied = copied };
		rc = fetch(&batch, &arena, err);
		if (rc == 0 && !migration->is_dry)
			rc = esc_transact(migration->service, migration->caller, name,
					  ESC_MIGRATE_EVENT, plan_batch, &batch, err);
		if (rc != 0)
			return copied ? esc_fail(err, rc, "the copy ends at revision %" PRIu32,
						 copied)
				      : rc;
		copied += batch.count;
		migration->revisions += batch.count;
		migration->progress(migration, name, copied, source_env.record.latest);
		is_done = copied == source_env.record.latest;
	}
	return rc;
}
