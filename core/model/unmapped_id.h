#include "core/model/user.h"
