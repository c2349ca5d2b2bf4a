/* TRANSITIONAL: include hl-code-view.h. */

#pragma once

#include "views/source/hl-code-view.h"
