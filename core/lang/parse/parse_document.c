/* Parses a definition's top-level sections into a document, and answers questions about it. */

#include "core/lang/parse/parse.h"

static void parse_description(struct esc_parser *parser, const struct esc_node *node) {
	if (!esc_constant_string(parser->arena, node, &parser->document->description))
		esc_reject(parser, node, "the description must be a string without references");
}

static bool parse_import_options(struct esc_parser *parser, const struct esc_node *options,
				 struct esc_import *import) {
	if (options->kind != ESC_OBJECT) {
		esc_reject(parser, options,
			   "an import's options must be a mapping, such as {merge: false}");
		return false;
	}
	for (const struct esc_node *option = options->first; option; option = option->next) {
		if (!esc_str_is_nocase(option->key->text, "merge"))
			continue;
		if (option->kind != ESC_BOOL) {
			esc_reject(parser, option, "merge must be true or false");
			return false;
		}
		import->merge = esc_str_is(option->text, "true");
	}
	return true;
}

static bool parse_import(struct esc_parser *parser, const struct esc_node *entry,
			 struct esc_import *ret) {
	bool has_options = entry->kind == ESC_OBJECT && entry->count == 1;
	const struct esc_node *name = has_options ? entry->first->key : entry;
	*ret = (struct esc_import){ .name = name->text, .place = &entry->place, .merge = true };
	if (name->kind != ESC_STRING) {
		esc_reject(parser, name, "an import must be a name, or one name with its options");
		return false;
	}
	return !has_options || parse_import_options(parser, entry->first, ret);
}

static void parse_imports(struct esc_parser *parser, const struct esc_node *node) {
	struct esc_document *document = parser->document;
	if (node->kind != ESC_ARRAY) {
		esc_reject(parser, node, "imports must be a list");
		return;
	}
	document->imports = ESC_NEW(parser->arena, struct esc_import, node->count);
	for (const struct esc_node *entry = node->first; document->imports && entry;
	     entry = entry->next)
		if (parse_import(parser, entry, &document->imports[document->import_count]))
			document->import_count++;
}

static void set_values(struct esc_parser *parser, struct esc_expr values) {
	struct esc_expr *kept = ESC_NEW(parser->arena, struct esc_expr, 1);
	if (kept)
		*kept = values;
	parser->document->values = kept;
}

static void parse_values(struct esc_parser *parser, const struct esc_node *node) {
	parser->document->values = NULL;
	if (node->kind != ESC_OBJECT) {
		esc_reject(parser, node, "values must be a mapping; for none, write values: {}");
		return;
	}
	parser->document->values_node = node;
	set_values(parser, esc_parse_values(parser, node));
}

static const struct {
	const char *name;
	void (*parse)(struct esc_parser *parser, const struct esc_node *node);
} sections[] = {
	{ "description", parse_description },
	{ ESC_IMPORTS, parse_imports },
	{ ESC_VALUES, parse_values },
};

struct esc_suggestion esc_section_near(struct esc_str key) {
	struct esc_suggestion suggestion = { .typed = key };
	for (size_t i = 0; i < ESC_COUNT(sections); i++)
		esc_suggestion_offer(&suggestion, esc_str_of(sections[i].name));
	return suggestion;
}

static void warn_of_unknown_section(struct esc_parser *parser, const struct esc_node *key) {
	struct esc_suggestion suggestion = esc_section_near(key->text);
	/* The key is not quoted: it may be a line of a secret that lost its indentation. */
	esc_warn(parser->diagnostics, &key->place, "unknown top-level key is ignored%s",
		 ESC_HINT(&suggestion));
}

static void parse_root(struct esc_parser *parser, const struct esc_node *root) {
	const struct esc_node *found[ESC_COUNT(sections)] = { 0 };
	parser->document->root_node = root;
	for (const struct esc_node *node = root->first; node; node = node->next) {
		size_t i = 0;
		while (i < ESC_COUNT(sections) &&
		       !esc_str_is_nocase(node->key->text, sections[i].name))
			i++;
		if (i == ESC_COUNT(sections)) {
			if (node->key->kind == ESC_STRING)
				warn_of_unknown_section(parser, node->key);
			continue;
		}
		if (found[i])
			esc_warn(parser->diagnostics, &node->key->place,
				 "repeated top-level key %s; only the last counts",
				 ESC_QUOTE(node->key->text));
		found[i] = node;
	}
	set_values(parser, esc_new_expr(parser, ESC_EXPR_OBJECT, root));
	for (size_t i = 0; i < ESC_COUNT(sections); i++)
		if (found[i])
			sections[i].parse(parser, found[i]);
}

