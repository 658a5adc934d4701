#include "core/service/context.h"

#include "core/base/user.h"
#include "core/lang/json.h"

int esc_context_make(uid_t user, const char *org, struct esc_arena *arena,
		     const struct esc_value **ret, struct esc_err *err) {
	ESC_BUF(json);
	esc_buf_puts(&json, "{\"pulumi\": {\"openDuration\": \"2h0m0s\", \"user\": {\"login\": ");
	esc_json_write_string(&json, esc_str_of(esc_user_name(user).text));
	esc_buf_puts(&json, "}, \"organization\": {\"login\": ");
	esc_json_write_string(&json, esc_str_of(org));
	esc_buf_puts(&json, "}}}");
	return esc_json_read(&(struct esc_maker){ arena }, esc_buf_keep(&json, arena), ret, err);
}
