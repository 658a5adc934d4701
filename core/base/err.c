#include "core/base/err.h"

#include <stdarg.h>
#include <stdio.h>

#include "core/base/utf8.h"

#define CODE(name, error) [ESC_##name - ESC_CAS_FAILED] = { #name, error }

/* Each code's name, and the errno that stands for it outside escfs. */
static const struct code {
	const char *name;
	int error;
} codes[] = {
	CODE(CAS_FAILED, EAGAIN),
	CODE(WOULD_BLOCK, EAGAIN),
	CODE(PENDING, EINPROGRESS),
	CODE(STOP, ECANCELED),
	CODE(NO_CHANGE, EALREADY),
	CODE(UNRESOLVED, ENODATA),
	CODE(OUTAGE, ENETDOWN),
	CODE(OVERLOADED, EUSERS),
	CODE(INCOMPLETE, EUCLEAN),
	CODE(USAGE, EINVAL),
	CODE(WRONG_OWNER, EPERM),
	CODE(SCHEDULE_CHANGED, EALREADY),
	CODE(VERIFIER_REFUSED, EPROTO),
	CODE(ETCD_COMPACTED, ESTALE),
	CODE(ETCD_TOKEN_REFUSED, EKEYEXPIRED),
	CODE(ETCD_AUTH_IS_OFF, ENOPROTOOPT),
};

static const struct code *find_code(int rc) {
	size_t index = (size_t)rc - (size_t)ESC_CAS_FAILED;
	return index < ESC_COUNT(codes) ? &codes[index] : NULL;
}

int esc_errno(int rc) {
	const struct code *code = find_code(rc);
	return code ? -code->error : rc;
}

const char *esc_strerror(int rc) {
	return strerror(-esc_errno(rc));
}

const char *esc_result_name(int rc) {
	const struct code *code = find_code(rc);
	const char *name = code ? code->name : rc ? strerrorname_np(-rc) : "ok";
	return name ? name : "EIO";
}

int esc_result_parse(struct esc_str name) {
	for (int rc = 0; rc >= ESC_CAS_FAILED; rc--)
		if (esc_str_is(name, esc_result_name(rc)))
			return rc;
	return -EIO;
}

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
		} else if (esc_rune_is_displayable(rune)) {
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
