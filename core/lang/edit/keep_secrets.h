/* Compares a new definition with the stored one that it replaces: what it adds, and which secrets
 * must stay secret. Arguments are borrowed, and a new text lives in the arena. The functions are
 * thread-safe. */
#pragma once

#include "core/lang/parse/document.h"
#include "core/lang/value/value.h"

struct esc_secret_keeping {
	struct esc_str stored;
	/* Gives the stored definition's values, and returns 0. If it has errors, returns 1 with
	 * what could be evaluated, or NULL. It is called once at most. Without it, only the secrets
	 * that are written in the stored text are kept. */
	int (*values)(void *context, struct esc_arena *arena, const struct esc_value **ret,
		      struct esc_err *err);
	void *context;
	bool has_imports;         /* a secret may be inherited */
	bool replaces_state;      /* if not, rotators' states are skipped */
	struct esc_buf *warnings; /* gets paths, never values; may be NULL */
};

/* Puts fn::secret around plain text where the stored definition has a secret, for esc_seal() to
 * encrypt. `text` is what the document was parsed from; it is left as it is if there is no such
 * place, or if the document has errors. -EBADMSG if part of a secret would stay in clear,
 * or a secret would be emptied. */
int esc_keep_secrets(struct esc_arena *arena, const struct esc_secret_keeping *keeping,
		     const struct esc_document *document, struct esc_str *text,
		     struct esc_err *err);
/* The same for a text that has not been parsed. */
int esc_keep_secrets_in_text(struct esc_arena *arena, const struct esc_secret_keeping *keeping,
			     struct esc_str *text, struct esc_err *err);

/* 1 if the document has a secret that the stored text lacks, 0 if not, or -errno. */
int esc_adds_secret(struct esc_str stored, const struct esc_document *document,
		    struct esc_err *err);
