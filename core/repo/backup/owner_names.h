#include "core/repo/items/owners.h"
