#include "core/lang/edit/update.h"
