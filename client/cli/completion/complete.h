/* Completion in shells, made from the table of commands, on the main thread. A failure to list
 * candidates only means fewer of them. */
#pragma once

#include "client/cli/common/cli.h"
#include "core/base/map.h"

/* The first argument with which the scripts call escfs. */
#define ESC_COMPLETE "__complete"

/* Completes the last of the words. It prints `words`, `files` or `directories` on a line, then a
 * line for each candidate: the whole word, a tab, and a description that may be empty. */
int esc_complete(const struct esc_command *commands, char **words, struct esc_cli *cli,
		 struct esc_err *err);

struct esc_candidates {
	struct esc_cli *cli;
	struct esc_str kept;  /* the start of the word, such as `--format=` */
	struct esc_str typed; /* the rest of it */
	const char *kind;     /* "words", "files" or "directories" */
	struct esc_buf lines;
	struct esc_map seen;
};

void esc_candidates_done(struct esc_candidates *candidates);
/* Takes the word if it starts with what was typed. */
void esc_candidates_offer(struct esc_candidates *candidates, struct esc_str word,
			  const char *description);
/* Offers what a placeholder of the help stands for: `REF`, `FILE`, `true|false` and the like. */
void esc_candidates_expand(struct esc_candidates *candidates, struct esc_str placeholder);
