/* Finding the damage in a store (check.c), and repairing it (repair.c). Faults live in the caller's
 * arena. Others may write meanwhile, but the repository that is checked must have no other user. */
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
	uint32_t revision;     /* set if the item is a revision */
	/* For a record, the prefix of the items that belong to it, if that is known. */
	struct esc_str contents;
};

struct esc_faults {
	struct esc_fault *items;
	size_t count;
};

/* A quick check that decrypts nothing. Fails at the first item that has been altered. */
int esc_repo_find_altered(struct esc_repository *repository, struct esc_err *err);
/* Reads and decrypts a snapshot of the whole store. The repository can only be freed afterwards. */
int esc_repo_check(struct esc_repository *repository, struct esc_arena *arena,
		   struct esc_faults *ret, struct esc_err *err);

/* Repairs each fault in a commit of its own, with a copy of the event. An item that has changed
 * since the check is skipped, so check again afterwards. Use a repository that is opened anew. */
int esc_repo_repair(struct esc_repository *repository, struct esc_faults faults,
		    const struct esc_event *event, struct esc_err *err);
