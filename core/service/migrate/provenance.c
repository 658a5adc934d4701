#include "core/service/migrate/provenance.h"

#include "core/base/digest.h"
#include "core/service/runtime/metadata_json.h"

/* {"from": ADDRESS, "fingerprint": NUMBER, "grants": {ID: true, ...}} */
#define ITEM_NAME ESC_STR("migration")

static uint64_t mix(uint64_t seed, struct esc_str text) {
	struct {
		uint64_t seed;
		struct esc_digest text;
	} both = { seed, esc_digest_of(text) };
	struct esc_digest digest =
		esc_digest_of((struct esc_str){ (const char *)&both, sizeof(both) });
	memcpy(&seed, digest.bytes, sizeof(seed));
	return seed;
}

/* A sum, so that the order of a list does not count. */
uint64_t esc_record_fingerprint(const struct esc_record *record) {
	uint64_t sum =
		mix(record->latest, esc_str_of(record->is_protected ? "protected" : "latest"));
	if (record->history_readable)
		sum += mix(0, ESC_STR("history-readable"));
	for (size_t i = 0; i < record->tag_count; i++)
		sum += mix(mix(record->tags[i].revision, ESC_STR("tag")), record->tags[i].name);
	for (size_t i = 0; i < record->label_count; i++)
		sum += mix(mix(0, record->labels[i].name), record->labels[i].value);
	for (size_t i = 0; i < record->retraction_count; i++)
		sum += mix((uint64_t)record->retractions[i].first << 32 |
				   record->retractions[i].last,
			   ESC_STR("retraction"));
	return sum >> 1;
}

void esc_provenance_done(struct esc_provenance *provenance) {
	json_decref(provenance->json);
	provenance->json = NULL;
}

int esc_provenance_read(struct esc_repository *repo, const struct esc_record *record,
			const char *address, struct esc_arena *arena, struct esc_provenance *ret,
			struct esc_err *err) {
	ret->metadata = (struct esc_metadata_item){ .name = ITEM_NAME, .value = ESC_STR("") };
	int rc = record->exists
			 ? repo->ops->metadata(repo, record, ITEM_NAME, arena, &ret->metadata, err)
			 : 0;
	ret->json = rc == 0 ? esc_metadata_decode(&ret->metadata) : NULL;
	const char *from = json_string_value(json_object_get(ret->json, "from"));
	if (!from || strcmp(from, address) != 0)
		esc_provenance_done(ret);
	return rc;
}

bool esc_provenance_is_intact(const struct esc_provenance *provenance,
			      const struct esc_record *record) {
	return provenance->json &&
	       (uint64_t)json_integer_value(json_object_get(provenance->json, "fingerprint")) ==
		       esc_record_fingerprint(record);
}

void esc_provenance_write(struct esc_transaction *transaction, const struct esc_record *record,
			  const char *address, struct esc_provenance *provenance) {
	json_t *grants = json_object_get(provenance->json, "grants");
	json_auto_t *json = json_pack("{ss sI so}", "from", address, "fingerprint",
				      (json_int_t)esc_record_fingerprint(record), "grants",
				      grants ? json_incref(grants) : json_object());
	provenance->metadata.value = esc_metadata_encode(transaction->arena, json);
	esc_transaction_put_metadata(transaction, record, provenance->metadata);
}

bool esc_provenance_has_grant(const struct esc_provenance *provenance,
			      const struct esc_id *imported) {
	return json_object_get(json_object_get(provenance->json, "grants"), ESC_ID_TEXT(imported));
}

int esc_provenance_add_grant(struct esc_provenance *provenance, const struct esc_id *imported,
			     struct esc_err *err) {
	return json_object_set_new(json_object_get(provenance->json, "grants"),
				   ESC_ID_TEXT(imported), json_true()) < 0
		       ? esc_fail_memory(err)
		       : 0;
}
