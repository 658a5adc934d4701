/* Builds the part of `${context}` that escfs supplies. */
#include "core/service/provider/program.h"

#include <inttypes.h>

#include "core/lang/value/json.h"
#include "core/model/user.h"

#define DEFAULT_LIFETIME (7200 * ESC_SECOND)

/* In whole seconds, and with every unit below the first, as in `2h0m0s`. */
static void write_duration(struct esc_buf *buf, int64_t duration) {
	int64_t seconds = duration / ESC_SECOND;
	if (seconds >= 3600)
		esc_buf_printf(buf, "%" PRId64 "h", seconds / 3600);
	if (seconds >= 60)
		esc_buf_printf(buf, "%" PRId64 "m", seconds / 60 % 60);
	esc_buf_printf(buf, "%" PRId64 "s", seconds % 60);
}

int esc_context_make(uid_t user, const char *org, int64_t lifetime, struct esc_arena *arena,
		     const struct esc_value **ret, struct esc_err *err) {
	ESC_BUF(json);
	esc_buf_puts(&json, "{\"pulumi\": {\"openDuration\": \"");
	write_duration(&json, lifetime ? lifetime : DEFAULT_LIFETIME);
	esc_buf_puts(&json, "\", \"user\": {\"login\": ");
	esc_json_write_string(&json, esc_str_of(esc_user_name(user).text));
	esc_buf_puts(&json, "}, \"organization\": {\"login\": ");
	esc_json_write_string(&json, esc_str_of(org));
	esc_buf_puts(&json, "}}}");
	return esc_json_read(&(struct esc_value_builder){ .arena = arena },
			     esc_buf_to_arena(&json, arena), ret, err);
}
