/* The parts that several kinds of change share. Each works inside a transaction's plan. */
#pragma once

#include "core/service/env/definition.h"
#include "core/service/txn/transaction.h"

/* Programs may still be reading from a deleted name, so only its parent's admin may use it again.
 */
int esc_authz_reuse_name(const struct esc_record *record, const struct esc_record *parent,
			 const struct esc_caller *caller, struct esc_err *err);
/* Creates a record, and any of its ancestors that are missing. -EEXIST if it exists. */
int esc_transaction_create(struct esc_transaction *transaction, struct esc_record *record,
			   struct esc_err *err);
/* Adds a revision unchecked. The caller has sealed its secrets and made its grants. */
void esc_transaction_add_revision(struct esc_transaction *transaction, struct esc_record *record,
				  struct esc_revision_info saved, struct esc_str text);
/* The text of a definition with the states that its rotators keep. `warnings` may be NULL. */
int esc_transaction_keep_states(struct esc_transaction *transaction,
				const struct esc_record *record,
				const struct esc_definition *definition, struct esc_buf *warnings,
				struct esc_str *ret, struct esc_err *err);
/* The text of a definition with fn::secret around plain text where the latest revision has a
 * secret. Rotators' states are passed over. */
int esc_transaction_keep_secrets(struct esc_transaction *transaction,
				 const struct esc_record *record,
				 const struct esc_definition *definition, struct esc_str *ret,
				 struct esc_err *err);
/* Checks a definition, keeps its secrets and states and seals it, and adds it with a grant for each
 * import that is new. It audits nothing. */
int esc_transaction_save(struct esc_transaction *transaction, struct esc_record *record,
			 const struct esc_definition *definition, struct esc_err *err);
/* What a stored definition gives, by its grants or else by the caller's rights. NULL if it has
 * errors. */
const struct esc_value *esc_transaction_preview(struct esc_transaction *transaction,
						const struct esc_record *record,
						struct esc_str text, struct esc_arena *arena);
/* Writes the errors of the text, as an open would find them, if it has no preview. */
void esc_transaction_explain(struct esc_transaction *transaction, const struct esc_record *record,
			     struct esc_str text, struct esc_buf *buf);
/* For a definition that is the stored one, states aside: makes no revision, but refuses it if it is
 * no longer valid, and warns of each grant that is missing or void. */
int esc_transaction_recheck(struct esc_transaction *transaction, struct esc_record *record,
			    const struct esc_definition *definition, struct esc_err *err);
/* Makes or moves a tag. It audits nothing. */
void esc_transaction_set_tag(struct esc_transaction *transaction, struct esc_record *record,
			     struct esc_tag tag);
/* A revision's text, as it is stored. */
int esc_transaction_text(struct esc_transaction *transaction, const struct esc_record *record,
			 uint32_t revision, struct esc_str *ret, struct esc_err *err);
/* The latest revision's text, for a save that replaces all of it. Empty if a repair has set it
 * aside. */
int esc_transaction_replaced_text(struct esc_transaction *transaction,
				  const struct esc_record *record, struct esc_str *ret,
				  struct esc_err *err);
int esc_transaction_cipher(struct esc_transaction *transaction, const struct esc_record *record,
			   const struct esc_cipher **ret, struct esc_err *err);