/* A root node for a text that has none. */
static const struct esc_node *absent_root(struct esc_parser *parser, enum esc_kind kind) {
	struct esc_node *root = ESC_NEW(parser->arena, struct esc_node, 1);
	if (root)
		*root = (struct esc_node){ .kind = kind,
					   .place = esc_text_start(&parser->document->source) };
	return root;
}

static void warn_of_no_break_space(struct esc_parser *parser) {
	const struct esc_text *source = &parser->document->source;
	size_t at = esc_str_find(source->text, ESC_STR(ESC_NO_BREAK_SPACE));
	if (at < source->text.len)
		esc_yaml_point_out_no_break_space(source, at, ESC_WARNING, parser->diagnostics);
}

const struct esc_document *esc_document_parse(struct esc_arena *arena, struct esc_str name,
					      struct esc_str text) {
	struct esc_document *document = ESC_NEW(arena, struct esc_document, 1);
	if (!document)
		return NULL;
	document->source.name = esc_arena_copy(arena, name);
	document->description = ESC_STR("");
	document->diagnostics.arena = arena;
	struct esc_parser parser = { .arena = arena,
				     .document = document,
				     .diagnostics = &document->diagnostics };

	struct esc_yaml yaml = esc_yaml_read(&document->source, text, parser.diagnostics);
	esc_find_secret_spans(&document->source, arena, &yaml);
	const struct esc_node *root =
		yaml.documents ? yaml.documents
			       : absent_root(&parser, text.len ? ESC_NULL : ESC_OBJECT);
	if (root && yaml.first_is_whole) {
		if (root->kind == ESC_OBJECT)
			parse_root(&parser, root);
		else
			esc_reject(&parser, root,
				   "a definition must be a mapping, such as values: {}");
	}
	if (esc_diagnostics_have_errors(parser.diagnostics))
		warn_of_no_break_space(&parser);
	esc_buf_done(&parser.scratch);
	return arena->exhausted ? NULL : document;
}

const struct esc_rotation_site *esc_document_site(const struct esc_document *document,
						  struct esc_str path) {
	for (size_t i = 0; i < document->rotation_site_count; i++)
		if (esc_str_eq(document->rotation_sites[i].path, path))
			return &document->rotation_sites[i];
	return NULL;
}

/* Whether the save already has an error at this node, which makes a warning redundant. */
static bool is_refused(const struct esc_node *node, const struct esc_diagnostics *diagnostics) {
	for (size_t i = 0; i < diagnostics->count; i++) {
		const struct esc_diagnostic *item = &diagnostics->items[i];
		if (item->severity == ESC_ERROR && item->place.source == node->place.source &&
		    item->place.begin.byte == node->place.begin.byte)
			return true;
	}
	return false;
}

static void lint(const struct esc_node *node, bool is_secret, struct esc_diagnostics *diagnostics) {
	esc_yaml_warn_of_false_separator(node, diagnostics);
	if (node->has_lost_word && !is_refused(node, diagnostics))
		esc_warn(diagnostics, &node->place,
			 "YAML drops a first word that starts with ! or &; quote the value to keep "
			 "it");
	if (node->key && esc_str_is_nocase(node->key->text, "fn:secret") &&
	    !is_refused(node->key, diagnostics))
		esc_warn(diagnostics, &node->key->place,
			 "this is an ordinary key, so its value stays in plaintext; fn::secret has "
			 "two colons");
	if (node->is_respelled && !is_secret && !is_refused(node, diagnostics))
		esc_warn(diagnostics, &node->place,
			 "this number will not read back as typed: %.*s is its value; quote it to "
			 "keep it",
			 (int)node->text.len, node->text.ptr);
	for (const struct esc_node *child = node->first; child; child = child->next)
		lint(child, is_secret || (child->key && esc_may_mark_secret(child->key->text)),
		     diagnostics);
}

void esc_document_lint(const struct esc_document *document, struct esc_diagnostics *diagnostics) {
	if (document->values_node)
		lint(document->values_node, false, diagnostics);
}

struct esc_str esc_document_path_at(const struct esc_document *document,
				    const struct esc_place *place, struct esc_arena *arena) {
	ESC_BUF(path);
	esc_buf_puts(&path, ESC_VALUES);
	for (const struct esc_node *node = document->values_node;
	     node && !esc_node_is_call(node);) {
		node = esc_node_entry_at(node, place);
		if (node)
			esc_step_write(&path, esc_node_step(node));
	}
	return esc_buf_to_arena(&path, arena);
}
