#include "client/os/report.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/file.h"

/* Each is its SGR parameter. */
enum colour {
	BOLD = 1,
	RED = 31,
	YELLOW = 33
};

static bool wants_colour(void) {
	const char *no_color = getenv("NO_COLOR"), *term = getenv("TERM");
	return !(no_color && no_color[0]) && !(term && strcmp(term, "dumb") == 0) &&
	       isatty(STDERR_FILENO);
}

static void add_coloured(struct esc_buf *buf, enum colour colour, struct esc_str text) {
	esc_buf_printf(buf, "\033[%dm", colour);
	esc_buf_add(buf, text);
	esc_buf_puts(buf, "\033[0m");
}

static void report(enum colour colour, const char *label, const char *message) {
	if (wants_colour())
		fprintf(stderr, "\033[%dm%s\033[0m %s\n", colour, label, message);
	else
		fprintf(stderr, "%s %s\n", label, message);
}

void esc_report_error(const char *message) {
	report(RED, "Error:", message);
}

void esc_report_warning(const char *format, ...) {
	char message[2 * sizeof(struct esc_err)];
	va_list args;
	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	report(YELLOW, "warning:", message);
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
	add_coloured(buf, BOLD, esc_str_slice(line, 0, at + 1));
	esc_buf_putc(buf, ' ');
	add_coloured(buf, at == error ? RED : YELLOW, label);
	esc_buf_putc(buf, ' ');
	esc_buf_add(buf, message);
}

void esc_report_diagnostics(struct esc_buf *diagnostics) {
	ESC_BUF(painted);
	struct esc_str rest = esc_buf_str(diagnostics), line;
	bool paint = rest.len && wants_colour();
	while (paint && rest.len) {
		esc_str_cut(rest, '\n', &line, &rest);
		paint_line(&painted, line);
		esc_buf_putc(&painted, '\n');
	}
	(void)esc_fd_write(STDERR_FILENO,
			   esc_buf_str(paint && !painted.failed ? &painted : diagnostics));
	esc_buf_done(diagnostics);
}
