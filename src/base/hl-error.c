#include "base/hl-error.h"

G_DEFINE_QUARK (hl - error, hl_error)
