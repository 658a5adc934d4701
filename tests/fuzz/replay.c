/* Stands in for libFuzzer in an ordinary build: runs a target on the files that are named. */
#include <stdio.h>

#include "core/base/file.h"
#include "core/base/limits.h"
#include "tests/fuzz/target.h"

int main(int argc, char **argv) {
	LLVMFuzzerInitialize(&argc, &argv);
	for (int i = 1; i < argc; i++) {
		ESC_ARENA(arena);
		struct esc_str input;
		fprintf(stderr, "Running: %s\n", argv[i]);
		REQUIRE(esc_file_read(argv[i], ESC_MIB, &arena, &input) == 0);
		LLVMFuzzerTestOneInput((const uint8_t *)input.ptr, input.len);
	}
	return 0;
}
