/* file_loop read|stat PATH CLIENTS COUNT: prints the nanoseconds that one operation takes, on
 * average, while that many processes each do it COUNT times. */
#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/clock.h"

static bool read_once(const char *path) {
	char bytes[4096];
	int fd = open(path, O_RDONLY);
	return fd >= 0 && read(fd, bytes, sizeof(bytes)) > 0 && close(fd) == 0;
}

static bool stat_once(const char *path) {
	struct stat status;
	return stat(path, &status) == 0;
}

_Noreturn static void run_client(bool (*operation)(const char *), const char *path, long count,
				 const int gate[2]) {
	char nothing;
	close(gate[1]);
	if (read(gate[0], &nothing, 1) < 0)
		err(EXIT_FAILURE, "read");
	while (count--)
		if (!operation(path))
			err(EXIT_FAILURE, "%s", path);
	_exit(EXIT_SUCCESS);
}

int main(int argc, char **argv) {
	if (argc != 5)
		errx(EXIT_FAILURE, "usage: file_loop read|stat PATH CLIENTS COUNT");
	long clients = strtol(argv[3], NULL, 10), count = strtol(argv[4], NULL, 10);
	int gate[2]; /* closing it starts every client at once */
	if (pipe(gate) < 0)
		err(EXIT_FAILURE, "pipe");
	for (long i = 0; i < clients; i++) {
		pid_t child = fork();
		if (child < 0)
			err(EXIT_FAILURE, "fork");
		if (child == 0)
			run_client(strcmp(argv[1], "read") == 0 ? read_once : stat_once, argv[2],
				   count, gate);
	}
	int64_t start = esc_clock_monotonic();
	close(gate[1]);
	for (int status; wait(&status) > 0;)
		if (status != 0)
			return EXIT_FAILURE;
	printf("%f\n", (double)(esc_clock_monotonic() - start) / (double)(clients * count));
	return EXIT_SUCCESS;
}
