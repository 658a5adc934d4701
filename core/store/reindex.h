#include "core/store/sqlite.h"
