#include "core/lang/yaml/yaml_read.h"

#include <yaml.h>

#include "core/base/encoding.h"
#include "core/base/limits.h"
#include "core/base/map.h"
#include "core/base/utf8.h"
#include "core/lang/yaml/scalar.h"

#define FALSE_SEPARATOR ESC_STR(":" ESC_NO_BREAK_SPACE)

struct reader {
	struct esc_arena *arena;
	const struct esc_text *source;
	struct esc_diagnostics *diagnostics;
	bool is_data;
	struct esc_map anchors; /* of data: the nodes, by name */
	struct esc_str input;   /* the source's text, with any surrogate pairs masked */
	yaml_parser_t parser;
	yaml_event_t event;
	size_t documents; /* started so far */
	bool stopped;
	/* libyaml counts characters. Unless each is one byte, a cursor finds their offsets. */
	bool is_ascii;
	size_t cursor_index, cursor_byte;
};

static bool is_ascii(struct esc_str text) {
	unsigned char bits = 0;
	for (size_t i = 0; i < text.len; i++)
		bits |= (unsigned char)text.ptr[i];
	return bits < 0x80;
}

static size_t byte_of(struct reader *reader, size_t index) {
	struct esc_str text = reader->source->text;
	if (reader->is_ascii)
		return ESC_MIN(index, text.len);
	while (reader->cursor_index > index && reader->cursor_byte > 0)
		reader->cursor_index -= !esc_utf8_is_continuation(text.ptr[--reader->cursor_byte]);
	for (; reader->cursor_index < index && reader->cursor_byte < text.len;
	     reader->cursor_index++)
		reader->cursor_byte += esc_utf8_next(esc_str_from(text, reader->cursor_byte)).len;
	return reader->cursor_byte;
}

/* Inlined because it runs twice for each node, and returning the struct is measurably slow. */
static inline struct esc_position position_of(struct reader *reader, yaml_mark_t mark) {
	return (struct esc_position){ .line = (uint32_t)mark.line + 1,
				      .column = (uint32_t)mark.column + 1,
				      .byte = (uint32_t)byte_of(reader, mark.index) };
}

static void warn_of_further_document(struct reader *reader, const struct esc_place *place) {
	esc_warn(reader->diagnostics, place,
		 "only the first YAML document counts; this is ignored");
}

/* The advice is part of the message's head, so that it is shown for a private module too. */
#define SYNTAX_FORMAT(advice) "invalid YAML: " advice "%s%s%s"

static const char *syntax_format(struct reader *reader, size_t byte) {
	struct esc_str text = reader->source->text, rest = esc_str_from(text, byte);
	if (rest.len > 2 && !rest.ptr[0] && memchr(rest.ptr + 1, '\0', 2))
		return SYNTAX_FORMAT(
			"this is UTF-32, or UTF-16 with no byte order mark; save it as UTF-8: ");
	if (reader->parser.error == YAML_READER_ERROR && !esc_utf8_is_valid(text))
		return SYNTAX_FORMAT("save the file as UTF-8: ");
	if (esc_str_starts(rest, "\t"))
		return SYNTAX_FORMAT("indent with spaces, not tabs: ");
	if (esc_str_starts(rest, "```"))
		return SYNTAX_FORMAT("remove the Markdown fence: ");
	if (byte > 0 && esc_str_starts(esc_str_from(text, byte - 1), "${"))
		return SYNTAX_FORMAT("inside [...] or {...}, a ${reference} needs quotes: ");
	if (esc_str_find(text, FALSE_SEPARATOR) < byte)
		return SYNTAX_FORMAT("look for a no-break space after a colon: ");
	return SYNTAX_FORMAT("");
}

static bool has_masks(const struct reader *reader) {
	return reader->input.ptr != reader->source->text.ptr;
}

