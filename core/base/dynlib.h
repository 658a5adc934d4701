/* Shared libraries that are loaded when they are first needed. libcurl and libpq bring some thirty
 * others, which would more than double the time that every command takes to start. */
#pragma once

#include "core/base/err.h"

/* A struct of pointers to a library's functions, each named without the library's prefix, is made
 * from a list of them with the first of these, and its symbols with the second. */
#define ESC_DYNLIB_FIELD(prefix, name) __typeof__(prefix##name) *(name);
#define ESC_DYNLIB_SYMBOL(table, prefix, name) { #prefix #name, &(table).name },

struct esc_symbol {
	const char *name;
	void *pointer; /* to the pointer that is to be set */
};

/* The library stays for as long as the process. */
int esc_dynlib_load(const char *file, const struct esc_symbol *symbols, size_t count,
		    struct esc_err *err);
