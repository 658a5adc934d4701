/* Reading and encoding each kind of item that layout.h lists. The functions named esc_repo_*
 * implement the operations of core/model/repository.h, which documents them.
 * Ownership: arguments are borrowed, and results live in the arena. Any thread may call. */
#pragma once

#include "core/repo/items/layout.h"

/* record.c: records and their tags. */

int esc_repo_record(struct esc_repository *repository, const struct esc_name *name,
		    struct esc_arena *arena, struct esc_record *ret, struct esc_err *err);
int esc_repo_children(struct esc_repository *repository, const struct esc_name *name,
		      struct esc_arena *arena, struct esc_names *ret, struct esc_err *err);
/* Fills in all but the name, the version and the tags. -EBADMSG, with no message, if it is damaged.
 */
int esc_record_decode(struct esc_str value, struct esc_arena *arena, struct esc_record *record,
		      struct esc_err *err);
/* Extracts a record's id, even if the rest of the record is damaged. */
bool esc_record_guess_id(struct esc_str value, struct esc_id *ret);
/* -ENOTSUP if writing it would lose what a newer escfs has stored, or store what an older one,
 * which may share the store, would lose. */
int esc_record_check_writable(const struct esc_repo *repo, const struct esc_record *record,
			      struct esc_err *err);
struct esc_str esc_record_encode(struct esc_arena *arena, const struct esc_record *record);

/* datakey.c: each environment's own key, which the master key wraps. */

int esc_repo_init_record(struct esc_repository *repository, struct esc_record *record,
			 struct esc_arena *arena, struct esc_err *err);
int esc_repo_cipher(struct esc_repository *repository, const struct esc_record *record,
		    struct esc_arena *arena, const struct esc_cipher **ret, struct esc_err *err);
int esc_data_key(struct esc_repo *repo, const struct esc_record *record, struct esc_key *ret,
		 struct esc_err *err);
/* The same, given the environment's id as text. -EBADMSG, with no message, if the key is
 * damaged. */
int esc_data_key_unwrap(struct esc_repo *repo, struct esc_str id, struct esc_str wrapped,
			struct esc_key *ret, struct esc_err *err);

/* revision.c and orphans.c: definitions, and the chunks that hold them. */

/* The placeholder for a revision that a repair has set aside, which keeps the history unbroken. */
struct esc_str esc_revision_lost(struct esc_arena *arena, uint32_t number,
				 struct esc_author_stamp stamp);
/* -EBADMSG, with no message, unless the item is that revision and its definition opens, or it is
 * known to be lost. */
int esc_revision_verify(struct esc_repo *repo, const struct esc_record *record,
			const struct esc_key *data_key, uint32_t number,
			const struct esc_item *item, struct esc_err *err);
int esc_repo_definition(struct esc_repository *repository, const struct esc_record *record,
			uint32_t revision, struct esc_arena *arena, struct esc_str *ret,
			struct esc_err *err);
int esc_repo_history(struct esc_repository *repository, const struct esc_record *record,
		     uint32_t first, struct esc_arena *arena, struct esc_history *ret,
		     struct esc_err *err);
bool esc_repo_is_damaged(struct esc_repository *repository, const struct esc_record *record,
			 uint32_t revision);

/* Adds the revision to `commit` and its chunks to `chunks`. Nothing is stored. */
int esc_revision_prepare(struct esc_repo *repo, const struct esc_action *action,
			 struct esc_arena *arena, struct esc_commit *commit,
			 struct esc_commit *chunks, struct esc_err *err);

/* Adds the removal of an environment's orphaned chunks to a commit that stores its record. A save
 * that is still writing them has read the record earlier, so that commit makes it start again.
 * `stored_count` is how many revisions the store has. After a failure it adds nothing. */
void esc_orphans_remove(struct esc_repo *repo, const struct esc_id *id, uint32_t stored_count,
			struct esc_arena *arena, struct esc_commit *commit);

/* grant.c */

struct esc_str esc_grant_encode(struct esc_arena *arena, const struct esc_grant *grant);
bool esc_grant_is_malformed(struct esc_str value);
int esc_repo_grants(struct esc_repository *repository, const struct esc_id *imported,
		    const struct esc_id *importer, struct esc_arena *arena, struct esc_grants *ret,
		    struct esc_err *err);

/* metadata.c */

/* The key that seals the metadata of an environment or, with no record, of the store. */
int esc_metadata_key(struct esc_repo *repo, const struct esc_record *record, struct esc_key *ret,
		     struct esc_err *err);
int esc_repo_metadata(struct esc_repository *repository, const struct esc_record *record,
		      struct esc_str name, struct esc_arena *arena, struct esc_metadata_item *ret,
		      struct esc_err *err);
int esc_repo_metadata_items(struct esc_repository *repository, const struct esc_record *record,
			    struct esc_str prefix, struct esc_arena *arena,
			    struct esc_metadata_items *ret, struct esc_err *err);

/* Adds the write or removal of a metadata item to `commit`. Nothing is stored yet. */
int esc_metadata_prepare(struct esc_repo *repo, const struct esc_action *action,
			 struct esc_arena *arena, struct esc_commit *commit, struct esc_err *err);

/* event.c: the entries of the audit log. */

struct esc_str esc_event_encode(struct esc_arena *arena, const struct esc_event *event,
				struct esc_str host, int64_t measured);
bool esc_event_decode(struct esc_str value, struct esc_arena *arena, struct esc_event *ret);

/* The time of an entry's event, and the measured time at which it was written (see log/clock.c).
 * Each is 0 if the entry lacks it. */
struct esc_entry_times {
	int64_t wall, measured;
};

struct esc_entry_times esc_entry_times(const struct esc_item *entry);

/* signed_store.c */

/* Sets repo->store to wrap repo->engine. Freeing the wrapper does not free the engine. */
void esc_signed_store_init(struct esc_repo *repo);
