/* Counts how much of the shared heap each user keeps in use. */
#include "fs/shm/table.h"

struct usage {
	esc_offset next;
	uid_t uid;
	enum esc_use use;
	int64_t bytes;
};

static bool fits(const struct usage *usage, int64_t bytes) {
	if (usage->use == ESC_FOR_WRITE_BUFFERS)
		return usage->bytes + bytes <= ESC_WRITE_BUFFERS_QUOTA;
	return usage->bytes < ESC_OPEN_FILES_QUOTA;
}

int esc_quota_charge(struct esc_table *table, uid_t uid, enum esc_use use, int64_t bytes) {
	esc_offset *link = &table->super->usage;
	struct usage *usage;
	while ((usage = esc_at(table, *link)) && (usage->uid != uid || usage->use != use))
		link = &usage->next;
	if (!usage) {
		usage = esc_shm_alloc(table->shm, sizeof(*usage));
		if (!usage)
			return -ENOMEM;
		*usage = (struct usage){ .uid = uid, .use = use };
		*link = esc_offset_of(table, usage);
	}
	if (bytes > 0 && !fits(usage, bytes))
		return -EDQUOT;
	usage->bytes += bytes;
	if (usage->bytes <= 0) {
		*link = usage->next;
		esc_shm_free(table->shm, usage, sizeof(*usage));
	}
	return 0;
}
