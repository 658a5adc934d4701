/* The parser from YAML nodes to expressions. One thread uses a parser, and all that it builds lives
 * in the document's arena. After an error the expression is a failed literal, and parsing goes
 * on. */
#pragma once

#include "core/lang/parse/document.h"
#include "core/lang/parse/expr.h"
#include "core/lang/yaml/node.h"

struct esc_parser {
	struct esc_arena *arena;
	struct esc_document *document;
	struct esc_diagnostics *diagnostics;
	struct esc_buf scratch;
};

/* parse.c */
struct esc_expr esc_parse_values(struct esc_parser *parser, const struct esc_node *mapping);
struct esc_expr esc_parse_expr(struct esc_parser *parser, const struct esc_node *node);
struct esc_expr esc_new_expr(struct esc_parser *parser, enum esc_expr_kind kind,
			     const struct esc_node *node);
struct esc_expr esc_new_literal(struct esc_parser *parser, const struct esc_node *node,
				const struct esc_value *value);
/* Takes the text up to the next reference or the end, and reads each `$$` in it as `$`. */
struct esc_str esc_take_text(struct esc_arena *arena, struct esc_str *text);
/* A string with each `$$` read as `$`. False if the node is no string, or holds a reference. */
bool esc_constant_string(struct esc_arena *arena, const struct esc_node *node, struct esc_str *ret);
/* Reports an error at a node, unless the node has already been reported as invalid YAML. */
#define esc_reject(parser, node, ...)                                                              \
	((node)->kind == ESC_UNKNOWN                                                               \
		 ? (void)0                                                                         \
		 : esc_error((parser)->diagnostics, &(node)->place, __VA_ARGS__))

/* parse_call.c */
struct esc_expr esc_parse_call(struct esc_parser *parser, const struct esc_node *mapping);
const char *esc_function_name(enum esc_function function);
/* The leading `fn::NAME` of some text, up to the first character that cannot be part of it, or
 * that may be the start of a secret. */
struct esc_str esc_function_stem(struct esc_str text);
/* ESC_FN_NAMED_COUNT if there is none of that name. */
enum esc_function esc_function_named(struct esc_str name);

struct esc_secret {
	bool is_sealed;
	struct esc_str bytes; /* the plaintext, or the cipher's payload */
};

/* Reads the value of an fn::secret key, or reports why it is not valid. */
bool esc_secret_read(struct esc_diagnostics *diagnostics, const struct esc_node *argument,
		     struct esc_secret *ret);

/* secret_spans.c */
/* The length of the `fn::secret` that the text starts with, even with wrong colons. Or 0. */
size_t esc_secret_key_length(struct esc_str text);
/* Whether a key is fn::secret, or may be meant for it. */
bool esc_may_mark_secret(struct esc_str key);
/* Hides from diagnostics whatever may be a secret, even where it is misspelt or unreadable. */
void esc_find_secret_spans(struct esc_text *source, struct esc_arena *arena,
			   const struct esc_yaml *yaml);
