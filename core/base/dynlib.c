#include "core/base/dynlib.h"

#include <dlfcn.h>

int esc_dynlib_load(const char *file, const struct esc_symbol *symbols, size_t count,
		    struct esc_err *err) {
	void *library = dlopen(file, RTLD_NOW | RTLD_NODELETE);
	size_t found = 0;
	for (void *address;
	     library && found < count && (address = dlsym(library, symbols[found].name)); found++)
		memcpy(symbols[found].pointer, &address, sizeof(address));
	return found == count ? 0 : esc_fail(err, -ENOPKG, "cannot load %s: %s", file, dlerror());
}
