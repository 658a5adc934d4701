/* Messages as bencode, which carries any bytes as they are and is read in place.
 *
 * A coder either writes or reads, and every function here does whichever it does: so one function
 * describes a type to both ends. Writing changes nothing that it is given. Reading gives zero for a
 * member that is absent, and terminated copies of strings. Failure is sticky: carry on, and check
 * once, at the end. */
#pragma once

#include "core/base/buf.h"
#include "core/base/err.h"

/* The accounts that a message has named. Start it zeroed. */
struct esc_principal_names {
	struct esc_principal_name *items;
	size_t count;
};

struct esc_message {
	struct esc_buf *out; /* NULL to read */
	struct esc_str in;
	struct esc_arena *arena; /* takes what is read */
	/* A member that nothing reads is a flaw. It may have asked for less to be done. */
	bool is_strict;
	struct esc_principal_names *principal_names;
	size_t account_count; /* that a request has named so far */

	const char *error, *error_key; /* the first, and the key that it is about */
};

/* One dictionary or list of a message. In a list, keys are ignored and items come in order. */
struct esc_codec {
	struct esc_message *message;
	const char *key;
	bool is_list;
	struct esc_str rest; /* what there is to read */
	size_t unread;       /* members */
};

/* Declares the coder of a dictionary, or of a list, inside another. It ends with its scope. */
#define ESC_CODEC_GROUP(name, outer, key)                                                          \
	ESC_AUTO(esc_codec_close) struct esc_codec name = esc_codec_open((outer), (key), false)
#define ESC_CODEC_ROW(name, outer, key)                                                            \
	ESC_AUTO(esc_codec_close) struct esc_codec name = esc_codec_open((outer), (key), true)

/* The dictionary that is the whole message. */
struct esc_codec esc_codec_start(struct esc_message *message);
/* Closes that, and returns 0, -ENOMEM, or -EPROTO with a message that quotes nothing. */
int esc_codec_finish(struct esc_codec *codec, struct esc_err *err);
struct esc_codec esc_codec_open(struct esc_codec *outer, const char *key, bool is_list);
void esc_codec_close(struct esc_codec *codec);

static inline bool esc_codec_reads(const struct esc_codec *codec) {
	return !codec->message->out;
}

/* Unless what was read holds to it, the message is flawed. Returns whether all is still well. */
bool esc_codec_require(struct esc_codec *codec, bool holds, const char *key, const char *error);
/* Whether there is such a member, or a next item. A writer says so itself. */
bool esc_codec_has(const struct esc_codec *codec, const char *key, bool is_given);

void esc_code_flag(struct esc_codec *codec, const char *key, bool *flag);
void esc_code_signed(struct esc_codec *codec, const char *key, int64_t *number);
void esc_code_bytes(struct esc_codec *codec, const char *key, struct esc_str *bytes);
/* It holds no NUL. NULL is absent. */
void esc_code_text(struct esc_codec *codec, const char *key, const char **text);
/* Reading appends to the buffer. */
void esc_code_buffer(struct esc_codec *codec, const char *key, struct esc_buf *buffer);

/* These return what they read, or else what they wrote. */
uint64_t esc_code_number(struct esc_codec *codec, const char *key, uint64_t number, uint64_t max);
/* The result is borrowed from the message. */
struct esc_str esc_code_word(struct esc_codec *codec, const char *key, struct esc_str word);
/* An index into words that end with NULL. */
unsigned esc_code_choice(struct esc_codec *codec, const char *key, unsigned choice,
			 const char *const *words);
/* NULL if the member is absent. Otherwise a reader is given room for it. */
void *esc_code_optional(struct esc_codec *codec, const char *key, const void *given, size_t size);

/* Stores what one of those has read. */
#define ESC_CODEC_SET(codec, field, ...)                                                           \
	do {                                                                                       \
		__typeof__(field) carried_ = (__typeof__(field))(__VA_ARGS__);                     \
		if (esc_codec_reads(codec))                                                        \
			(field) = carried_;                                                        \
	} while (0)
#define ESC_CODE_NUMBER(codec, key, field, max)                                                    \
	ESC_CODEC_SET(codec, field, esc_code_number((codec), (key), (uint64_t)(field), (max)))
/* A time since 1970, or a duration. */
#define ESC_CODE_TIME(codec, key, field) ESC_CODE_NUMBER(codec, key, field, INT64_MAX)

/* A shape is a function of a coder, a key and a pointer, as those above are. */
#define ESC_CODE_OPTIONAL(codec, key, pointer, shape)                                              \
	do {                                                                                       \
		void *room_ = esc_code_optional((codec), (key), (pointer), sizeof(*(pointer)));    \
		ESC_CODEC_SET(codec, pointer, room_);                                              \
		if (room_)                                                                         \
			(shape)((codec), (key), room_);                                            \
	} while (0)

/* A reader's list starts empty. It grows item by item, so no count has to be believed. */
#define ESC_CODE_LIST(codec, key, items, count, shape)                                             \
	do {                                                                                       \
		ESC_CODEC_ROW(list_, codec, key);                                                  \
		for (size_t i_ = 0; esc_codec_has(&list_, NULL, i_ < (count)); i_++) {             \
			if (esc_codec_reads(&list_))                                               \
				ESC_APPEND(list_.message->arena, items, count,                     \
					   (__typeof__(*(items))){ 0 });                           \
			if (i_ < (count))                                                          \
				(shape)(&list_, (key), (void *)&(items)[i_]);                      \
		}                                                                                  \
	} while (0)
