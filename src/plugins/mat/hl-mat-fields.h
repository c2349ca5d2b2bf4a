/* Plain values out of libmatio's variables, whatever type a file chose to store them in. Each
 * function takes NULL for a variable that is missing. */

#pragma once

#include <glib.h>
#include <matio.h>

G_BEGIN_DECLS

/* How many elements an array has. */
gsize hl_mat_count (const matvar_t *array);

gboolean hl_mat_has_field (matvar_t *structs, const char *name);
/* Returns NULL if there is no such element or field. */
matvar_t *hl_mat_get_field (matvar_t *structs, gsize index, const char *name);

/* Returns NAN if there is no such element, or if it is not a real number. */
double hl_mat_get_number (const matvar_t *array, gsize index);
/* Returns valid UTF-8, or NULL if the array is not one of characters. */
char *hl_mat_dup_text (const matvar_t *array);

G_END_DECLS
