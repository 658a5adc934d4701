#include "client/remote/backend/error.h"

#include "client/remote/backend/remote.h"
#include "core/service/conn.h"
#include "core/service/runtime/service.h"

/* In the message of a failed request, what the service said follows the status in brackets. */
#define END_OF_STATUS "): "

/* Adds as many lines as a message holds. */
static void add_diagnostics(const struct esc_buf *diagnostics, struct esc_err *err) {
	ESC_BUF(text);
	esc_buf_puts(&text, err->msg);
	for (struct esc_str rest = esc_buf_str(diagnostics), line; rest.len;) {
		esc_str_cut(rest, '\n', &line, &rest);
		if (line.len && line.ptr[0] != ' ') /* and not a quotation of the source */
			esc_buf_printf(&text, "%s%.*s", text.len ? "; " : "", (int)line.len,
				       line.ptr);
	}
	esc_err_clear(err);
	esc_err_prefix(err, "%.*s", (int)text.len, esc_buf_str(&text).ptr);
}

/* A check calls no provider, so its diagnostics hold no vendor's text. */
static void explain_by_check(const struct esc_invocation *call, const struct esc_ref *ref,
			     struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_BUF(diagnostics);
	const struct esc_value *checked = NULL;
	int rc = ESC_ASK(esc_remote_of(call->service)->conn, check, ref, call->deadline, &arena,
			 &checked, &diagnostics, &(struct esc_err){ 0 });
	if (rc == 0)
		esc_buf_puts(&diagnostics, "the provider failed at the service, or gave a result "
					   "that the definition cannot use");
	add_diagnostics(&diagnostics, err);
}

void esc_upstream_error_split(const struct esc_invocation *call, const struct esc_ref *ref,
			      int outcome, const struct esc_buf *diagnostics, struct esc_err *err) {
	struct esc_err *withheld = &call->vendor_error->text;
	char *end = strstr(err->msg, END_OF_STATUS);
	if (end) {
		esc_err_prefix(withheld, "%s", end + strlen(END_OF_STATUS));
		end[1] = '\0';
	}
	add_diagnostics(diagnostics, withheld);
	if (outcome == -EBADMSG)
		explain_by_check(call, ref, err);
}
