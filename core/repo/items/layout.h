/* What the repository keeps under which key. Numbers in keys are padded, so that they sort.
 *
 *   meta                        the format, and the audit key, wrapped; see meta.h
 *   record/LEVEL/NAME           an org, a project or an environment. Every change to one rewrites
 *                               this key, and is announced by it.
 *   record/0/NAME/              never stored; announced when the grants on NAME change
 *   record/0/NAME               never stored; announced when a repair changes what NAME holds
 *   gone/NAME                   the name was deleted
 *   env/ID/tag/TAG              a revision number
 *   env/ID/revision/N           who saved it, what it imports, and which chunks hold it
 *   env/ID/chunk/BLOB/I         part of a definition, which is sealed whole under the data key
 *   env/ID/grant/IMPORTER       who let the environment with that id import this one
 *   env/ID/note/NAME            a metadata item, sealed under the data key
 *   note/NAME                   the store's own metadata, sealed under a key derived from the audit
 *                               key, so that the master key wraps nothing more for it
 *   audit/TIME/WRITER/SEQUENCE  an event, after a signature that covers the writer's previous one
 *   chain/WRITER                the writer's last signature, signed, so that a cut tail shows
 *   anchor/WRITER               the same for the last of its entries that has expired
 *   anchor/WRITER/POINT         where the chain resumes after a repair at that point
 *   damaged/RANDOM              the key and the value of an item that a repair has set aside
 *   env/ID/damaged/RANDOM       the same for an item of an environment, with which it is deleted
 *   damaged/env/ID/             the record that these items belonged to has been set aside
 *
 * Values are JSON, except for chunks and metadata. signature.c must know each kind that format 2
 * signs, and owners.c each place where one names a user or a group.
 *
 * Keys and values are built in the caller's arena. Threads may share a repository once it is set
 * up: only its atomic members and its upgrader change after that. */
#pragma once

#include <jansson.h>
#include <stdatomic.h>

#include "core/keys/master.h"
#include "core/model/repository.h"
#include "core/store/store.h"

enum {
	ESC_REPO_FORMAT = 2
};

/* How far a store is upgraded. It only ever moves down this list. */
enum esc_stage {
	ESC_STAGE_UNSIGNED, /* format 1 */
	ESC_STAGE_SIGNING,  /* format 2, but an upgrade has yet to sign some items */
	ESC_STAGE_SIGNED,
};

#define ESC_META ESC_STR("meta")
#define ESC_RECORD_PREFIX "record/"
#define ESC_GONE_PREFIX "gone/"
#define ESC_ENV_PREFIX "env/"
#define ESC_DAMAGED_PREFIX "damaged/"
#define ESC_AUDIT_PREFIX "audit/"
#define ESC_HEAD_PREFIX "chain/"
#define ESC_ANCHOR_PREFIX "anchor/"
#define ESC_KEY_NUMBER "%020lld"

/* For a directory that was in format 1 when it was opened; see upgrade.h. */
struct esc_upgrader {
	const char *directory;
	int lock;
	bool is_automatic;
	atomic_bool is_busy;
	int64_t retry; /* on the steady clock */
};

struct esc_repo {
	struct esc_repository repository;
	struct esc_store *store; /* the signed store, over the engine */
	struct esc_master *master;
	struct esc_key audit_key, signing_key;
	char host[256];

	struct esc_store *engine, signed_store;
	/* As `meta` was last read. */
	_Atomic enum esc_stage stage;
	_Atomic uint64_t meta_version;

	/* These are set before the repository is used. */
	struct esc_arena arena;
	const char *pin_folder, **pins;
	size_t pin_count;
	struct esc_upgrader upgrader;
};

static inline struct esc_repo *esc_repo_of(struct esc_repository *repository) {
	return (struct esc_repo *)repository;
}

#define ESC_JSON(name) ESC_AUTO(json_decrefp) json_t *name

