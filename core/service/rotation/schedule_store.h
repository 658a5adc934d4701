/* Schedules as they are stored. Each is a metadata item of its environment. While a schedule has a
 * next time, the store also has a due entry for it, and a scheduler reads only those. */
#pragma once

#include "core/service/txn/transaction.h"

enum {
	ESC_RUNS_KEPT = 100,
	ESC_CRON_BYTES_MAX = 500,
};

struct esc_timing {
	const char *cron; /* or NULL */
	int64_t once;
};

struct esc_schedule_run {
	const char *id;
	int64_t time;
	uint32_t revision;   /* the one that it made, or 0 */
	const char *failure; /* NULL if it succeeded; empty for a caller who may not rotate */
};

struct esc_schedule {
	const char *id; /* NULL if there is no schedule */
	struct esc_timing timing;
	struct esc_author_stamp set; /* each run is made as this user */
	int64_t next;
	struct esc_schedule_run *runs; /* oldest first */
	size_t run_count;
};

#define ESC_DUE_ENTRY_PREFIX "alarm/"

struct esc_due_entry {
	uint64_t version; /* of the metadata item, which changes with each run and each edit */
	struct esc_name name;
	struct esc_id id;
	uid_t author;
	int64_t due;
};

/* An entry that was written under a clock far ahead of this one is due at its cron's next time from
 * now. */
int esc_due_entry_read(const struct esc_metadata_item *metadata, struct esc_due_entry *ret,
		       struct esc_err *err);
struct esc_str esc_due_entry_name(struct esc_arena *arena, const struct esc_id *id);

int esc_schedule_read(struct esc_repository *repo, const struct esc_record *record,
		      struct esc_arena *arena, struct esc_schedule *ret,
		      struct esc_metadata_item *ret_metadata, struct esc_err *err);
/* Stores the schedule over the item that was read, and updates its due entry. A schedule with no id
 * is removed. */
int esc_schedule_write(struct esc_transaction *transaction, const struct esc_record *record,
		       const struct esc_schedule *schedule, struct esc_metadata_item metadata,
		       struct esc_err *err);

/* If the item is a schedule or a due entry, makes it refer to its author by name, which every host
 * understands. Returns 1 if that changed it. */
int esc_schedule_spell_author(struct esc_metadata_item *metadata, struct esc_arena *arena,
			      struct esc_err *err);
