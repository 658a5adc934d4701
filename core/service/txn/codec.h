/* The RPC's messages, as JSON. escfs-api(7) gives the spelling of bytes and of large integers.
 *
 * A codec either writes or reads, and each esc_code_*() function does whichever its codec does, so
 * one function describes a type to both ends. Writing changes nothing that it is given. Reading
 * gives zero for an absent member, and terminated copies of strings in the message's arena. The
 * first error is kept: carry on, and check once, with esc_codec_finish(). A message and its codecs
 * belong to one thread. */
#pragma once

#include "core/lang/value/json.h"

struct esc_message {
	struct esc_buf *out; /* NULL to read */
	struct esc_str in;
	struct esc_arena *arena; /* takes what is read */
	/* For requests: a member that nothing reads is an error, since it may have asked for less
	 * to be done. */
	bool is_strict;
	/* The rest is the codec's own, and starts zeroed. */
	const char *error, *error_key; /* the first error, and the key that it is about */
	struct esc_json_writer writer;
	struct esc_arena scratch;              /* holds the parsed JSON */
	struct esc_principal_name *principals; /* the accounts that have been looked up */
	size_t principal_count;
	size_t account_count; /* that a request has named so far */
	size_t unread;        /* members in the whole of a strict message */
};

/* One object or list of a message. In a list, keys are ignored and items come in order. */
struct esc_codec {
	struct esc_message *message;
	const char *key;
	bool is_list;
	const struct esc_value *json; /* what is being read; NULL if it is absent */
	size_t count;                 /* members or items read so far */
};

/* Declares the codec of an object (GROUP) or a list (ROW) inside another. It closes with its scope.
 */
#define ESC_CODEC_GROUP(name, outer, key)                                                          \
	ESC_AUTO(esc_codec_close) struct esc_codec name = esc_codec_open((outer), (key), false)
#define ESC_CODEC_ROW(name, outer, key)                                                            \
	ESC_AUTO(esc_codec_close) struct esc_codec name = esc_codec_open((outer), (key), true)

/* The codec of the whole message, which is an object. */
struct esc_codec esc_codec_start(struct esc_message *message);
/* Must follow each start. Returns 0, -ENOMEM, or -EPROTO with a message that quotes nothing. */
int esc_codec_finish(struct esc_codec *codec, struct esc_err *err);
struct esc_codec esc_codec_open(struct esc_codec *outer, const char *key, bool is_list);
void esc_codec_close(struct esc_codec *codec);

static inline bool esc_codec_reads(const struct esc_codec *codec) {
	return !codec->message->out;
}

/* When reading, records the error unless `holds`. Returns whether there has been no error. */
bool esc_codec_require(struct esc_codec *codec, bool holds, const char *key, const char *error);
/* Whether there is such a member, or a next item. When writing, returns `is_given`. */
bool esc_codec_has(const struct esc_codec *codec, const char *key, bool is_given);
/* Whether the member, or the next item, is one for esc_code_bytes(). When writing, returns
 * `is_bytes`. */
bool esc_codec_has_bytes(const struct esc_codec *codec, const char *key, bool is_bytes);

void esc_code_flag(struct esc_codec *codec, const char *key, bool *flag);
void esc_code_signed(struct esc_codec *codec, const char *key, int64_t *number);
void esc_code_bytes(struct esc_codec *codec, const char *key, struct esc_str *bytes);
/* A C string: reading refuses a NUL, and NULL stands for an absent member. */
void esc_code_text(struct esc_codec *codec, const char *key, const char **text);
/* Reading appends to the buffer. */
void esc_code_buffer(struct esc_codec *codec, const char *key, struct esc_buf *buffer);

/* These return what they read, or else what they wrote. */
uint64_t esc_code_number(struct esc_codec *codec, const char *key, uint64_t number, uint64_t max);
/* Makes no copy: what is read lasts only until esc_codec_finish(). */
struct esc_str esc_code_word(struct esc_codec *codec, const char *key, struct esc_str word);
/* An index into words that end with NULL. */
unsigned esc_code_choice(struct esc_codec *codec, const char *key, unsigned choice,
			 const char *const *words);
/* NULL if the member is absent. Otherwise a reader is given room for it. */
void *esc_code_optional(struct esc_codec *codec, const char *key, const void *given, size_t size);

/* Assigns to the field, but only when reading. */
#define ESC_CODEC_SET(codec, field, ...)                                                           \
	do {                                                                                       \
		__typeof__(field) coded_ = (__typeof__(field))(__VA_ARGS__);                       \
		if (esc_codec_reads(codec))                                                        \
			(field) = coded_;                                                          \
	} while (0)
#define ESC_CODE_NUMBER(codec, key, field, max)                                                    \
	ESC_CODEC_SET(codec, field, esc_code_number((codec), (key), (uint64_t)(field), (max)))
/* A time since 1970, or a duration. */
#define ESC_CODE_TIME(codec, key, field) ESC_CODE_NUMBER(codec, key, field, INT64_MAX)

/* `code` is a function of a codec, a key and a pointer, such as esc_code_bytes(). */
#define ESC_CODE_OPTIONAL(codec, key, pointer, code)                                               \
	do {                                                                                       \
		void *room_ = esc_code_optional((codec), (key), (pointer), sizeof(*(pointer)));    \
		ESC_CODEC_SET(codec, pointer, room_);                                              \
		if (room_)                                                                         \
			(code)((codec), (key), room_);                                             \
	} while (0)

/* A list that is read must start empty. */
#define ESC_CODE_LIST(codec, key, items, count, code)                                              \
	do {                                                                                       \
		ESC_CODEC_ROW(list_, codec, key);                                                  \
		for (size_t i_ = 0; esc_codec_has(&list_, NULL, i_ < (count)); i_++) {             \
			if (esc_codec_reads(&list_))                                               \
				ESC_APPEND(list_.message->arena, items, count,                     \
					   (__typeof__(*(items))){ 0 });                           \
			if (i_ < (count))                                                          \
				(code)(&list_, (key), (void *)&(items)[i_]);                       \
		}                                                                                  \
	} while (0)
