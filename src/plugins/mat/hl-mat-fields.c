/* The dimensions of a damaged variable may promise more than libmatio has read, so each access also
 * checks the size of the data. */

#include "plugins/mat/hl-mat-fields.h"

#include <math.h>

gsize
hl_mat_count (const matvar_t *array)
{
  gsize count = array && array->dims && array->rank > 0;

  for (int i = 0; count > 0 && i < array->rank; i++)
    if (!g_size_checked_mul (&count, count, array->dims[i]))
      return G_MAXSIZE;
  return count;
}

gboolean
hl_mat_has_field (matvar_t *structs, const char *name)
{
  char *const *names =
      structs && structs->class_type == MAT_C_STRUCT ? Mat_VarGetStructFieldnames (structs) : NULL;

  for (guint i = 0; names && i < Mat_VarGetNumberOfFields (structs); i++)
    if (g_strcmp0 (names[i], name) == 0)
      return TRUE;
  return FALSE;
}

matvar_t *
hl_mat_get_field (matvar_t *structs, gsize index, const char *name)
{
  if (!hl_mat_has_field (structs, name) || !structs->data
      || index >= structs->nbytes / sizeof (matvar_t *) / Mat_VarGetNumberOfFields (structs))
    return NULL;
  return Mat_VarGetStructFieldByName (structs, name, index);
}

double
hl_mat_get_number (const matvar_t *array, gsize index)
{
  gsize size = array ? Mat_SizeOf (array->data_type) : 0;

  if (size == 0 || array->class_type < MAT_C_DOUBLE || array->class_type > MAT_C_UINT64
      || array->isComplex || !array->data || index >= array->nbytes / size)
    return NAN;
  switch (array->data_type)
    {
    case MAT_T_DOUBLE:
      return ((const double *) array->data)[index];
    case MAT_T_SINGLE:
      return ((const float *) array->data)[index];
    case MAT_T_UINT8:
      return ((const guint8 *) array->data)[index];
    case MAT_T_INT32:
      return ((const gint32 *) array->data)[index];
    case MAT_T_UINT32:
      return ((const guint32 *) array->data)[index];
    case MAT_T_INT64:
      return (double) ((const gint64 *) array->data)[index];
    case MAT_T_UINT64:
      return (double) ((const guint64 *) array->data)[index];
    default:
      return NAN;
    }
}

char *
hl_mat_dup_text (const matvar_t *array)
{
  if (!array)
    return NULL;
  if (hl_mat_count (array) == 0)
    return g_strdup ("");
  if (array->class_type != MAT_C_CHAR || !array->data)
    return NULL;
  if (array->data_type == MAT_T_UINT16 || array->data_type == MAT_T_UTF16)
    return g_utf16_to_utf8 (array->data, (glong) (array->nbytes / 2), NULL, NULL, NULL);
  return g_utf8_make_valid (array->data, (gssize) strnlen (array->data, array->nbytes));
}
