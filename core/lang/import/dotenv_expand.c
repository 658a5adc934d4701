/* Turns the `${NAME}` of a .env file into references. */
#include "core/lang/import/readers.h"

#include "core/base/map.h"
#include "core/lang/edit/literal.h"

struct file {
	struct esc_map first, last; /* the entries that set each name */
	struct esc_diagnostics *diagnostics;
};

/* The NAME of a `${NAME}` that the text starts with, or nothing. */
static struct esc_str braced_name(struct esc_str text) {
	size_t begin = strlen("${"), end = begin;
	if (!esc_str_starts(text, "${"))
		return ESC_STR("");
	while (end < text.len &&
	       (esc_is_alnum(text.ptr[end]) || esc_is_one_of(text.ptr[end], "_.-")))
		end++;
	return end < text.len && text.ptr[end] == '}' ? esc_str_slice(text, begin, end)
						      : ESC_STR("");
}

static bool starts_variable(struct esc_str text) {
	return text.len > 1 && (esc_is_alpha(text.ptr[1]) || esc_is_one_of(text.ptr[1], "_{("));
}

/* Whether the entry can refer to the name. `PATH=${PATH}:/x` means a variable from outside. */
static bool may_refer(const struct file *file, const struct esc_dotenv_entry *entry,
		      struct esc_str name) {
	const struct esc_dotenv_entry *first = esc_map_get(&file->first, name);
	const struct esc_dotenv_entry *last = esc_map_get(&file->last, name);
	if (!first || first == entry)
		return false;
	/* Other readers take the value so far, and a reference would take the last. */
	if (first < entry && last >= entry)
		esc_error(file->diagnostics, &entry->value.place,
			  "the value of %s uses %s, which is set again on line %u; set it once, or "
			  "keep the text with --no-expand",
			  ESC_QUOTE(entry->name), ESC_QUOTE(name), last->value.place.begin.line);
	return true;
}

static void expand(const struct file *file, struct esc_dotenv_entry *entry) {
	struct esc_arena *arena = file->diagnostics->arena;
	struct esc_str text = entry->value.text;
	ESC_BUF(spelling);
	size_t copied = 0;
	bool keeps_variable = false;
	for (size_t i = 0; i < entry->dollar_count; i++) {
		size_t at = entry->dollars[i];
		struct esc_str name = braced_name(esc_str_from(text, at));
		/* Compose's escape is `$$`, and dotenv-expand's is `\$`. */
		bool is_escaped = at > 0 && esc_is_one_of(text.ptr[at - 1], "$\\");
		if (!name.len || is_escaped || !may_refer(file, entry, name)) {
			keeps_variable |= starts_variable(esc_str_from(text, at));
			continue;
		}
		esc_buf_add(&spelling, esc_literal_escape(arena, esc_str_slice(text, copied, at)));
		esc_buf_printf(&spelling, "${[\"%.*s\"]}", (int)name.len, name.ptr);
		copied = at + name.len + strlen("${}");
	}
	/* The variable is not named, since it may be part of a password. */
	if (keeps_variable)
		esc_warn(
			file->diagnostics, &entry->value.place,
			"a $NAME in the value of %s is kept as text; only ${NAME}, of another name "
			"in this file, is expanded",
			ESC_QUOTE(entry->name));
	if (!copied)
		return;
	esc_buf_add(&spelling, esc_literal_escape(arena, esc_str_from(text, copied)));
	entry->value.text = esc_buf_to_arena(&spelling, arena);
	entry->value.is_template = true;
}

void esc_dotenv_expand(struct esc_dotenv_entry *entries, size_t count,
		       struct esc_diagnostics *diagnostics) {
	struct file file = { .diagnostics = diagnostics };
	for (size_t i = 0; i < count; i++) {
		struct esc_dotenv_entry *earlier = &entries[count - 1 - i];
		if (esc_map_put(&file.last, entries[i].name, &entries[i]) < 0 ||
		    esc_map_put(&file.first, earlier->name, earlier) < 0)
			diagnostics->arena->exhausted = true;
	}
	for (size_t i = 0; i < count && !diagnostics->arena->exhausted; i++)
		if (esc_map_get(&file.last, entries[i].name) == &entries[i])
			expand(&file, &entries[i]);
	esc_map_done(&file.first);
	esc_map_done(&file.last);
}
