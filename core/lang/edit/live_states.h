#include "core/lang/edit/rotator_state.h"
