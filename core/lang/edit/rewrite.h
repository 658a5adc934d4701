#include "core/lang/edit/edit.h"
