/* Detects the format of a data file. */
#include "core/lang/import/readers.h"

enum esc_data_format esc_data_format_named(struct esc_str name) {
	if (esc_str_is_nocase(name, "dotenv") || esc_str_is_nocase(name, "env"))
		return ESC_DATA_DOTENV;
	if (esc_str_is_nocase(name, "yaml") || esc_str_is_nocase(name, "yml"))
		return ESC_DATA_YAML;
	return esc_str_is_nocase(name, "json") ? ESC_DATA_JSON : ESC_DATA_ANY;
}

/* What follows the last such character, or nothing. */
static struct esc_str after_last(struct esc_str text, char c) {
	const char *found = text.len ? memrchr(text.ptr, c, text.len) : NULL;
	return found ? esc_str_from(text, (size_t)(found - text.ptr) + 1) : ESC_STR("");
}

static struct esc_str base_name(const struct esc_text *source) {
	struct esc_str name = after_last(source->name, '/');
	return name.len ? name : source->name;
}

static struct esc_str extension(const struct esc_text *source) {
	return after_last(base_name(source), '.');
}

enum esc_data_format esc_data_format_detect(const struct esc_text *source) {
	enum esc_data_format format = esc_data_format_named(extension(source));
	if (format != ESC_DATA_ANY)
		return format;
	if (esc_str_starts(base_name(source), ".env") || esc_dotenv_recognize(source->text))
		return ESC_DATA_DOTENV;
	struct esc_str text = esc_str_trim(source->text);
	return text.len && esc_is_one_of(text.ptr[0], "{[") ? ESC_DATA_JSON : ESC_DATA_YAML;
}

/* TOML is refused by its name, since read as .env its numbers and lists would silently become
 * strings. */
const char *esc_foreign_format_named(const struct esc_text *source) {
	return esc_str_is_nocase(extension(source), "toml") ? "TOML" : NULL;
}

static bool is_table_header(struct esc_str line) {
	struct esc_str name, rest;
	if (!esc_str_starts(line, "[") || !esc_str_cut(line, ']', &name, &rest))
		return false;
	name = esc_str_from(name, esc_str_starts(name, "[[") ? 2 : 1);
	return esc_str_is_word(name, "_-. \":") && esc_is_alpha(name.ptr[0]);
}

static bool has_tables(struct esc_str text) {
	bool has_header = false;
	for (struct esc_str line; text.len;) {
		esc_str_cut(text, '\n', &line, &text);
		if (has_header && esc_dotenv_recognize(line))
			return true;
		has_header |= is_table_header(esc_str_trim(line));
	}
	return false;
}

const char *esc_foreign_format_guess(const struct esc_text *source) {
	static const struct {
		const char *extensions, *name;
	} formats[] = {
		{ "toml", "TOML" },     { "ini", "INI" },
		{ "xml plist", "XML" }, { "hcl tf tfvars", "HCL" },
		{ "csv tsv", "CSV" },   { "properties", "Java properties" },
	};
	for (size_t i = 0; i < ESC_COUNT(formats); i++)
		if (extension(source).len &&
		    esc_str_is_among(extension(source), formats[i].extensions))
			return formats[i].name;
	struct esc_str text = esc_str_trim(source->text);
	if (esc_str_starts(text, "<") && text.ptr[text.len - 1] == '>')
		return "XML";
	return has_tables(text) ? "TOML or INI" : NULL;
}