static void report_syntax(struct reader *reader) {
	const yaml_parser_t *parser = &reader->parser;
	struct esc_place place = { .source = reader->source };
	if (parser->error == YAML_MEMORY_ERROR) {
		reader->arena->exhausted = true;
		return;
	}
	if (parser->error == YAML_READER_ERROR) {
		size_t byte = parser->problem_offset;
		if (has_masks(reader))
			byte = esc_surrogates_offset(reader->input, byte);
		place.begin = esc_text_position(reader->source, byte);
	} else {
		/* For an unclosed construct, its start is more useful than where libyaml
		 * noticed. */
		bool left_open = parser->context && (strstr(parser->problem, "end of stream") ||
						     strstr(parser->context, "simple key"));
		place.begin = position_of(reader,
					  left_open ? parser->context_mark : parser->problem_mark);
	}
	place.end = place.begin;
	if (reader->documents > 1 && parser->error != YAML_READER_ERROR)
		warn_of_further_document(reader, &place);
	else
		esc_error(reader->diagnostics, &place, syntax_format(reader, place.begin.byte),
			  parser->problem, parser->context ? " " : "",
			  parser->context ? parser->context : "");
}

static void drop_event(struct reader *reader) {
	if (reader->event.type == YAML_SCALAR_EVENT)
		explicit_bzero(reader->event.data.scalar.value, reader->event.data.scalar.length);
	yaml_event_delete(&reader->event);
}

/* Reads the next event. False after an error, or if the event is of the type `end`. */
static bool next_event(struct reader *reader, yaml_event_type_t end) {
	reader->stopped |= reader->arena->exhausted;
	if (reader->stopped)
		return false;
	drop_event(reader);
	reader->stopped = !yaml_parser_parse(&reader->parser, &reader->event);
	if (reader->stopped)
		report_syntax(reader);
	return !reader->stopped && reader->event.type != end;
}

static void reject(struct reader *reader, struct esc_node *node, const char *problem) {
	node->kind = ESC_UNKNOWN;
	if (reader->documents == 1)
		esc_error(reader->diagnostics, &node->place, "invalid YAML: %s", problem);
}

/* Most scalars appear in the source exactly as they read, so they are borrowed and not copied. */
static struct esc_str keep_text(struct reader *reader, const struct esc_node *node, bool plain) {
	const yaml_event_t *event = &reader->event;
	struct esc_str text = { (const char *)event->data.scalar.value, event->data.scalar.length };
	size_t begin = node->place.begin.byte + !plain, end = begin + text.len;
	if (end <= node->place.end.byte) {
		struct esc_str written = esc_str_slice(reader->source->text, begin, end);
		if (esc_str_eq(written, text))
			return written;
	}
	if (has_masks(reader))
		return esc_surrogates_unmask(reader->arena, text,
					     event->data.scalar.style ==
						     YAML_DOUBLE_QUOTED_SCALAR_STYLE);
	return esc_arena_copy(reader->arena, text);
}

/* YAML's standard tags count as known, even those that change nothing here. `!!secret` does not. */
static bool is_unknown_tag(const yaml_char_t *tag) {
	const char *name = (const char *)tag;
	return name &&
	       (!esc_str_starts(esc_str_of(name), "tag:yaml.org,") || strcasestr(name, "secret"));
}

static void read_scalar(struct reader *reader, struct esc_node *node) {
	yaml_scalar_style_t style = reader->event.data.scalar.style;
	const char *tag = (const char *)reader->event.data.scalar.tag;
	bool plain = style == YAML_PLAIN_SCALAR_STYLE;
	node->is_block_scalar =
		style == YAML_LITERAL_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE;
	node->is_plain = plain;
	node->has_unknown_tag = is_unknown_tag(reader->event.data.scalar.tag);
	node->has_unused_anchor = reader->event.data.scalar.anchor;
	node->has_lost_word = node->has_unknown_tag || node->has_unused_anchor;
	struct esc_str written = keep_text(reader, node, plain);
	struct esc_scalar scalar;
	const char *problem = esc_scalar_read(reader->arena, written, tag, plain, &scalar);
	if (problem) {
		reject(reader, node, problem);
		return;
	}
	node->kind = scalar.kind;
	node->text = scalar.text;
	node->is_respelled = scalar.kind == ESC_NUMBER && !tag && !esc_str_eq(written, scalar.text);
}

