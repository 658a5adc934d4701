/* Finding the damage in a store. */
#pragma once

#include "core/repo/items/layout.h"

struct esc_fault {
	enum esc_fault_kind {
		ESC_FAULT_ALTERED, /* it is not what escfs wrote */
		ESC_FAULT_MISSING,
		ESC_FAULT_OUTDATED, /* authentic, but other items show that it was replaced */
	} kind;
	struct esc_str key;
	uint64_t version;      /* of what is there; 0 if nothing is */
	struct esc_name owner; /* what it belongs to; the root if that is the store, or unknown */
	uint32_t revision;     /* if it is one that the owner's history needs */
	/* For a record, the prefix of the items that belong to it, if that is known. */
	struct esc_str contents;
};

struct esc_faults {
	struct esc_fault *items;
	size_t count;
};

/* A quicker look, which decrypts nothing: fails at the first item that is not as it was written. */
int esc_repo_find_altered(struct esc_source *source, struct esc_err *err);
/* Reads the whole store as it stands now, and decrypts all of it. The source is good for nothing
 * else afterwards. */
int esc_repo_check(struct esc_source *source, struct esc_arena *arena, struct esc_faults *ret,
		   struct esc_err *err);

/* Mends each fault by a commit of its own, with a copy of the event. One that has changed since it
 * was found is passed over, so check again afterwards. The source is not the one that was checked.
 */
int esc_repo_repair(struct esc_source *source, struct esc_faults faults,
		    const struct esc_event *event, struct esc_err *err);
