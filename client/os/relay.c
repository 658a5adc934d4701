#include "client/os/relay.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/file.h"

enum {
	CHUNK_BYTES = 64 * 1024
};

static const int64_t quiet_time = 500 * ESC_MILLISECOND;

static bool outputs_are_one(void) {
	struct stat out, error;
	return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &error) == 0 &&
	       out.st_dev == error.st_dev && out.st_ino == error.st_ino;
}

int esc_relay_open(struct esc_relay *relay, const struct esc_mask *mask) {
	/* Where both go to one place, one pipe keeps them in order. */
	int last = outputs_are_one() ? STDOUT_FILENO : STDERR_FILENO;
	for (int to = STDOUT_FILENO; to <= last; to++) {
		int ends[2];
		if (pipe2(ends, O_CLOEXEC) < 0)
			return -errno;
		relay->streams[relay->count++] = (struct esc_relay_stream){
			.from = ends[0], .to = to, .child_end = ends[1], .masker = { .mask = mask }
		};
		if (fcntl(ends[0], F_SETFL, O_NONBLOCK) < 0)
			return -errno;
	}
	return 0;
}

int esc_relay_attach(const struct esc_relay *relay) {
	if (relay->count && (dup2(relay->streams[0].child_end, STDOUT_FILENO) < 0 ||
			     dup2(relay->streams[relay->count - 1].child_end, STDERR_FILENO) < 0))
		return -errno;
	return 0;
}

void esc_relay_detach(struct esc_relay *relay) {
	for (size_t i = 0; i < relay->count; i++)
		esc_fd_close(&relay->streams[i].child_end);
}

/* Whoever shares our output may have made it non-blocking. */
static int write_all(int fd, struct esc_str bytes) {
	while (bytes.len) {
		ssize_t written = write(fd, bytes.ptr, bytes.len);
		if (written >= 0)
			bytes = esc_str_from(bytes, (size_t)written);
		else if (errno == EAGAIN)
			(void)poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR)
			return -errno;
	}
	return 0;
}

/* If the write fails, the pipe is closed, so that the child gets EPIPE as it would without us. */
static void write_output(struct esc_relay *relay, struct esc_relay_stream *stream,
			 const struct esc_buf *out) {
	int rc = out->failed ? -ENOMEM : write_all(stream->to, esc_buf_str(out));
	if (rc < 0)
		esc_fd_close(&stream->from);
	if (rc != -EPIPE && !relay->failure)
		relay->failure = rc;
}

/* Returns how many bytes it read. */
static size_t copy(struct esc_relay *relay, struct esc_relay_stream *stream) {
	char chunk[CHUNK_BYTES];
	ssize_t len = stream->from < 0 ? -1 : read(stream->from, chunk, sizeof(chunk));
	if (len < 0)
		return 0;
	ESC_BUF(out);
	esc_masker_feed(&stream->masker, (struct esc_str){ chunk, (size_t)len }, &out);
	explicit_bzero(chunk, (size_t)len);
	if (len == 0) {
		esc_masker_end(&stream->masker, &out);
		esc_fd_close(&stream->from);
	}
	write_output(relay, stream, &out);
	stream->pause_at = esc_clock_monotonic() + quiet_time;
	return (size_t)len;
}

static void pause_if_quiet(struct esc_relay *relay, struct esc_relay_stream *stream) {
	if (!stream->pause_at || esc_clock_monotonic() < stream->pause_at)
		return;
	stream->pause_at = 0;
	ESC_BUF(out);
	if (stream->from >= 0)
		esc_masker_pause(&stream->masker, &out);
	write_output(relay, stream, &out);
}

bool esc_relay_step(struct esc_relay *relay, const sigset_t *signals, int other, int64_t deadline) {
	struct pollfd pipes[ESC_COUNT(relay->streams) + 1];
	pipes[relay->count] = (struct pollfd){ .fd = other, .events = POLLIN };
	for (size_t i = 0; i < relay->count; i++) {
		pipes[i] = (struct pollfd){ .fd = relay->streams[i].from, .events = POLLIN };
		if (relay->streams[i].pause_at)
			deadline = ESC_MIN(deadline, relay->streams[i].pause_at);
	}
	int64_t left = deadline - esc_clock_monotonic();
	struct timespec timeout = esc_timespec(ESC_MAX(left, 0));
	if (ppoll(pipes, relay->count + 1, deadline == INT64_MAX ? NULL : &timeout, signals) < 0)
		return false;
	for (size_t i = 0; i < relay->count; i++)
		if (!copy(relay, &relay->streams[i]))
			pause_if_quiet(relay, &relay->streams[i]);
	return pipes[relay->count].revents;
}

void esc_relay_drain(struct esc_relay *relay) {
	for (size_t i = 0; i < relay->count; i++) {
		/* Read once more than is waiting, to see the end of the stream if it has come. */
		int waiting = 0;
		(void)ioctl(relay->streams[i].from, FIONREAD, &waiting);
		for (size_t len = 1; waiting >= 0 && len; waiting -= (int)len)
			len = copy(relay, &relay->streams[i]);
	}
}

bool esc_relay_is_open(const struct esc_relay *relay) {
	for (size_t i = 0; i < relay->count; i++)
		if (relay->streams[i].from >= 0)
			return true;
	return false;
}

void esc_relay_done(struct esc_relay *relay) {
	esc_relay_detach(relay);
	for (size_t i = 0; i < relay->count; i++) {
		esc_fd_close(&relay->streams[i].from);
		esc_masker_done(&relay->streams[i].masker);
	}
}
