#include "core/service/rotation/journal.h"

#include "core/base/digest.h"
#include "core/service/env/txn_helpers.h"
#include "core/service/rotation/lock.h"

static struct esc_str fingerprint(struct esc_arena *arena, struct esc_str bytes) {
	struct esc_digest digest = esc_digest_of(bytes);
	char text[2 * sizeof(digest.bytes) + 1];
	esc_hex(digest.bytes, sizeof(digest.bytes), text);
	return esc_arena_copy(arena, esc_str_of(text));
}

static struct esc_str state_fingerprint(struct esc_arena *arena, const struct esc_value *state) {
	ESC_BUF(key);
	esc_value_write_key(&key, state);
	return fingerprint(arena, esc_buf_to_arena(&key, arena));
}

static int read_item(struct esc_transaction *transaction, struct esc_str path,
		     struct esc_metadata_item *ret, struct esc_err *err) {
	struct esc_str name = esc_arena_printf(transaction->arena, "rotation/pending/%s",
					       fingerprint(transaction->arena, path).ptr);
	return esc_transaction_metadata(transaction, transaction->record, name, ret, err);
}

/* The record as it is stored. */
struct entry {
	struct esc_metadata_item metadata;
	const struct esc_cipher *cipher;
	const struct esc_value *fields; /* NULL if there is none */
};

static int read_entry(const struct esc_journal *journal, struct esc_transaction *transaction,
		      struct entry *ret, struct esc_err *err) {
	*ret = (struct entry){ 0 };
	int rc = read_item(transaction, journal->path, &ret->metadata, err);
	if (rc == 0)
		rc = esc_transaction_cipher(transaction, transaction->record, &ret->cipher, err);
	if (rc == 0 && ret->metadata.version)
		rc = esc_value_unpack(transaction->arena, ret->cipher, ret->metadata.value,
				      &ret->fields, err);
	return rc;
}

static bool field_is(const struct entry *entry, const char *key, struct esc_str text) {
	const struct esc_value *field = esc_value_member(entry->fields, esc_str_of(key));
	return field && field->kind == ESC_STRING && esc_str_eq(field->text, text);
}

static int write_entry(const struct esc_journal *journal, struct esc_transaction *transaction,
		       struct entry entry, struct esc_err *err) {
	const struct esc_value_builder maker = { .arena = transaction->arena };
	const struct esc_invocation *call = journal->call;
	const struct esc_member fields[] = {
		{ ESC_STR("holder"), esc_make_string(&maker, esc_str_of(journal->lock->token)) },
		{ ESC_STR("rotator"), esc_make_string(&maker, esc_str_of(call->name)) },
		{ ESC_STR("from"),
		  esc_make_string(&maker, state_fingerprint(maker.arena, call->state)) },
		{ ESC_STR("memo"), journal->memo ? journal->memo : &esc_null },
		{ ESC_STR("result"), journal->result ? journal->result : &esc_null },
	};
	int rc = esc_value_pack(maker.arena, entry.cipher,
				esc_make_object(&maker, fields, ESC_COUNT(fields)),
				&entry.metadata.value, err);
	/* A record that does not read back would stop every later rotation. */
	if (rc == 0)
		rc = esc_value_unpack(maker.arena, entry.cipher, entry.metadata.value,
				      &entry.fields, err);
	if (rc == 0)
		esc_transaction_put_metadata(transaction, transaction->record, entry.metadata);
	return rc;
}

static const struct esc_value *recall(const struct esc_journal *journal, const struct entry *entry,
				      const char *key) {
	const struct esc_value *field = esc_value_member(entry->fields, esc_str_of(key));
	if (!field || field->kind != ESC_OBJECT ||
	    !field_is(entry, "rotator", esc_str_of(journal->call->name)))
		return NULL;
	return esc_make_copy(&(struct esc_value_builder){ .arena = journal->call->arena }, field);
}

static int plan_begin(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	struct esc_journal *journal = context;
	const struct esc_value *state = journal->call->state;
	struct entry entry;
	int rc = esc_rotation_lock_renew(journal->lock, transaction, err);
	if (rc == 0)
		rc = read_entry(journal, transaction, &entry, err);
	if (rc != 0)
		return rc;
	/* Any other state was put there on purpose since. */
	bool follows = state->kind == ESC_NULL ||
		       field_is(&entry, "from", state_fingerprint(transaction->arena, state));
	journal->memo = recall(journal, &entry, "memo");
	journal->result = follows ? recall(journal, &entry, "result") : NULL;
	return journal->call->arena->exhausted ? esc_fail_exhausted(err)
					       : write_entry(journal, transaction, entry, err);
}

int esc_journal_begin(struct esc_journal *journal, struct esc_err *err) {
	return esc_rotation_lock_transact(journal->lock, plan_begin, journal, err);
}

/* A result is kept even after the lock is lost, unless the lock's new holder has reached this path.
 */
static int plan_update(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct esc_journal *journal = context;
	struct entry entry;
	int rc = read_entry(journal, transaction, &entry, err);
	if (rc == 0 &&
	    !(journal->result && field_is(&entry, "holder", esc_str_of(journal->lock->token))))
		rc = esc_rotation_lock_renew(journal->lock, transaction, err);
	return rc != 0 ? rc : write_entry(journal, transaction, entry, err);
}

const struct esc_value *esc_journal_memo(const struct esc_invocation *call) {
	return call->journal ? call->journal->memo : NULL;
}

int esc_journal_commit(struct esc_invocation *call, const struct esc_value *memo,
		       struct esc_err *err) {
	if (!call->journal)
		return esc_fail(err, -ENOTSUP, "it rotates only in an environment that is saved");
	call->journal->memo = memo;
	return esc_rotation_lock_transact(call->journal->lock, plan_update, call->journal, err);
}

int esc_journal_succeed(struct esc_journal *journal, struct esc_err *err) {
	journal->result = journal->call->value;
	return esc_rotation_lock_transact(journal->lock, plan_update, journal, err);
}

int esc_journal_remove(struct esc_transaction *transaction, struct esc_str path,
		       struct esc_err *err) {
	struct esc_metadata_item metadata;
	int rc = read_item(transaction, path, &metadata, err);
	if (rc == 0 && metadata.version)
		esc_transaction_remove_metadata(transaction, transaction->record, metadata);
	return rc;
}
