#include "core/model/metadata.h"
