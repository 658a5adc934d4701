/* Replaces the files of a running command, and keeps its mask up to date. */

#include <stdio.h>
#include <unistd.h>

#include "client/cli/open/open.h"
#include "client/cli/run/run.h"

enum {
	WORD_PAGES_MAX = 32 /* MAX_ARG_STRLEN in execve(2) */
};

/* A digest of zeros stands for no file. */
struct file {
	const char *path, *next_name, *next_path;
	struct esc_digest digest, next_digest;
	struct esc_str next_text; /* while it is being prepared */
};

static const struct esc_digest no_file = { 0 };

static struct file *file_of(struct esc_run_state *state, struct esc_str variable) {
	struct esc_arena *arena = &state->arena;
	struct file *file = esc_map_get(&state->files, variable);
	if (file || !(file = ESC_NEW(arena, struct file, 1)))
		return file;
	size_t number = state->files.count + 1;
	file->path = esc_arena_printf(arena, "%s/%s", state->dir.path,
				      esc_file_name(arena, number, variable))
			     .ptr;
	file->next_name = esc_arena_printf(arena, ".next-%zu", number).ptr;
	file->next_path = esc_arena_printf(arena, "%s/%s", state->dir.path, file->next_name).ptr;
	struct esc_str key = esc_arena_copy(arena, variable);
	return arena->exhausted || esc_map_put(&state->files, key, file) < 0 ? NULL : file;
}

static int place_files(struct esc_run_state *state, struct esc_variables variables,
		       struct esc_err *err) {
	size_t cursor = 0;
	for (struct file *file; (file = esc_map_next(&state->files, &cursor));) {
		file->next_digest = no_file;
		(void)unlink(file->next_path);
	}
	for (size_t i = 0; i < variables.count; i++) {
		struct esc_variable *variable = &variables.items[i];
		if (!variable->is_file)
			continue;
		int rc = esc_private_dir_make(&state->dir, err);
		if (rc < 0)
			return rc;
		struct file *file = file_of(state, variable->name);
		if (!file)
			return esc_fail_memory(err);
		file->next_digest = esc_digest_of(variable->text);
		file->next_text = variable->text;
		variable->text = esc_str_of(file->path);
	}
	return 0;
}

static bool has_changed(const struct file *file) {
	return !esc_digest_eq(&file->digest, &file->next_digest);
}

static bool is_removed(const struct file *file) {
	return esc_digest_eq(&file->next_digest, &no_file);
}

/* Returns 1 if any file changes, 0 if none does, or -errno. */
static int write_files(struct esc_run_state *state, struct esc_arena *arena, struct esc_err *err) {
	int rc = 0;
	bool any = false;
	size_t cursor = 0;
	for (const struct file *file; rc == 0 && (file = esc_map_next(&state->files, &cursor));) {
		any |= has_changed(file);
		if (has_changed(file) && !is_removed(file))
			rc = esc_private_dir_write(&state->dir, file->next_name, file->next_text,
						   arena, &(const char *){ NULL }, err);
	}
	return rc < 0 ? rc : any;
}

/* The kernel would refuse what is too large, but only once the last child had been stopped. */
static int digest_words(const struct esc_child *child, struct esc_digest *ret,
			struct esc_err *err) {
	const char **const lists[] = { child->arguments, child->variables };
	size_t longest = 0, total = strlen(child->path) + 1;
	ESC_BUF(words);
	for (size_t i = 0; i < ESC_COUNT(lists); i++) {
		for (const char **word = lists[i]; *word; word++) {
			size_t size = strlen(*word) + 1;
			esc_buf_add(&words, (struct esc_str){ *word, size });
			longest = ESC_MAX(longest, size);
			total += size + sizeof(*word);
		}
	}
	if (longest > WORD_PAGES_MAX * (size_t)sysconf(_SC_PAGESIZE) ||
	    total > (size_t)sysconf(_SC_ARG_MAX))
		return esc_fail(err, -E2BIG,
				"the variables or arguments are too large for a command; put large "
				"values under files");
	*ret = esc_digest_of(esc_buf_str(&words));
	return words.failed ? esc_fail_memory(err) : 0;
}

