/* What the word under the cursor could become. A failure only means fewer candidates. */
#pragma once

#include "client/cli/common/cli.h"
#include "core/base/map.h"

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
