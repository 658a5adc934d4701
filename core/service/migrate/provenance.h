/* The metadata item by which an environment is known to be a migration's copy. */
#pragma once

#include <jansson.h>

#include "core/service/txn/transaction.h"

struct esc_provenance {
	struct esc_metadata_item metadata;
	json_t *json; /* NULL unless it is a copy from that address */
};

#define ESC_PROVENANCE(name) ESC_AUTO(esc_provenance_done) struct esc_provenance name = { 0 }

void esc_provenance_done(struct esc_provenance *provenance);
/* The record need not exist. */
int esc_provenance_read(struct esc_repository *repo, const struct esc_record *record,
			const char *address, struct esc_arena *arena, struct esc_provenance *ret,
			struct esc_err *err);
/* Whether it is a copy that no one has saved, tagged, retracted or protected since. */
bool esc_provenance_is_intact(const struct esc_provenance *provenance,
			      const struct esc_record *record);
/* Records the environment, as it stands, as a copy from that address. */
void esc_provenance_write(struct esc_transaction *transaction, const struct esc_record *record,
			  const char *address, struct esc_provenance *provenance);

/* A grant is made once, so that one which is revoked stays revoked. */
bool esc_provenance_has_grant(const struct esc_provenance *provenance,
			      const struct esc_id *imported);
int esc_provenance_add_grant(struct esc_provenance *provenance, const struct esc_id *imported,
			     struct esc_err *err);

/* Differs if the latest revision's number, a tag, a label, a retraction or the protection does. */
uint64_t esc_record_fingerprint(const struct esc_record *record);
