#include "core/service/eval/evaluation.h"
