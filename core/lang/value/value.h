/* Values. They are immutable and share their parts freely, so a value lasts only as long as the
 * arenas of everything it was made from. Threads may share them. */
#pragma once

#include "core/base/buf.h"
#include "core/lang/value/text.h"

enum esc_kind {
	ESC_NULL,
	ESC_BOOL,
	ESC_NUMBER,
	ESC_STRING,
	ESC_ARRAY,
	ESC_OBJECT,
	ESC_UNKNOWN,
};

/* Sets of kinds. */
#define ESC_TYPE(kind) (1U << (kind))
#define ESC_ANY_TYPE (ESC_TYPE(ESC_UNKNOWN) - 1)

enum esc_flag {
	ESC_SECRET = 1 << 0, /* this node; show everything below it as secret too */
	ESC_FINAL = 1 << 1,  /* importers cannot override it */
	ESC_SEALED = 1 << 2, /* an object that hides whatever it is merged over */
	/* The key that it stands under was chosen by a foreign module, which its place names. See
	 * `is_foreign` in eval.h. */
	ESC_FOREIGN = 1 << 3,
	/* These tell of the node or anything below it. The constructors keep them. */
	ESC_HOLDS_SECRET = 1 << 4,
	ESC_HOLDS_FINAL = 1 << 5,
	ESC_HOLDS_UNKNOWN = 1 << 6,
	ESC_HOLDS_CALL = 1 << 7,    /* an unknown that waits for a call: see unknown.h */
	ESC_HOLDS_FOREIGN = 1 << 8, /* something that a foreign module made, or had a part in */
	ESC_HOLDS = ESC_HOLDS_SECRET | ESC_HOLDS_FINAL | ESC_HOLDS_UNKNOWN | ESC_HOLDS_CALL |
		    ESC_HOLDS_FOREIGN,
	ESC_LACKS_PREVIOUS = 1 << 9, /* what a rotator opens as, or a null in it: see previous.h */
	/* An object that has inherited keys from a secret one. Their values are all ESC_SECRET. */
	ESC_SECRET_KEYS = 1 << 10,
	ESC_HIDES_KEYS = ESC_SECRET | ESC_SECRET_KEYS,
};

#define ESC_UNKNOWN_TEXT "[unknown]"

struct esc_member {
	struct esc_str key;
	const struct esc_value *value;
};

struct esc_value {
	enum esc_kind kind : 4;
	unsigned flags : 12;
	unsigned depth : 16; /* levels of containers */
	uint32_t weight;     /* about its size with every shared part written out; saturates */
	const struct esc_place *place; /* the expression that made it, or NULL */
	union {
		/* Any scalar's string form: empty for null, `true` or `false`, a number's digits.
		 * No terminator is promised. */
		struct esc_str text;
		struct {
			union {
				const struct esc_value *const *items;
				const struct esc_member *members; /* sorted by bytes */
			};
			size_t count;
			/* Of an object: the unknown it lies over, which may add keys. Or NULL. */
			const struct esc_value *rest;
		};
		const struct esc_unknown *unknown;
	};
};

/* The unknown that a failed expression gives. */
extern const struct esc_value esc_failed;
extern const struct esc_value esc_null;
extern const struct esc_value esc_empty_object;

/* What new values have in common. `&(struct esc_value_builder){ arena }` makes plain ones.
 * Constructors borrow their arguments. They never return NULL: when the arena is exhausted, which
 * includes being given a NULL array, they return &esc_failed. So check the arena once, at the end.
 */
struct esc_value_builder {
	struct esc_arena *arena;
	const struct esc_place *place;
	unsigned flags;
};

const struct esc_value *esc_make_scalar(const struct esc_value_builder *builder, enum esc_kind kind,
					struct esc_str text);
const struct esc_value *esc_make_string(const struct esc_value_builder *builder,
					struct esc_str text);
const struct esc_value *esc_make_array(const struct esc_value_builder *builder,
				       const struct esc_value *const *items, size_t count);
/* The members may be in any order. Of those with the same key, the last is kept. */
const struct esc_value *esc_make_object(const struct esc_value_builder *builder,
					const struct esc_member *members, size_t count);
/* For members that are sorted and distinct already. `rest` may be NULL. */
const struct esc_value *esc_make_sorted_object(const struct esc_value_builder *builder,
					       const struct esc_member *members, size_t count,
					       const struct esc_value *rest);
/* The same contents with the maker's place, and its flags in place of the node's own. */
const struct esc_value *esc_make_alias(const struct esc_value_builder *builder,
				       const struct esc_value *value);
/* A copy that borrows nothing. Of the flags it keeps secrecy, which spreads downwards, and
 * ESC_FOREIGN, with the name in such a node's place. */
const struct esc_value *esc_make_copy(const struct esc_value_builder *builder,
				      const struct esc_value *value);

/* NULL if the key is absent, or if `object` is NULL or no object. */
const struct esc_value *esc_value_member(const struct esc_value *object, struct esc_str key);
/* The position of a key among an object's members, or their count. */
size_t esc_value_find(const struct esc_value *object, struct esc_str key);
/* Orders by contents alone. Numbers compare by their text. */
int esc_value_compare(const struct esc_value *a, const struct esc_value *b);
/* Bytes that are equal for two values just if their contents and their secrecy are. JSON would
 * not do: it writes all invalid UTF-8 alike. */
void esc_value_write_key(struct esc_buf *key, const struct esc_value *value);

static inline bool esc_value_is_scalar(const struct esc_value *value) {
	return value->kind <= ESC_STRING;
}

static inline bool esc_value_is_container(const struct esc_value *value) {
	return value->kind == ESC_ARRAY || value->kind == ESC_OBJECT;
}

static inline bool esc_value_is_true(const struct esc_value *value) {
	return value && value->kind == ESC_BOOL && esc_str_is(value->text, "true");
}

static inline const struct esc_place *esc_value_place(const struct esc_value *value,
						      const struct esc_place *otherwise) {
	return value->place ? value->place : otherwise;
}

/* A container's item, or its member's value. */
static inline const struct esc_value *esc_value_child(const struct esc_value *value, size_t index) {
	return value->kind == ESC_ARRAY ? value->items[index] : value->members[index].value;
}

/* For messages: "a string", "an array", "null". */
const char *esc_kind_name(enum esc_kind kind);
