/* Where environments come from. A source keeps what it is given and applies no rule of access.
 * Ownership: arguments are borrowed for the call; results live in the arena.
 * Threads: a source may be shared. */
#pragma once

#include "core/base/arena.h"
#include "core/lang/cipher.h"
#include "core/source/event.h"
#include "core/source/name.h"
#include "core/source/policy.h"

struct esc_tag {
	struct esc_str name;
	uint32_t revision;
};

/* What is known under a name: an org, a project, an environment, or nothing. */
struct esc_record {
	struct esc_name name;
	bool exists;
	bool was_deleted; /* it does not exist, but it did */
	uint64_t version; /* differs after every change */
	struct esc_id id;
	struct esc_policy policy;
	int64_t created, modified;

	/* Environments only. */
	uint32_t latest;
	struct esc_tag *tags; /* by name */
	size_t tag_count;
	struct esc_str key; /* the data key, wrapped */
};

/* One part of a change. It holds only if its record is still at the version that was read. */
struct esc_action {
	enum esc_action_kind {
		ESC_DO_RELY,   /* changes nothing */
		ESC_DO_STORE,  /* the record as it stands here */
		ESC_DO_DELETE, /* the record and all that belongs to it */
		/* These go with an ESC_DO_STORE of the same record. */
		ESC_DO_REVISION,
		ESC_DO_TAG,
		ESC_DO_GRANT,
	} kind;
	const struct esc_record *record;
	uint32_t revision;             /* REVISION, TAG */
	struct esc_str text;           /* REVISION: the definition. TAG: its name. */
	const struct esc_id *imported; /* GRANT: what the record may import */
};

/* Happens whole, together with its entry in the audit log, or not at all. */
struct esc_change {
	struct esc_action *actions;
	size_t count;
	struct esc_event event; /* also says who made the change, and when */
};

struct esc_names {
	struct esc_str *items;
	size_t count;
};

/* The records that changed after some position. */
struct esc_news {
	uint64_t position;
	bool everything;
	struct esc_names names;
};

struct esc_origin {
	const struct esc_origin_ops *ops;
};

struct esc_origin_ops {
	int (*record)(struct esc_origin *source, const struct esc_name *name,
		      struct esc_arena *arena, struct esc_record *ret, struct esc_err *err);
	/* The last part of each name one level down, in order. */
	int (*children)(struct esc_origin *source, const struct esc_name *name,
			struct esc_arena *arena, struct esc_names *ret, struct esc_err *err);
	/* -ENOENT if there is no such revision. */
	int (*definition)(struct esc_origin *source, const struct esc_record *record,
			  uint32_t revision, struct esc_arena *arena, struct esc_str *ret,
			  struct esc_err *err);
	/* Seals and opens the secrets of this environment alone. */
	int (*cipher)(struct esc_origin *source, const struct esc_record *record,
		      struct esc_arena *arena, const struct esc_cipher **ret, struct esc_err *err);
	/* Returns 1 if the grant stands and 0 if not. */
	int (*granted)(struct esc_origin *source, const struct esc_id *imported,
		       const struct esc_id *importer, struct esc_err *err);

	/* Gives a record that does not exist yet its id and its key. Nothing is stored. */
	int (*draft)(struct esc_origin *source, struct esc_record *record, struct esc_arena *arena,
		     struct esc_err *err);
	/* Durable on return. -EAGAIN, with no message, if one of the records has changed. */
	int (*commit)(struct esc_origin *source, const struct esc_change *change,
		      struct esc_err *err);

	/* Appends some of the events, durably, and returns how many: one at least. */
	int (*log)(struct esc_origin *source, const struct esc_event *events, size_t count,
		   struct esc_err *err);
	/* In the order of their times, except for any that an outage kept from being written. */
	int (*read_log)(struct esc_origin *source, esc_event_visitor *visit, void *context,
			struct esc_err *err);

	/* Never waits. False only if no commit that has returned lies beyond the position. */
	bool (*moved)(struct esc_origin *source, uint64_t position);
	/* Start from position 0. */
	int (*news)(struct esc_origin *source, uint64_t since, struct esc_arena *arena,
		    struct esc_news *ret, struct esc_err *err);
	/* A new non-blocking descriptor with something to read, and discard, when there is news. */
	int (*watch)(struct esc_origin *source, struct esc_err *err);
	void (*destroy)(struct esc_origin *source);
};

static inline void esc_origin_free(struct esc_origin *source) {
	if (source)
		source->ops->destroy(source);
}
