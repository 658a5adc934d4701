#include "core/store/row_checksum.h"

#include "core/base/digest.h"

/* From the top: a zero for SQLite's sign, a one, the end of the count of commits, the checksum. */
#define MARK (UINT64_C(1) << 62)
#define SUM_BITS 32
#define BARE_COUNT_MAX (UINT64_C(1) << 48)

uint64_t esc_row_checksum_of(uint64_t commit, struct esc_str key, struct esc_str value) {
	struct esc_digest of_key = esc_digest_of(key), of_value = esc_digest_of(value);
	uint64_t stamp = commit;
	for (int i = 0; i < SUM_BITS / 8; i++)
		stamp = stamp << 8 | (of_key.bytes[i] ^ of_value.bytes[i]);
	return MARK | stamp % MARK;
}

bool esc_row_checksum_refutes(const struct esc_item *item) {
	return item->version > BARE_COUNT_MAX &&
	       item->version !=
		       esc_row_checksum_of(item->version >> SUM_BITS, item->key, item->value);
}
