/* http_loop get|open URL COUNT: prints the nanoseconds that one read takes, on average, over one
 * connection. `open` first opens a session at the URL, and then reads that. The variable HEADER
 * holds the header that logs in. */
#include <curl/curl.h>
#include <err.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"

struct body {
	char text[4096];
	size_t len;
};

static size_t keep(const char *bytes, size_t size, size_t count, void *context) {
	struct body *body = context;
	if (size * count >= sizeof(body->text) - body->len)
		return 0;
	memcpy(body->text + body->len, bytes, size * count);
	body->len += size * count;
	return size * count;
}

static struct body call(CURL *curl, const char *url, bool posts) {
	struct body body = { 0 };
	curl_easy_setopt(curl, CURLOPT_URL, url);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, &body);
	if (posts)
		curl_easy_setopt(curl, CURLOPT_POSTFIELDS, "");
	else
		curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
	CURLcode result = curl_easy_perform(curl);
	if (result != CURLE_OK)
		errx(EXIT_FAILURE, "%s: %s", url, curl_easy_strerror(result));
	return body;
}

static struct body open_and_read(CURL *curl, const char *url) {
	char id[128], session[1024];
	struct body opened = call(curl, url, true);
	if (sscanf(opened.text, "{ \"id\" : \"%127[^\"]", id) != 1)
		errx(EXIT_FAILURE, "%s gave no session", url);
	snprintf(session, sizeof(session), "%s/%s", url, id);
	return call(curl, session, false);
}

int main(int argc, char **argv) {
	const char *header = getenv("HEADER");
	if (argc != 4 || !header)
		errx(EXIT_FAILURE, "usage: HEADER=LINE http_loop get|open URL COUNT");
	CURL *curl = curl_easy_init();
	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, curl_slist_append(NULL, header));
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep);
	curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
	curl_easy_setopt(curl, CURLOPT_PROXY, "");
	long count = strtol(argv[3], NULL, 10);
	int64_t start = esc_clock_monotonic();
	for (long i = 0; i < count; i++) {
		struct body body = strcmp(argv[1], "open") == 0 ? open_and_read(curl, argv[2])
								: call(curl, argv[2], false);
		if (!strstr(body.text, "\"password\""))
			errx(EXIT_FAILURE, "%s gave no password", argv[2]);
	}
	printf("%f\n", (double)(esc_clock_monotonic() - start) / (double)count);
	return EXIT_SUCCESS;
}
