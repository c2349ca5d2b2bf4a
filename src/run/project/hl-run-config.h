/* TRANSITIONAL */
#include "run/project/hl-local-config.h"
