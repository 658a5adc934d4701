#include "core/base/thread.h"