static bool is_in_words(const char **words, struct esc_str secret) {
	for (; *words; words++)
		if (esc_str_find(esc_str_of(*words), secret) < strlen(*words))
			return true;
	return false;
}

static bool is_given(const struct esc_run_state *state, const struct esc_child *child,
		     struct esc_str secret) {
	size_t cursor = 0;
	for (const struct file *file; (file = esc_map_next(&state->files, &cursor));)
		if (!is_removed(file) &&
		    esc_str_find(file->next_text, secret) < file->next_text.len)
			return true;
	return is_in_words(child->arguments, secret) || is_in_words(child->variables, secret);
}

/* The old secrets keep their order. So the old states keep their numbers, and a stream that is in
 * the middle of a secret goes on from there. */
static int add_secrets(struct esc_run_state *state, const struct esc_launch *launch,
		       bool only_given, struct esc_err *err) {
	const struct esc_mask *found = &launch->mask;
	struct esc_mask *mask = &state->mask;
	for (size_t i = 0; i < found->count; i++) {
		if (esc_map_get(&state->secrets, found->secrets[i]) ||
		    (only_given && !is_given(state, &launch->child, found->secrets[i])))
			continue;
		struct esc_str secret = esc_arena_copy(&state->arena, found->secrets[i]);
		ESC_APPEND(&state->arena, mask->secrets, mask->count, secret);
		if (state->arena.exhausted || esc_map_put(&state->secrets, secret, state) < 0)
			return esc_fail_memory(err);
	}
	ESC_ARENA(arena);
	struct esc_mask next = { .arena = &arena, .secrets = mask->secrets, .count = mask->count };
	int rc = esc_launch_finish_mask(&next, err);
	if (rc < 0)
		return rc;
	esc_arena_done(&state->mask_arena);
	esc_arena_adopt(&state->mask_arena, &arena);
	*mask = next;
	mask->arena = &state->mask_arena;
	return 0;
}

int esc_run_state_prepare(struct esc_run_state *state, struct esc_launch *launch,
			  const char **words, size_t count, struct esc_err *err) {
	esc_launch_begin(launch);
	int rc = place_files(state, launch->variables, err);
	if (rc == 0)
		rc = esc_launch_finish(launch, words, count, err);
	if (rc == 0)
		rc = digest_words(&launch->child, &state->next_words, err);
	if (rc == 0)
		rc = write_files(state, launch->arena, err);
	if (rc < 0)
		return rc;
	int changed = (rc ? ESC_RUN_STATE_FILES : 0) |
		      (esc_digest_eq(&state->words, &state->next_words) ? 0 : ESC_RUN_STATE_WORDS);
	/* Even with no change, something that the command has may have become secret. Other secrets
	 * stay out, or each renewal of a credential that it never sees would grow the mask. */
	rc = state->hides_secrets ? add_secrets(state, launch, !changed, err) : 0;
	return rc < 0 ? rc : changed;
}

int esc_run_state_commit(struct esc_run_state *state, struct esc_err *err) {
	state->words = state->next_words;
	size_t cursor = 0;
	for (struct file *file; (file = esc_map_next(&state->files, &cursor));) {
		if (has_changed(file) && is_removed(file))
			(void)unlink(file->path);
		else if (has_changed(file) && rename(file->next_path, file->path) < 0)
			return esc_fail_errno(err, "cannot replace %s", ESC_QUOTE_TEXT(file->path));
		file->digest = file->next_digest;
	}
	return 0;
}

void esc_run_state_done(struct esc_run_state *state) {
	esc_private_dir_done(&state->dir);
	esc_map_done(&state->secrets);
	esc_map_done(&state->files);
	esc_arena_done(&state->mask_arena);
	esc_arena_done(&state->arena);
}
