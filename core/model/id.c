#include "core/model/id.h"

struct esc_id_text esc_id_format(const struct esc_id *id) {
	struct esc_id_text result;
	esc_hex(id->bytes, sizeof(id->bytes), result.text);
	return result;
}

bool esc_id_parse(const char *text, struct esc_id *ret) {
	if (!text || strlen(text) != 2 * sizeof(ret->bytes))
		return false;
	for (size_t i = 0; i < sizeof(ret->bytes); i++) {
		int high = esc_hex_value(text[2 * i]), low = esc_hex_value(text[2 * i + 1]);
		if (high < 0 || low < 0)
			return false;
		ret->bytes[i] = (unsigned char)(high << 4 | low);
	}
	return true;
}
