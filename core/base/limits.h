/* The limits that users can meet. escfs-language(5) lists them. */
#pragma once

enum {
	ESC_MIB = 1024 * 1024,
	ESC_DEFINITION_BYTES_MAX = 16 * ESC_MIB,
	/* Levels of YAML or JSON. This is what lets the readers recurse. */
	ESC_NESTING_MAX = 256,
	/* Levels of a result: room for the deepest JSON inside the deepest YAML. */
	ESC_VALUE_DEPTH_MAX = 2 * ESC_NESTING_MAX,
	ESC_IMPORT_DEPTH_MAX = 256,
	/* One evaluation's memory, and its result with every reference written out. */
	ESC_EVAL_BYTES_MAX = 512 * ESC_MIB,
	/* What a provider may return, and how long it may take. */
	ESC_REPLY_BYTES_MAX = 16 * ESC_MIB,
	ESC_CALL_SECONDS_MAX = 30,
};
