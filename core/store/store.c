#include "core/store/store.h"

void esc_commit_guard(struct esc_commit *commit, struct esc_arena *arena, struct esc_str key,
		      uint64_t version) {
	ESC_APPEND(arena, commit->guards, commit->guard_count, (struct esc_guard){ key, version });
}

void esc_commit_write(struct esc_commit *commit, struct esc_arena *arena, struct esc_write write) {
	ESC_APPEND(arena, commit->writes, commit->write_count, write);
}

bool esc_commit_announces(const struct esc_commit *commit) {
	for (size_t i = 0; i < commit->write_count; i++)
		if (commit->writes[i].announced)
			return true;
	return false;
}
