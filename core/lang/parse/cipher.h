#include "core/lang/parse/envelope.h"
