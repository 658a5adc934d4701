#include "client/remote/esc/diagnostics.h"

#include <inttypes.h>

#include "core/lang/value/diag.h"

/* The text that was sent goes by its label, and an import by its name. */
static void write_place(struct esc_buf *buf, struct esc_rest_session *session, struct esc_str label,
			const struct esc_value *diagnostic) {
	struct esc_str file = esc_rest_line(&session->scratch, diagnostic, "range.environment");
	bool is_own = !file.len || esc_str_is(file, "<yaml>") ||
		      esc_str_is(file, session->name.text) ||
		      esc_str_is(file, esc_name_from(&session->name, ESC_PROJECT));
	if (is_own)
		file = label.len ? label : esc_str_of(session->name.text);
	esc_buf_add(buf, file);
	uint32_t line = esc_rest_number(diagnostic, "range.begin.line");
	if (line)
		esc_buf_printf(buf, ":%" PRIu32 ":%" PRIu32, line,
			       esc_rest_number(diagnostic, "range.begin.column"));
}

static void write_message(struct esc_buf *buf, struct esc_rest_session *session, bool is_warning,
			  const struct esc_value *diagnostic) {
	struct esc_str path = esc_rest_line(&session->scratch, diagnostic, "path");
	struct esc_str detail = esc_rest_line(&session->scratch, diagnostic, "detail");
	esc_buf_printf(buf, ": %s: %s", is_warning ? "warning" : "error",
		       esc_rest_line(&session->scratch, diagnostic, "summary").ptr);
	if (path.len)
		esc_buf_printf(buf, " (at %s)", path.ptr);
	if (detail.len)
		esc_buf_printf(buf, "\n  %s", detail.ptr);
	esc_buf_putc(buf, '\n');
}

int esc_rest_diagnose(struct esc_rest_session *session, const struct esc_rest_request *question,
		      const struct esc_value *reply) {
	const struct esc_value *list = esc_rest_collection(reply, "diagnostics", ESC_ARRAY);
	size_t errors = 0, warnings = 0;
	for (size_t i = 0; i < list->count; i++) {
		const struct esc_value *item = list->items[i];
		bool is_warning = esc_str_is(esc_field_text(item, "severity"), "warning");
		if (++*(is_warning ? &warnings : &errors) > ESC_DIAGNOSTICS_MAX)
			continue;
		write_place(question->diagnostics, session, question->label, item);
		write_message(question->diagnostics, session, is_warning, item);
		if (is_warning || !question->withheld)
			continue;
		/* There is no telling which part of a service's message quotes the text. */
		write_place(question->withheld, session, question->label, item);
		esc_buf_puts(question->withheld,
			     ": error: the service rejects this; `escfs env edit -f` tells why\n");
	}
	if (!errors)
		return 0;
	return esc_fail(session->err, -EBADMSG, "%s has %zu error%s",
			question->label.len ? ESC_QUOTE(question->label) : session->name.text,
			errors, errors == 1 ? "" : "s");
}
