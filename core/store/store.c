#include "core/store/store.h"

void esc_commit_guard(struct esc_commit *commit, struct esc_arena *arena, struct esc_str key,
		      uint64_t version) {
	struct esc_guard *guards =
		esc_arena_grow(arena, commit->guards, commit->guard_count, sizeof(*guards));
	if (!guards)
		return;
	guards[commit->guard_count++] = (struct esc_guard){ key, version };
	commit->guards = guards;
}

void esc_commit_write(struct esc_commit *commit, struct esc_arena *arena, struct esc_write write) {
	struct esc_write *writes =
		esc_arena_grow(arena, commit->writes, commit->write_count, sizeof(*writes));
	if (!writes)
		return;
	writes[commit->write_count++] = write;
	commit->writes = writes;
}
