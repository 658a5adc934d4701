/* The format of a backup, which escfs-backup(1) describes: a header, sealed frames of keys and
 * values, and a sealed end. The structure borrows its descriptor, and has one user at a time. */
#pragma once

#include "core/base/buf.h"
#include "core/keys/key.h"
#include "core/store/store.h"

#define ESC_BACKUP_MAGIC "escfs backup "

struct esc_frames {
	int fd;
	struct esc_key key;
	uint64_t count;
	struct esc_buf header;
	struct esc_buf pending; /* the frame that is being filled */
	size_t pending_count;
};

#define ESC_FRAMES(name, descriptor)                                                               \
	ESC_AUTO(esc_frames_done) struct esc_frames name = { .fd = (descriptor) }

void esc_frames_done(struct esc_frames *frames);

/* Start with one of these. `meta` is the store's item of that name. */
int esc_frames_write_header(struct esc_frames *frames, struct esc_str meta, struct esc_err *err);
int esc_frames_read_header(struct esc_frames *frames, struct esc_str *ret_meta,
			   struct esc_err *err);
/* Then derive the file's key, from the header and the key that `meta` wraps. */
int esc_frames_unlock(struct esc_frames *frames, const struct esc_key *secret, struct esc_err *err);

int esc_frames_add(struct esc_frames *frames, struct esc_str key, struct esc_str value,
		   struct esc_err *err);
int esc_frames_end(struct esc_frames *frames, struct esc_err *err);

/* Gives the writes of the next frame, which fit in one commit. There are none at the end, which
 * shows that the file is whole. */
int esc_frames_next(struct esc_frames *frames, struct esc_arena *arena, struct esc_commit *ret,
		    struct esc_err *err);