static struct esc_node *read_node(struct reader *reader, unsigned depth);

static struct esc_node *read_entry(struct reader *reader, unsigned depth) {
	struct esc_node *key = read_node(reader, depth);
	if (!key)
		return NULL;
	bool is_data_scalar = reader->is_data && key->kind < ESC_STRING;
	if (key->kind != ESC_STRING && key->kind != ESC_UNKNOWN && !is_data_scalar)
		reject(reader, key, "a key must be a string; quote it");

	struct esc_node *value =
		next_event(reader, YAML_NO_EVENT) ? read_node(reader, depth) : NULL;
	if (!value) {
		/* Keep the key: it tells whether what could not be read is a secret. */
		value = ESC_NEW(reader->arena, struct esc_node, 1);
		if (!value)
			return NULL;
		*value = (struct esc_node){ .kind = ESC_UNKNOWN, .place = key->place };
	}
	value->key = key;
	return value;
}

static void read_children(struct reader *reader, struct esc_node *node, unsigned depth) {
	bool mapping = node->kind == ESC_OBJECT;
	const struct esc_node **link = &node->first;
	while (next_event(reader, mapping ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT)) {
		struct esc_node *child =
			mapping ? read_entry(reader, depth) : read_node(reader, depth);
		if (!child)
			continue;
		child->parent = node;
		child->index = (uint32_t)node->count++;
		*link = child;
		link = &child->next;
		/* libyaml ends a block at the next token, past any comments. */
		node->place.end = child->place.end;
	}
	if (node->is_flow && !reader->stopped &&
	    reader->event.end_mark.index > reader->event.start_mark.index)
		node->place.end = position_of(reader, reader->event.end_mark);
}

static void read_alias(struct reader *reader, struct esc_node *node) {
	struct esc_node *anchored = esc_map_get(
		&reader->anchors, esc_str_of((const char *)reader->event.data.alias.anchor));
	if (!anchored) {
		reject(reader, node,
		       reader->is_data
			       ? "this alias has no anchor that ends before it; if it is text, "
				 "quote it"
			       : "aliases are not supported; use a ${reference}, or quote it");
		return;
	}
	anchored->has_unused_anchor = false;
	anchored->has_lost_word = anchored->has_unknown_tag;
	*node = *anchored;
	node->is_alias = true;
	node->key = node->next = NULL;
}

/* The anchor that the current event sets, if aliases may use it. Otherwise it is empty. */
static struct esc_str anchor_of(struct reader *reader) {
	const yaml_event_t *event = &reader->event;
	const yaml_char_t *name = NULL;
	if (!reader->is_data)
		return ESC_STR("");
	if (event->type == YAML_SCALAR_EVENT)
		name = event->data.scalar.anchor;
	else if (event->type == YAML_MAPPING_START_EVENT)
		name = event->data.mapping_start.anchor;
	else if (event->type == YAML_SEQUENCE_START_EVENT)
		name = event->data.sequence_start.anchor;
	return name ? esc_arena_copy(reader->arena, esc_str_of((const char *)name)) : ESC_STR("");
}

/* Reads the node that the current event starts. */
static struct esc_node *read_node(struct reader *reader, unsigned depth) {
	const yaml_event_t *event = &reader->event;
	struct esc_node *node = ESC_NEW(reader->arena, struct esc_node, 1);
	if (!node)
		return NULL;
	node->place.source = reader->source;
	node->place.begin = position_of(reader, event->start_mark);
	node->place.end = position_of(reader, event->end_mark);
	struct esc_str anchor = anchor_of(reader);

