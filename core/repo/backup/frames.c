#include "core/repo/backup/frames.h"

#include <endian.h>
#include <inttypes.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/limits.h"

#define FIRST_LINE ESC_BACKUP_MAGIC "1\n"

enum {
	SALT_BYTES = 32,
	ITEMS_PER_FRAME = 500,
	FIELD_BYTES_MAX = 16 * ESC_MIB,
};

void esc_frames_done(struct esc_frames *frames) {
	esc_key_wipe(&frames->key);
	esc_buf_done(&frames->header);
	esc_buf_done(&frames->pending);
}

static void add_field(struct esc_buf *buf, struct esc_str bytes) {
	uint32_t len = htobe32((uint32_t)bytes.len);
	esc_buf_add(buf, (struct esc_str){ (const char *)&len, sizeof(len) });
	esc_buf_add(buf, bytes);
}

static size_t length_at(const char *bytes) {
	uint32_t len;
	memcpy(&len, bytes, sizeof(len));
	return be32toh(len);
}

static bool take_field(struct esc_str *rest, struct esc_str *ret) {
	if (rest->len < sizeof(uint32_t) || length_at(rest->ptr) > rest->len - sizeof(uint32_t))
		return false;
	*ret = esc_str_slice(*rest, sizeof(uint32_t), sizeof(uint32_t) + length_at(rest->ptr));
	*rest = esc_str_from(*rest, sizeof(uint32_t) + ret->len);
	return true;
}

/* Each frame is sealed for its index, so none can be dropped, repeated or moved. */
static struct esc_str next_purpose(struct esc_frames *frames, struct esc_arena *arena) {
	return esc_arena_printf(arena, "frame %" PRIu64, frames->count++);
}

int esc_frames_unlock(struct esc_frames *frames, const struct esc_key *secret,
		      struct esc_err *err) {
	return esc_key_derive(secret, esc_buf_str(&frames->header), &frames->key, err);
}

static int write_out(struct esc_frames *frames, const struct esc_buf *buf, struct esc_err *err) {
	int rc = buf->failed ? -ENOMEM : esc_fd_write(frames->fd, esc_buf_str(buf));
	return rc < 0 ? esc_fail(err, rc, "cannot write the backup: %s", esc_strerror(rc)) : 0;
}

int esc_frames_write_header(struct esc_frames *frames, struct esc_str meta, struct esc_err *err) {
	char salt[SALT_BYTES];
	int rc = esc_random(salt, sizeof(salt), err);
	if (rc != 0)
		return rc;
	esc_buf_puts(&frames->header, FIRST_LINE);
	add_field(&frames->header, (struct esc_str){ salt, sizeof(salt) });
	add_field(&frames->header, meta);
	return write_out(frames, &frames->header, err);
}

static int write_frame(struct esc_frames *frames, struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_BUF(frame);
	struct esc_str purpose = next_purpose(frames, &arena), sealed;
	int rc = frames->pending.failed || arena.exhausted
			 ? esc_fail_memory(err)
			 : esc_key_seal(&frames->key, purpose, esc_buf_str(&frames->pending),
					&arena, &sealed, err);
	if (rc != 0)
		return rc;
	add_field(&frame, sealed);
	esc_buf_clear(&frames->pending);
	frames->pending_count = 0;
	return write_out(frames, &frame, err);
}

int esc_frames_add(struct esc_frames *frames, struct esc_str key, struct esc_str value,
		   struct esc_err *err) {
	bool is_full = frames->pending_count == ITEMS_PER_FRAME ||
		       frames->pending.len + value.len > ESC_STORE_VALUE_BYTES_MAX;
	int rc = is_full && frames->pending_count ? write_frame(frames, err) : 0;
	add_field(&frames->pending, key);
	add_field(&frames->pending, value);
	frames->pending_count++;
	return rc;
}

int esc_frames_end(struct esc_frames *frames, struct esc_err *err) {
	int rc = frames->pending_count ? write_frame(frames, err) : 0;
	return rc != 0 ? rc : write_frame(frames, err);
}

static int fail_altered(struct esc_err *err) {
	return esc_fail(err, -EBADMSG, "the backup is damaged, or has been altered");
}

/* Returns 1, or 0 if the file ends first. */
static int try_read(struct esc_frames *frames, size_t len, struct esc_buf *buf,
		    struct esc_err *err) {
	char *at = len ? esc_buf_extend(buf, len) : NULL;
	if (len && !at)
		return esc_fail_memory(err);
	while (len) {
		ssize_t count = read(frames->fd, at, len);
		if (count < 0 && errno == EINTR)
			continue;
		if (count <= 0)
			return count < 0 ? esc_fail_errno(err, "cannot read the backup") : 0;
		at += count;
		len -= (size_t)count;
	}
	return 1;
}

/* Appends a field, with its length, to `buf`. The result lasts until the buffer is next written. */
static int read_field(struct esc_frames *frames, struct esc_buf *buf, struct esc_str *ret,
		      struct esc_err *err) {
	size_t start = buf->len + sizeof(uint32_t);
	int rc = try_read(frames, sizeof(uint32_t), buf, err);
	size_t len = rc > 0 ? length_at(buf->data + start - sizeof(uint32_t)) : 0;
	if (len > FIELD_BYTES_MAX)
		return fail_altered(err);
	if (rc > 0)
		rc = try_read(frames, len, buf, err);
	if (rc <= 0)
		return rc < 0 ? rc : esc_fail(err, -EBADMSG, "the backup is cut short");
	*ret = esc_str_from(esc_buf_str(buf), start);
	return 0;
}

int esc_frames_read_header(struct esc_frames *frames, struct esc_str *ret_meta,
			   struct esc_err *err) {
	struct esc_buf *header = &frames->header;
	int rc = try_read(frames, strlen(FIRST_LINE), header, err);
	if (rc < 0)
		return rc;
	if (rc == 0 || !esc_str_starts(esc_buf_str(header), ESC_BACKUP_MAGIC))
		return esc_fail(err, -EBADMSG, "it is not a file that `escfs backup` wrote");
	if (!esc_str_is(esc_buf_str(header), FIRST_LINE))
		return esc_fail(err, -ENOTSUP,
				"the backup was written by a newer escfs; upgrade to use it");
	struct esc_str salt;
	rc = read_field(frames, header, &salt, err);
	return rc != 0 ? rc : read_field(frames, header, ret_meta, err);
}

int esc_frames_next(struct esc_frames *frames, struct esc_arena *arena, struct esc_commit *ret,
		    struct esc_err *err) {
	ESC_BUF(frame);
	struct esc_str sealed = { 0 }, rest = { 0 };
	*ret = (struct esc_commit){ 0 };
	int rc = read_field(frames, &frame, &sealed, err);
	if (rc != 0)
		return rc;
	rc = esc_key_unseal(&frames->key, next_purpose(frames, arena), sealed, arena, &rest, err);
	if (rc == 0 && !rest.len)
		rc = try_read(frames, 1, &frame, err); /* nothing may follow the end */
	while (rc == 0 && rest.len) {
		struct esc_write write = { .kind = ESC_PUT };
		if (!take_field(&rest, &write.key) || !take_field(&rest, &write.value))
			return fail_altered(err);
		esc_commit_write(ret, arena, write);
	}
	if (arena->exhausted)
		return esc_fail_memory(err);
	return rc > 0 || rc == -EBADMSG ? fail_altered(err) : rc;
}
