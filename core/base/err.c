#include "core/base/err.h"

#include <stdarg.h>
#include <stdio.h>

#include "core/base/utf8.h"

static void prefix(struct esc_err *err, const char *format, va_list args) ESC_PRINTF(2, 0);
static void prefix(struct esc_err *err, const char *format, va_list args) {
	char text[sizeof(err->msg)];
	(void)vsnprintf(text, sizeof(text), format, args);

	char joined[2 * sizeof(err->msg) + 2];
	(void)snprintf(joined, sizeof(joined), "%s%s%s", text, err->msg[0] ? ": " : "", err->msg);
	size_t len = ESC_MIN(strlen(joined), sizeof(err->msg) - 1);
	memcpy(err->msg, joined, len);
	err->msg[len] = '\0';
}

void esc_err_prefix(struct esc_err *err, const char *format, ...) {
	va_list args;
	va_start(args, format);
	prefix(err, format, args);
	va_end(args);
}

int esc_err_from_errno(struct esc_err *err, const char *format, ...) {
	int cause = errno;
	(void)snprintf(err->msg, sizeof(err->msg), "%s", strerror(cause));
	va_list args;
	va_start(args, format);
	prefix(err, format, args);
	va_end(args);
	return -cause;
}

void esc_err_clear(struct esc_err *err) {
	err->msg[0] = '\0';
}

struct esc_quoted esc_quote(struct esc_str str) {
	struct esc_quoted quoted = { "\"" };
	char *out = quoted.text + 1;
	const char *limit = quoted.text + sizeof(quoted.text) - sizeof("\\x00...\"");
	while (str.len && out < limit) {
		struct esc_rune rune = esc_utf8_next(str);
		size_t taken = 1;
		if (rune.code == '"' || rune.code == '\\') {
			*out++ = '\\';
			*out++ = str.ptr[0];
		} else if (esc_rune_is_inert(rune)) {
			out = mempcpy(out, str.ptr, taken = rune.len);
		} else {
			out = stpcpy(out, "\\x");
			esc_hex(str.ptr, 1, out);
			out += 2;
		}
		str = esc_str_from(str, taken);
	}
	(void)stpcpy(out, str.len ? "...\"" : "\"");
	return quoted;
}
