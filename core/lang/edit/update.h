/* Compares a new definition with the stored one that it replaces: what it adds, and which secrets
 * must stay secret. Arguments are borrowed, and a new text lives in the arena. The functions are
 * thread-safe. */
#pragma once

#include "core/lang/parse/document.h"

struct esc_keep_secrets_args {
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
int esc_keep_secrets(struct esc_arena *arena, const struct esc_keep_secrets_args *keeping,
		     const struct esc_document *document, struct esc_str *text,
		     struct esc_err *err);
/* The same for a text that has not been parsed. */
int esc_keep_secrets_in_text(struct esc_arena *arena, const struct esc_keep_secrets_args *keeping,
			     struct esc_str *text, struct esc_err *err);

/* 1 if the document has a secret that the stored text lacks, 0 if not, or -errno. */
int esc_adds_secret(struct esc_str stored, const struct esc_document *document,
		    struct esc_err *err);

/* Adds an error for each new piece of text that will not mean what it seems to: a number that does
 * not read back as typed, a misspelt section, a secret that YAML cuts or leaves in clear. What
 * `previous`, which may be NULL, already holds is accepted. Secrets may be sealed or not. */
void esc_document_check_added(const struct esc_document *previous,
			      const struct esc_document *document,
			      struct esc_diagnostics *diagnostics);

/* Warns of each new member of `environmentVariables` or `files` that consumers will leave out.
 * `values` is what the document gives; if it is NULL, only what is written out can be judged. */
void esc_document_check_variables(const struct esc_document *previous,
				  const struct esc_document *document,
				  const struct esc_value *values,
				  struct esc_diagnostics *diagnostics);

/* Whether a text says what a stored revision does, apart from comments and layout. Each secret of
 * the text may be sealed, or in plaintext, so the revision is given in both forms. */
bool esc_definition_matches(struct esc_str text, struct esc_str sealed, struct esc_str clear);