struct esc_str esc_layout_record(struct esc_arena *arena, const struct esc_name *name);
/* The prefix of the records one level down. */
struct esc_str esc_layout_children(struct esc_arena *arena, const struct esc_name *name);
/* The name in a record's key. */
struct esc_str esc_layout_name(struct esc_str key);
struct esc_str esc_layout_grant_changes(struct esc_arena *arena, const struct esc_name *name);
struct esc_str esc_layout_env_changes(struct esc_arena *arena, const struct esc_name *name);
struct esc_str esc_layout_gone(struct esc_arena *arena, const struct esc_name *name);
/* The prefix of all that belongs to an environment. */
struct esc_str esc_layout_env(struct esc_arena *arena, const struct esc_id *id);
/* That prefix in a key, and what follows it. Both are empty for any other key. */
struct esc_str esc_layout_env_prefix(struct esc_str key);
struct esc_str esc_layout_env_part(struct esc_str key);
struct esc_str esc_layout_tag(struct esc_arena *arena, const struct esc_id *id, struct esc_str tag);
struct esc_str esc_layout_revision(struct esc_arena *arena, const struct esc_id *id,
				   uint32_t number);
struct esc_str esc_layout_chunks(struct esc_arena *arena, const struct esc_id *id,
				 const struct esc_id *blob);
/* With no importer, the prefix of them all. */
struct esc_str esc_layout_grant(struct esc_arena *arena, const struct esc_id *imported,
				const struct esc_id *importer);
/* A metadata item of an environment or, with no id, of the store. */
struct esc_str esc_layout_metadata(struct esc_arena *arena, const struct esc_id *id,
				   struct esc_str name);
/* The name in a metadata item's key. */
struct esc_str esc_layout_metadata_name(struct esc_str key);
/* Makes the write that keeps a copy of a damaged item, under a key that nothing reads. */
int esc_layout_set_aside(const struct esc_item *item, struct esc_arena *arena,
			 struct esc_write *ret, struct esc_err *err);
/* The key that says that the items with that prefix are known to have no record. */
struct esc_str esc_layout_orphans(struct esc_arena *arena, struct esc_str prefix);
bool esc_layout_is_aside(struct esc_str key);
bool esc_layout_is_log(struct esc_str key);
/* Whether the change feed can carry this key: that of a record, or of the store's metadata. */
bool esc_layout_is_announced(struct esc_str key);

/* Takes over the JSON. If that is NULL, which is how jansson fails, it exhausts the arena. */
struct esc_str esc_layout_encode(struct esc_arena *arena, json_t *json);
/* Adds who and when to an object, and returns it. */
json_t *esc_layout_author_stamp(json_t *object, struct esc_author_stamp stamp);
/* Only for a stamp that grants nothing: if the user database fails, the user gets an unmapped
 * id. */
struct esc_author_stamp esc_layout_read_author_stamp(const json_t *object);
/* Takes over both, and returns the array, or NULL if either is. */
json_t *esc_layout_append(json_t *array, json_t *item);
/* A missing member is 0 or empty. */
json_int_t esc_layout_integer(const json_t *object, const char *key);
struct esc_str esc_layout_text(const json_t *object, const char *key, struct esc_arena *arena);
/* A copy of a JSON string, or the empty string for anything else. */
struct esc_str esc_layout_copy(const json_t *text, struct esc_arena *arena);
json_t *esc_layout_string(struct esc_str text);
/* NULL if the value is not JSON. */
json_t *esc_layout_decode(struct esc_str value);
/* Copies into `object` the members of its stored form that it lacks, so that those of a newer escfs
 * survive. `optional` lists, with spaces between, members that may be absent on purpose. Returns
 * false if memory is short. */
bool esc_layout_keep_unknown(json_t *object, struct esc_str stored, const char *optional);
int esc_layout_damaged(struct esc_str key, struct esc_err *err);
/* Fails as esc_layout_damaged() does if the store can tell that the item is damaged. */
int esc_layout_check(const struct esc_item *item, struct esc_err *err);

/* As esc_store_get() and esc_store_scan(), but these fail on a damaged item. */
int esc_repo_get(struct esc_repo *repo, struct esc_str key, struct esc_arena *arena,
		 struct esc_item *ret, struct esc_err *err);
int esc_repo_scan(struct esc_repo *repo, struct esc_scan scan, struct esc_arena *arena,
		  struct esc_items *ret, struct esc_err *err);

/* Visits all items but the entries of the log, which are better read in larger pages. */
int esc_repo_each_but_entries(struct esc_repo *repo, esc_item_visitor *visit, void *context,
			      struct esc_err *err);
/* Visits the records of all environments. */
int esc_repo_each_environment(struct esc_repo *repo, esc_item_visitor *visit, void *context,
			      struct esc_err *err);
