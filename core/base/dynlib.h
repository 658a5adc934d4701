/* Loads shared libraries on first use. libcurl and libpq pull in some thirty others, which would
 * more than double the start-up time of every command. The caller owns the table of pointers, and
 * must keep other threads from it until the load has returned. */
#pragma once

#include "core/base/err.h"

/* Apply these to a list of a library's functions. FIELD declares a struct member that points to the
 * function, named without the library's prefix. SYMBOL makes its esc_symbol. */
#define ESC_DYNLIB_FIELD(prefix, name) __typeof__(prefix##name) *(name);
#define ESC_DYNLIB_SYMBOL(table, prefix, name) { #prefix #name, &(table).name },

struct esc_symbol {
	const char *name;
	void *pointer; /* to the pointer that is to be set */
};

/* Sets each symbol's pointer. The library is never unloaded. */
int esc_dynlib_load(const char *file, const struct esc_symbol *symbols, size_t count,
		    struct esc_err *err);