	if (event->type == YAML_SCALAR_EVENT) {
		read_scalar(reader, node);
	} else if (event->type == YAML_ALIAS_EVENT) {
		read_alias(reader, node);
	} else if (depth == ESC_NESTING_MAX) {
		esc_error(reader->diagnostics, &node->place,
			  "nesting is too deep: %d levels is the limit", ESC_NESTING_MAX);
		node->kind = ESC_UNKNOWN;
		reader->stopped = true;
	} else {
		bool mapping = event->type == YAML_MAPPING_START_EVENT;
		node->kind = mapping ? ESC_OBJECT : ESC_ARRAY;
		node->is_flow =
			mapping ? event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
				: event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
		node->has_unknown_tag = is_unknown_tag(mapping ? event->data.mapping_start.tag
							       : event->data.sequence_start.tag);
		node->has_lost_word = node->has_unknown_tag;
		read_children(reader, node, depth + 1);
	}
	/* The anchor is registered last, so that no alias can refer to a node that contains it. */
	if (anchor.len && esc_map_put(&reader->anchors, anchor, node) < 0)
		reader->arena->exhausted = true;
	return node;
}

/* An error in a later document is only a warning, but it stops libyaml from checking that the rest
 * is UTF-8. */
static void check_unread_rest(struct reader *reader) {
	struct esc_str text = reader->source->text;
	size_t at = 0;
	for (struct esc_rune rune; at < text.len; at += rune.len) {
		rune = esc_utf8_next(esc_str_from(text, at));
		if (!rune.valid)
			break;
	}
	if (at == text.len)
		return;
	const struct esc_place place = esc_text_place(reader->source, at);
	esc_error(reader->diagnostics, &place, "invalid YAML: save the file as UTF-8");
}

static struct esc_yaml read_stream(struct reader *reader) {
	struct esc_yaml yaml = { 0 };
	const struct esc_node **link = &yaml.documents;
	while (next_event(reader, YAML_STREAM_END_EVENT)) {
		yaml_event_type_t type = reader->event.type;
		reader->documents += type == YAML_DOCUMENT_START_EVENT;
		if (type == YAML_STREAM_START_EVENT || type == YAML_DOCUMENT_START_EVENT ||
		    type == YAML_DOCUMENT_END_EVENT)
			continue;
		struct esc_node *root = read_node(reader, 0);
		if (!root)
			continue;
		*link = root;
		link = &root->next;
		bool has_content = root->place.end.byte > root->place.begin.byte;
		if (reader->documents > 1 && has_content && !reader->stopped)
			warn_of_further_document(reader, &root->place);
	}
	if (reader->stopped && reader->documents > 1 && reader->parser.error != YAML_READER_ERROR)
		check_unread_rest(reader);
	yaml.is_whole = !reader->stopped;
	yaml.first_is_whole = yaml.is_whole || reader->documents > 1;
	return yaml;
}

static void wipe(yaml_char_t *start, const yaml_char_t *end, size_t used) {
	explicit_bzero(start, ESC_MIN((size_t)(end - start), used));
}

/* libyaml accepts no custom allocator, so this wipes its input buffers and the scalars that it read
 * ahead. The copies that it frees while growing or folding a scalar cannot be wiped. */
static void reader_done(struct reader *reader) {
	yaml_parser_t *parser = &reader->parser;
	drop_event(reader);
	for (yaml_token_t *token = parser->tokens.head; token != parser->tokens.tail; token++)
		if (token->type == YAML_SCALAR_TOKEN)
			explicit_bzero(token->data.scalar.value, token->data.scalar.length);
	wipe(parser->raw_buffer.start, parser->raw_buffer.end, reader->input.len);
	wipe(parser->buffer.start, parser->buffer.end, reader->input.len);
	yaml_parser_delete(parser);
	esc_map_done(&reader->anchors);
}

