/* Saving many definitions at once, as they are kept in files. */
#pragma once

#include "core/service/runtime/service.h"

struct esc_applied {
	struct esc_name name;
	struct esc_str label, text;

	/* Results. The texts have their secrets sealed, and live in the application's arena. */
	enum esc_effect {
		ESC_KEPT,
		ESC_CREATED,
		ESC_UPDATED
	} effect;
	struct esc_str before, after;
	uint32_t revision; /* the latest afterwards */
	bool tag_moved;
};

struct esc_application {
	struct esc_applied *items; /* in one org, with distinct names, in any order */
	size_t count;
	const char *tag; /* if not NULL, is pointed at each one's latest revision */
	bool dry_run;
	bool allow_plaintext; /* secrets that are not encrypted */
	bool allow_foreign;   /* environments owned by neither the caller nor the project's owner */
	bool replaces_state;  /* as in save.h */
	struct esc_arena *arena;
	struct esc_buf *diagnostics;
};

/* Saves each that has changed, imports first, in one commit: all or nothing. It deletes nothing. */
int esc_apply(struct esc_service *service, const struct esc_caller *caller,
	      const struct esc_application *application, struct esc_err *err);
