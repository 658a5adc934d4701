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
	/* The node's key was chosen by a foreign module, which its place names. See `is_foreign` in
	 * eval.h. */
	ESC_FOREIGN = 1 << 3,
	/* The HOLDS flags are set if the node or anything below it has the property. The
	 * constructors maintain them. */
	ESC_HOLDS_SECRET = 1 << 4,
	ESC_HOLDS_FINAL = 1 << 5,
	ESC_HOLDS_UNKNOWN = 1 << 6,
	ESC_HOLDS_CALL = 1 << 7,    /* an unknown that waits for a call: see unknown.h */
	ESC_HOLDS_FOREIGN = 1 << 8, /* a foreign module made or influenced it */
	ESC_HOLDS = ESC_HOLDS_SECRET | ESC_HOLDS_FINAL | ESC_HOLDS_UNKNOWN | ESC_HOLDS_CALL |
		    ESC_HOLDS_FOREIGN,
	ESC_LACKS_PREVIOUS = 1 << 9, /* a rotator's output, or a null in it: see path.h */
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
	unsigned depth : 16;           /* levels of containers */
	uint32_t weight;               /* roughly its size when written out; saturates */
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
			/* For an object merged over an unknown: that unknown, which may add keys.
			 * Or NULL. */
			const struct esc_value *rest;
		};
		const struct esc_unknown *unknown;
	};
};

struct esc_call;
struct esc_schema;

struct esc_unknown {
	unsigned types;                  /* the kinds it may turn out to be */
	const struct esc_schema *schema; /* what else is known of it, or NULL */
	const struct esc_call *call;     /* the call whose result it is, or NULL */
	const struct esc_value *cause;   /* the value it is computed from, or NULL */
	/* If it is an object whose keys are certain: those, with unknown values. Otherwise NULL. */
	const struct esc_value *outline;
};

/* The unknown that a failed expression gives. */
extern const struct esc_value esc_failed;
extern const struct esc_value esc_null;
extern const struct esc_value esc_empty_object;

/* The arena, place and flags for new values. Only the arena is required. Constructors borrow their
 * arguments and never return NULL. If the arena is exhausted, or an array argument is NULL, they
 * return &esc_failed, so check the arena once, at the end. */
struct esc_value_builder {
	struct esc_arena *arena;
	const struct esc_place *place;
	unsigned flags;
};

/* A builder that lasts to the end of the block: ESC_BUILDER(arena, .flags = ESC_SECRET). */
#define ESC_BUILDER(...) (&(struct esc_value_builder){ .arena = __VA_ARGS__ })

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
/* A shallow copy that takes the builder's place and flags. Of its own it keeps only ESC_HOLDS. */
const struct esc_value *esc_make_alias(const struct esc_value_builder *builder,
				       const struct esc_value *value);
/* A deep copy that borrows nothing. It keeps the secret flags, and sets ESC_SECRET on all that is
 * below a secret. It also keeps ESC_FOREIGN, with the module's name in the node's place. */
const struct esc_value *esc_make_copy(const struct esc_value_builder *builder,
				      const struct esc_value *value);

/* NULL if the key is absent, or if `object` is NULL or no object. */
const struct esc_value *esc_value_member(const struct esc_value *object, struct esc_str key);
/* The position of a key among an object's members, or their count. */
size_t esc_value_find(const struct esc_value *object, struct esc_str key);
/* Orders by contents alone. Numbers compare by their text. */
int esc_value_compare(const struct esc_value *a, const struct esc_value *b);
/* Writes a cache key, which is equal for two values exactly if their contents and secret flags are.
 * JSON would not do, since it writes all invalid UTF-8 alike. */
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

/* Writes the string form, as fn::toString, interpolation and `open -f string` give it. */
void esc_stringify(struct esc_buf *buf, const struct esc_value *value);