static struct esc_yaml read_text(struct esc_text *source, struct esc_str bytes, bool is_data,
				 struct esc_diagnostics *diagnostics) {
	struct reader reader = { .arena = diagnostics->arena,
				 .source = source,
				 .diagnostics = diagnostics,
				 .is_data = is_data };
	const struct esc_place start = esc_text_start(source);
	source->text = ESC_STR("");
	if (bytes.len > ESC_DEFINITION_BYTES_MAX) {
		esc_error(diagnostics, &start, "the definition is too large: %d MiB is the limit",
			  ESC_DEFINITION_BYTES_MAX / ESC_MIB);
	} else if (!esc_text_decode(reader.arena, bytes, &source->text)) {
		esc_error(diagnostics, &start, "the definition is not valid UTF-16");
	} else if (!yaml_parser_initialize(&reader.parser)) {
		reader.arena->exhausted = true;
	} else {
		reader.is_ascii = is_ascii(source->text);
		reader.input = esc_surrogates_mask(reader.arena, source->text);
		yaml_parser_set_encoding(&reader.parser, YAML_UTF8_ENCODING);
		yaml_parser_set_input_string(&reader.parser, (const yaml_char_t *)reader.input.ptr,
					     reader.input.len);
		struct esc_yaml yaml = read_stream(&reader);
		reader_done(&reader);
		return yaml;
	}
	return (struct esc_yaml){ 0 };
}

struct esc_yaml esc_yaml_read(struct esc_text *source, struct esc_str bytes,
			      struct esc_diagnostics *diagnostics) {
	return read_text(source, bytes, false, diagnostics);
}

struct esc_yaml esc_yaml_read_data(struct esc_text *source, struct esc_str bytes,
				   struct esc_diagnostics *diagnostics) {
	return read_text(source, bytes, true, diagnostics);
}

void esc_yaml_point_out_no_break_space(const struct esc_text *source, size_t byte,
				       enum esc_severity severity,
				       struct esc_diagnostics *diagnostics) {
	const struct esc_place place = esc_text_place(source, byte);
	esc_diagnose(diagnostics, severity, &place,
		     "this is a no-break space, which YAML does not take for a space");
}

void esc_yaml_blame_no_break_space(const struct esc_text *source,
				   struct esc_diagnostics *diagnostics) {
	size_t at = esc_str_find(source->text, FALSE_SEPARATOR), first = 0;
	while (first < diagnostics->count && diagnostics->items[first].severity != ESC_ERROR)
		first++;
	if (at == source->text.len || first == diagnostics->count ||
	    diagnostics->items[first].place.begin.line < esc_text_position(source, at).line)
		return;
	*diagnostics = (struct esc_diagnostics){ .arena = diagnostics->arena };
	esc_yaml_point_out_no_break_space(source, at + 1, ESC_ERROR, diagnostics);
}

void esc_yaml_warn_of_false_separator(const struct esc_node *node,
				      struct esc_diagnostics *diagnostics) {
	const struct esc_place *place = &node->place;
	if (node->kind != ESC_STRING || node->is_block_scalar)
		return;
	struct esc_str written =
		esc_str_slice(place->source->text, place->begin.byte, place->end.byte);
	size_t at = esc_str_find(written, FALSE_SEPARATOR);
	/* Finding a position takes a pass over the text, so it is skipped once the list is full. */
	if (at < written.len && !esc_is_one_of(written.ptr[0], "\"'") &&
	    diagnostics->warnings < ESC_DIAGNOSTICS_MAX)
		esc_yaml_point_out_no_break_space(place->source, place->begin.byte + at + 1,
						  ESC_WARNING, diagnostics);
}

const struct esc_node *esc_node_member(const struct esc_node *node, const char *key) {
	for (const struct esc_node *child = node->first; child; child = child->next)
		if (child->key && esc_str_is(child->key->text, key))
			return child;
	return NULL;
}
