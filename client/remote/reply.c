#include "client/remote/reply.h"

#include "core/base/clock.h"
#include "core/base/utf8.h"

enum {
	LINE_BYTES_MAX = 700
};

const struct esc_value *esc_rest_collection(const struct esc_value *object, const char *path,
					    enum esc_kind kind) {
	const struct esc_value *value = esc_field(object, path);
	return value && value->kind == kind ? value : &esc_empty_object;
}

uint32_t esc_rest_number(const struct esc_value *object, const char *path) {
	uint32_t number;
	return esc_str_to_u32(esc_field_text(object, path), &number) ? number : 0;
}

int64_t esc_rest_time(const struct esc_value *object, const char *path) {
	const size_t date = strlen("2006-01-02"), whole = strlen("2006-01-02T15:04:05");
	struct esc_str text = esc_field_text(object, path);
	char rfc3339[64];
	if (text.len < whole || text.len >= sizeof(rfc3339))
		return 0;
	memcpy(rfc3339, text.ptr, text.len);
	if (rfc3339[date] == ' ') {
		rfc3339[date] = 'T';
		rfc3339[text.len++] = 'Z';
	}
	int64_t time;
	if (!esc_time_parse((struct esc_str){ rfc3339, text.len }, &time))
		return 0;
	int64_t unit = ESC_SECOND / 10;
	for (size_t i = whole + 1;
	     i < text.len && rfc3339[whole] == '.' && esc_is_digit(rfc3339[i]); i++, unit /= 10)
		time += (rfc3339[i] - '0') * unit;
	return time;
}

struct esc_str esc_rest_line(struct esc_arena *arena, const struct esc_value *object,
			     const char *path) {
	ESC_BUF(line);
	struct esc_str rest = esc_str_trim(esc_field_text_or(object, path, ""));
	while (rest.len && line.len < LINE_BYTES_MAX && !line.failed) {
		struct esc_rune rune = esc_utf8_next(rest);
		if (esc_rune_is_displayable(rune))
			esc_buf_add(&line, esc_str_slice(rest, 0, rune.len));
		else
			esc_buf_putc(&line, esc_is_space(rest.ptr[0]) ? ' ' : '?');
		rest = esc_str_from(rest, rune.len);
	}
	esc_buf_puts(&line, rest.len ? "..." : "");
	return esc_buf_to_arena(&line, arena);
}

bool esc_rest_name(const struct esc_value *object, struct esc_name *name) {
	return esc_name_append(name, esc_field_text(object, "project"), NULL) == 0 &&
	       esc_name_append(name, esc_field_text(object, "name"), NULL) == 0;
}
