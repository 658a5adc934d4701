#include "core/repo/items/signature.h"

#include "core/repo/items/layout.h"

/* An escfs that knows only format 1 cannot parse JSON with a NUL in it. So one that is still
 * running can read no signed record, and cannot make the commit that would drop the signature. */
#define ITEM_START ",\"signature\":\"\\u0000"
/* That escfs must be able to parse `meta`, to say that the format is newer. */
#define META_START ",\"signature\":\""
#define END "\"}"

static struct esc_str start_for(struct esc_str key) {
	return esc_str_eq(key, ESC_META) ? ESC_STR(META_START) : ESC_STR(ITEM_START);
}

bool esc_signature_is_needed(struct esc_str key) {
	struct esc_str part = esc_layout_env_part(key);
	return esc_str_starts(key, ESC_RECORD_PREFIX) || esc_str_starts(key, ESC_GONE_PREFIX) ||
	       esc_str_starts(part, "tag/") || esc_str_starts(part, "revision/") ||
	       esc_str_starts(part, "grant/");
}

bool esc_signature_fits(struct esc_str value) {
	return value.len && value.ptr[value.len - 1] == '}';
}

/* `body` is the value up to its closing brace. */
static int sign(const struct esc_key *signer, struct esc_str key, struct esc_str body,
		struct esc_mac *ret, struct esc_err *err) {
	ESC_BUF(message);
	esc_buf_printf(&message, "%zu\n", key.len);
	esc_buf_add(&message, key);
	esc_buf_add(&message, body);
	return message.failed ? esc_fail_memory(err)
			      : esc_key_sign(signer, esc_buf_str(&message), ret, err);
}

static struct esc_str join(struct esc_arena *arena, struct esc_str body, const char *ending) {
	size_t len = strlen(ending);
	char *text = esc_arena_chars(arena, body.len + len);
	if (!text)
		return ESC_STR("");
	memcpy(mempcpy(text, body.ptr, body.len), ending, len + 1);
	return (struct esc_str){ text, body.len + len };
}

int esc_signature_add(const struct esc_key *signer, struct esc_str key, struct esc_str *value,
		      struct esc_arena *arena, struct esc_err *err) {
	if (!esc_signature_fits(*value))
		return 0;
	struct esc_str body = esc_str_slice(*value, 0, value->len - 1);
	struct esc_mac mac;
	int rc = sign(signer, key, body, &mac, err);
	if (rc != 0)
		return rc;
	char ending[sizeof(ITEM_START END) + ESC_MAC_LEN];
	stpcpy(stpcpy(stpcpy(ending, start_for(key).ptr), mac.hex), END);
	*value = join(arena, body, ending);
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

int esc_signature_take(const struct esc_key *signer, struct esc_item *item, struct esc_arena *arena,
		       struct esc_err *err) {
	const struct esc_str start = start_for(item->key), value = item->value;
	size_t len = start.len + ESC_MAC_LEN + strlen(END);
	if (value.len < len || !esc_str_starts(esc_str_from(value, value.len - len), start.ptr))
		return ESC_SIGNATURE_ABSENT;
	struct esc_str body = esc_str_slice(value, 0, value.len - len),
		       rest = esc_str_from(value, body.len + start.len);
	struct esc_mac expected;
	int rc = sign(signer, item->key, body, &expected, err);
	if (rc != 0)
		return esc_negative(rc);
	if (!esc_mac_is(&expected, esc_str_slice(rest, 0, ESC_MAC_LEN)) ||
	    !esc_str_is(esc_str_from(rest, ESC_MAC_LEN), END))
		return ESC_SIGNATURE_WRONG;
	item->value = join(arena, body, "}");
	return arena->exhausted ? esc_fail_memory(err) : ESC_SIGNATURE_GOOD;
}
