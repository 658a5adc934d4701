#include "client/os/report.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "client/cli/common/colour.h"
#include "core/base/file.h"

static void report(enum esc_colour colour, const char *label, const char *message) {
	ESC_BUF(head);
	esc_colour_add(&head, esc_colour_wanted(STDERR_FILENO) ? colour : ESC_PLAIN,
		       esc_str_of(label));
	esc_buf_putc(&head, '\0');
	fprintf(stderr, "%s %s\n", head.failed ? label : head.data, message);
}

void esc_report_error(const char *message) {
	report(ESC_RED, "Error:", message);
}

void esc_report_warning(const char *format, ...) {
	char message[2 * sizeof(struct esc_err)];
	va_list args;
	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	report(ESC_YELLOW, "warning:", message);
}

void esc_report_log(const char *message) {
	fprintf(stderr, "escfs: %s\n", message);
}

/* A line of source is indented, and stays plain whatever it says. */
static void paint_line(struct esc_buf *buf, struct esc_str line) {
	size_t error = esc_str_find(line, ESC_STR(": error: ")),
	       warning = esc_str_find(line, ESC_STR(": warning: ")), at = ESC_MIN(error, warning);
	if (at == line.len || esc_str_starts(line, " ")) {
		esc_buf_add(buf, line);
		return;
	}
	struct esc_str label, message;
	esc_str_cut(esc_str_from(line, at + strlen(": ")), ' ', &label, &message);
	esc_colour_add(buf, ESC_BOLD, esc_str_slice(line, 0, at + 1));
	esc_buf_putc(buf, ' ');
	esc_colour_add(buf, at == error ? ESC_RED : ESC_YELLOW, label);
	esc_buf_putc(buf, ' ');
	esc_buf_add(buf, message);
}

void esc_report_diagnostics(struct esc_buf *diagnostics) {
	ESC_BUF(painted);
	struct esc_str rest = esc_buf_str(diagnostics), line;
	bool paint = rest.len && esc_colour_wanted(STDERR_FILENO);
	while (paint && rest.len) {
		esc_str_cut(rest, '\n', &line, &rest);
		paint_line(&painted, line);
		esc_buf_putc(&painted, '\n');
	}
	(void)esc_fd_write(STDERR_FILENO,
			   esc_buf_str(paint && !painted.failed ? &painted : diagnostics));
	esc_buf_done(diagnostics);
}
