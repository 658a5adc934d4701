/* A repository: records, revisions, grants and metadata items as this host or its etcd stores them,
 * and the audit log that is committed with them. It applies no rule of access. For a mount of a
 * service it is the host's own state, which holds policies and grants but no definition. Ownership:
 * arguments are borrowed for the call; results live in the arena. Threads: a repository may be
 * shared. */
#pragma once

#include "core/base/cipher.h"
#include "core/model/metadata.h"
#include "core/model/record.h"

/* One part of a change. */
struct esc_action {
	enum esc_action_kind {
		/* These hold only if the record is still at the version that was read. */
		ESC_DO_STORE,  /* the record as it stands here, but for its tags */
		ESC_DO_DELETE, /* the record and all that belongs to it */
		/* These go with an ESC_DO_STORE of the record. */
		ESC_DO_REVISION,
		ESC_DO_TAG,
		ESC_DO_UNTAG,
		/* For these the record is the one imported. They go with an ESC_DO_STORE of either.
		 */
		ESC_DO_GRANT,
		ESC_DO_REVOKE,
		/* The record is the metadata item's environment, or NULL for the store. These need
		 * no other action. They hold only if the metadata item, and its environment, are
		 * still at the versions that were read. */
		ESC_DO_PUT_METADATA,
		ESC_DO_REMOVE_METADATA,
	} kind;
	const struct esc_record *record;
	union {
		struct {
			struct esc_revision_info saved;
			struct esc_str text;
		};
		struct esc_tag tag;
		const struct esc_grant *grant;
		struct esc_metadata_item metadata;
	};
};

/* A change is committed whole, together with its entries in the audit log, or not at all. */
struct esc_change {
	struct esc_action *actions;
	size_t count;
	struct esc_event *events;
	size_t event_count;
};

/* The records that changed after some position, and "NAME/" where NAME's grants did. */
struct esc_changes {
	uint64_t position;
	bool everything;
	struct esc_names names;
	struct esc_names
		metadata_items; /* the names of those that changed, if they were announced */
};

struct esc_repository {
	const struct esc_repository_ops *ops;
	const struct esc_log_ops *log;
	bool is_shared; /* by hosts, so a metadata item must name its users; see owner.h */
};

struct esc_repository_ops {
	int (*record)(struct esc_repository *repo, const struct esc_name *name,
		      struct esc_arena *arena, struct esc_record *ret, struct esc_err *err);
	/* The last part of each name one level down, in order. */
	int (*children)(struct esc_repository *repo, const struct esc_name *name,
			struct esc_arena *arena, struct esc_names *ret, struct esc_err *err);
	/* -ENOENT if there is no such revision. */
	int (*definition)(struct esc_repository *repo, const struct esc_record *record,
			  uint32_t revision, struct esc_arena *arena, struct esc_str *ret,
			  struct esc_err *err);
	/* Seals and opens the secrets of this environment alone. */
	int (*cipher)(struct esc_repository *repo, const struct esc_record *record,
		      struct esc_arena *arena, const struct esc_cipher **ret, struct esc_err *err);
	/* The revisions from `first` on, oldest first. */
	int (*history)(struct esc_repository *repo, const struct esc_record *record, uint32_t first,
		       struct esc_arena *arena, struct esc_history *ret, struct esc_err *err);
	/* Whether the store was read, and that revision is damaged or set aside. */
	bool (*is_damaged)(struct esc_repository *repo, const struct esc_record *record,
			   uint32_t revision);
	/* The grants on an environment: all, or the one of an importer that is not NULL. Those of
	 * deleted importers may be among them. */
	int (*grants)(struct esc_repository *repo, const struct esc_id *imported,
		      const struct esc_id *importer, struct esc_arena *arena,
		      struct esc_grants *ret, struct esc_err *err);
	/* A metadata item of an environment or, with no record, of the store. An absent one is no
	 * error. */
	int (*metadata)(struct esc_repository *repo, const struct esc_record *record,
			struct esc_str name, struct esc_arena *arena, struct esc_metadata_item *ret,
			struct esc_err *err);
	/* All of those whose names start with the prefix, in order. */
	int (*metadata_items)(struct esc_repository *repo, const struct esc_record *record,
			      struct esc_str prefix, struct esc_arena *arena,
			      struct esc_metadata_items *ret, struct esc_err *err);

	/* Gives a record that does not exist yet its id and its key. Nothing is stored. */
	int (*init_record)(struct esc_repository *repo, struct esc_record *record,
			   struct esc_arena *arena, struct esc_err *err);
	/* Durable on return. ESC_CAS_FAILED, with no message, if a record or a metadata item has
	 * changed. */
	int (*commit)(struct esc_repository *repo, const struct esc_change *change,
		      struct esc_err *err);

	/* Never waits. False only if no commit that has returned lies beyond the position. */
	bool (*has_changed)(struct esc_repository *repo, uint64_t position);
	/* Start from position 0. */
	int (*changes)(struct esc_repository *repo, uint64_t since, struct esc_arena *arena,
		       struct esc_changes *ret, struct esc_err *err);
	/* A new non-blocking descriptor with something to read, and discard, after a change. */
	int (*watch)(struct esc_repository *repo, struct esc_err *err);
	/* Whether the store is still in format 1, or part of the way to format 2. Never waits. */
	bool (*needs_upgrade)(struct esc_repository *repo);
	void (*destroy)(struct esc_repository *repo);
};

struct esc_log_ops {
	/* Appends some of the events, durably, and returns how many: one at least. */
	int (*append)(struct esc_repository *repo, const struct esc_event *events, size_t count,
		      struct esc_err *err);
	/* In the order of their times, except for any that an outage kept from being written.
	 * `paging` is NULL to read to the end. */
	int (*read)(struct esc_repository *repo, int64_t since, struct esc_log_paging *paging,
		    esc_event_visitor *visit, void *context, struct esc_err *err);
	/* Counts the entries, or says with -EBADMSG where the log was tampered with. */
	int (*verify)(struct esc_repository *repo, uint64_t *ret_count, struct esc_err *err);
	/* Removes the entries that are older than `retention`. */
	int (*expire)(struct esc_repository *repo, int64_t retention, struct esc_err *err);
	/* The time of day, limited by the log's entries, so a clock that jumps ahead does not move
	 * it. */
	int (*trusted_time)(struct esc_repository *repo, int64_t *ret, struct esc_err *err);
};

#define ESC_UPGRADE_DUE                                                                            \
	"the store is still in format 1, which is not authenticated; run `escfs upgrade`"

static inline bool esc_repository_needs_upgrade(struct esc_repository *repo) {
	return repo->ops->needs_upgrade(repo);
}

static inline void esc_repository_free(struct esc_repository *repo) {
	if (repo)
		repo->ops->destroy(repo);
}
