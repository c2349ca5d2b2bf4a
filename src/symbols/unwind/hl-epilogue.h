/* Finds the caller in x86-64 code that has no call frame information, such as musl's. */

#pragma once

#include "symbols/unwind/hl-unwind-rule.h"

G_BEGIN_DECLS

/* Makes `rule` one for the code that goes on at `address`, or leaves it alone if that code does not
 * show how it returns. With `is_calling`, the address is a return address. */
void hl_epilogue_infer_rule (HlRule *rule, HlBinary *binary, guint64 address, gboolean is_calling);

G_END_DECLS
