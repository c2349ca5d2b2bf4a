/* TRANSITIONAL */
#include "model/hl-record.h"
