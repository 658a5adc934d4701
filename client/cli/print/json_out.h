#include "core/lang/value/json.h"
