/* A definition that is to be saved, and the checks of it that both a store and a client of the ESC
 * API make. The functions keep no state. */
#pragma once

#include "core/service/access/foreign_owner.h"
#include "core/service/txn/op.h"

/* A revision of one environment, and not of a later one under the same name. */
struct esc_revision_id {
	struct esc_id id;
	uint32_t revision;
};

/* Who wrote the text, which decides the checks of what it adds to the latest revision. */
enum esc_authorship {
	ESC_TEXT_WHOLE,    /* a user; plain text where a secret was stays a secret */
	ESC_TEXT_ASSIGNED, /* the steps of an edit, which have already decided what is secret */
	ESC_TEXT_STORED,   /* it is a stored revision, so nothing in it is new */
};

struct esc_definition {
	struct esc_str label; /* what diagnostics call it */
	struct esc_str text;
	/* If set, the save is refused with -ESTALE unless this is the latest revision. */
	const struct esc_revision_id *expected;
	bool unless_unchanged; /* the stored text, byte for byte, makes no revision */
	bool check_only;
	/* Without it, a rotator that has a state keeps it, whatever the text says. */
	bool replaces_state;
	bool is_edited; /* from the stored text, so a state that it lacks was taken out */
	enum esc_foreign foreign;
	/* Only a rule can vouch for a text. In an operation's arguments this is ignored. */
	enum esc_authorship authorship;
};

/* A definition from an operation's arguments, as one that gets every check. */
static inline struct esc_definition esc_definition_from_user(struct esc_definition definition) {
	definition.authorship = ESC_TEXT_WHOLE;
	return definition;
}

void esc_code_revision_id(struct esc_codec *outer, const char *key, struct esc_revision_id *id);
void esc_code_definition(struct esc_codec *outer, const char *key,
			 struct esc_definition *definition);

/* -EBADMSG if the text is empty, which is what a pipe delivers when the program before it fails. */
int esc_refuse_empty_definition(const struct esc_definition *definition, struct esc_err *err);
/* Adds the errors and warnings about what a document adds to `previous`, which may be NULL. So may
 * `values`, which is what the document gives. */
void esc_check_additions(const struct esc_document *previous, const struct esc_document *document,
			 const struct esc_value *values, struct esc_diagnostics *diagnostics);
/* Writes the diagnostics to `buf`. If there are errors, it also writes them to `withheld`, which
 * may be NULL, and returns -EBADMSG. */
int esc_report_checks(const struct esc_document *document, struct esc_diagnostics *diagnostics,
		      struct esc_buf *buf, struct esc_buf *withheld, struct esc_err *err);

/* -EBADMSG if the text is the start of the stored one and ends inside one of its lines, as a broken
 * download leaves it. Such text is often valid YAML, with keys missing and the last value wrong.
 * With a cipher, the stored text with its secrets in clear is compared too. The message quotes
 * neither. */
int esc_refuse_truncated(struct esc_str stored, struct esc_str text,
			 const struct esc_cipher *cipher, struct esc_err *err);
