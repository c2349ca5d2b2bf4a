/* Usage: hotline-mat FILE
 *
 * Finds a profile in a MAT-file, and writes it as hl-mat-tables.h sets out. It is a program of its
 * own because libmatio and HDF5 allocate what a file tells them to, recurse as deeply as it nests,
 * and take long to load. */

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "plugins/mat/hl-mat-fields.h"
#include "plugins/mat/hl-mat-tables.h"

#define NS_PER_SECOND 1e9
#define HEADING_BYTES 128

typedef struct
{
  char *variable;  /* the name of the profile's; NULL until one is found */
  matvar_t *table; /* FunctionTable */
  matvar_t *tree;  /* Hierarchical; nullable */
  HlMatFlags flags;
  const char *bad_field; /* the first that is missing or wrong; nullable */
  char *bad_place;       /* the same, with what holds it */
  GVariantBuilder functions;
  GVariantBuilder nodes;
} Tables;

/* libmatio reports most damage only to its log, and that has no argument for us. */
static gboolean is_damaged;

static void
watch_log (int level, char *message)
{
  is_damaged |= level == MATIO_LOG_LEVEL_ERROR || level == MATIO_LOG_LEVEL_CRITICAL;
}

#if MATIO_VERSION < 1524
/* Older libmatio asks HDF5 for the name of each field of each struct, and HDF5 searches the whole
 * file for it: a few hundred functions take minutes. This takes the place of HDF5's function.
 * Without a name, libmatio goes on using the open object, as its later versions do, so that is kept
 * open. A libmatio that has no HDF5 never calls this. */
int H5Iinc_ref (gint64 id) __attribute__ ((weak));
ssize_t H5Iget_name (gint64 id, char *name, size_t size);

ssize_t
H5Iget_name (gint64 id, char *name, size_t size)
{
  H5Iinc_ref (id);
  return 0;
}
#endif

static void
lower_limit (int resource, rlim_t most)
{
  struct rlimit limit;

  if (getrlimit (resource, &limit) == 0)
    setrlimit (resource, &(struct rlimit){ .rlim_cur = MIN (limit.rlim_cur, most),
                                           .rlim_max = MIN (limit.rlim_max, most) });
}

static void
limit_self (void)
{
  g_autofree char *status = NULL;
  rlim_t n_pages = 0;

  /* The libraries, and a sanitizer above all, have taken addresses already. */
  if (g_file_get_contents ("/proc/self/statm", &status, NULL, NULL))
    n_pages = g_ascii_strtoull (status, NULL, 10);
  lower_limit (RLIMIT_AS, n_pages * sysconf (_SC_PAGESIZE) + ((rlim_t) HL_MAT_MAX_MIB << 20));
  lower_limit (RLIMIT_CPU, HL_MAT_MAX_SECONDS);
  prctl (PR_SET_DUMPABLE, 0);
  prctl (PR_SET_PDEATHSIG, SIGKILL);
}

static gint64
to_figure (Tables *self, double value, const char *field)
{
  /* A difference of two readings of a clock can be a little below zero. */
  if (value > -1e6 && value <= (double) HL_MAT_MAX_FIGURE)
    return value > 0 ? (gint64) (value + 0.5) : 0;
  if (!self->bad_field)
    self->bad_field = field;
  return 0;
}

static gint64
read_figure (Tables *self, matvar_t *structs, gsize index, const char *field, double factor)
{
  return to_figure (self, factor * hl_mat_get_number (hl_mat_get_field (structs, index, field), 0),
                    field);
}

static gint64
read_function_index (Tables *self, matvar_t *structs, gsize index)
{
  double number = hl_mat_get_number (hl_mat_get_field (structs, index, "Index"), 0);
  gboolean is_in_table = number >= 1 && number <= (double) hl_mat_count (self->table);

  return to_figure (self, is_in_table ? number - 1 : NAN, "Index");
}

static GVariant *
read_text (Tables *self, gsize index, const char *field)
{
  char *text = hl_mat_dup_text (hl_mat_get_field (self->table, index, field));

  if (!text && !self->bad_field)
    self->bad_field = field;
  return text ? g_variant_new_take_string (text) : g_variant_new_string ("");
}

static GVariant *
read_children (Tables *self, matvar_t *children)
{
  GVariantBuilder rows = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" HL_MAT_CHILD));

  for (gsize i = 0; i < hl_mat_count (children) && !self->bad_field; i++)
    g_variant_builder_add (&rows, HL_MAT_CHILD, read_function_index (self, children, i),
                           read_figure (self, children, i, "NumCalls", 1),
                           read_figure (self, children, i, "TotalTime", NS_PER_SECOND));
  if (self->bad_field && children)
    self->bad_field = "Children";
  return g_variant_builder_end (&rows);
}

/* A matrix lies column by column. With -memory, more columns follow the three. */
static GVariant *
read_lines (Tables *self, const matvar_t *matrix)
{
  static const char field[] = "ExecutedLines";
  GVariantBuilder rows = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" HL_MAT_LINE));
  gsize n_rows = hl_mat_count (matrix) > 0 ? matrix->dims[0] : 0;

  for (gsize i = 0; i < n_rows && !self->bad_field; i++)
    g_variant_builder_add (
        &rows, HL_MAT_LINE, to_figure (self, hl_mat_get_number (matrix, i), field),
        to_figure (self, hl_mat_get_number (matrix, n_rows + i), field),
        to_figure (self, NS_PER_SECOND * hl_mat_get_number (matrix, 2 * n_rows + i), field));
  return g_variant_builder_end (&rows);
}

static void
read_function (Tables *self, gsize index)
{
  gboolean is_octave = self->flags & HL_MAT_IS_OCTAVE;
  matvar_t *children = is_octave ? NULL : hl_mat_get_field (self->table, index, "Children");
  GVariant *members[6];

  members[4] = read_children (self, children);
  members[5] = read_lines (self, hl_mat_get_field (self->table, index, "ExecutedLines"));
  members[0] = read_text (self, index, "FunctionName");
  members[1] = is_octave ? g_variant_new_string ("") : read_text (self, index, "FileName");
  members[2] =
      g_variant_new_int64 (read_figure (self, self->table, index, "TotalTime", NS_PER_SECOND));
  members[3] = g_variant_new_int64 (read_figure (self, self->table, index, "NumCalls", 1));
  g_variant_builder_add_value (&self->functions,
                               g_variant_new_tuple (members, G_N_ELEMENTS (members)));
  if (hl_mat_get_number (hl_mat_get_field (self->table, index, "PartialData"), 0) > 0)
    self->flags |= HL_MAT_HAS_PARTIAL_DATA;
  if (self->bad_field)
    self->bad_place = g_strdup_printf ("FunctionTable(%zu).%s", index + 1, self->bad_field);
}

/* The children of one node of Octave's tree. */
typedef struct
{
  matvar_t *nodes;
  gint64 parent;
} Family;

static void
read_tree (Tables *self)
{
  g_autoptr (GArray) families = g_array_new (FALSE, FALSE, sizeof (Family));
  gint64 n_nodes = 0;

  g_array_append_vals (families, &(Family){ .nodes = self->tree, .parent = -1 }, 1);
  for (guint f = 0; f < families->len && !self->bad_field; f++)
    {
      Family family = g_array_index (families, Family, f);

      for (gsize i = 0; i < hl_mat_count (family.nodes) && !self->bad_field; i++)
        {
          Family next = { .nodes = hl_mat_get_field (family.nodes, i, "Children"),
                          .parent = n_nodes++ };

          g_variant_builder_add (&self->nodes, HL_MAT_NODE, family.parent,
                                 read_function_index (self, family.nodes, i),
                                 read_figure (self, family.nodes, i, "SelfTime", NS_PER_SECOND));
          g_array_append_val (families, next);
        }
    }
  if (self->bad_field)
    self->bad_place = g_strconcat ("Hierarchical.", self->bad_field, NULL);
}

static void
read_profile (Tables *self)
{
  /* Only MATLAB knows files. */
  if (!hl_mat_has_field (self->table, "FileName"))
    self->flags |= HL_MAT_IS_OCTAVE;
  for (gsize i = 0; i < hl_mat_count (self->table) && !self->bad_field; i++)
    read_function (self, i);
  if (!self->bad_field)
    read_tree (self);
}

/* A profile is a struct with a FunctionTable, or that table alone, which `save -struct` makes a
 * variable of its own. */
static gboolean
is_profile (matvar_t *variable)
{
  return (hl_mat_has_field (variable, "FunctionTable") && hl_mat_count (variable) > 0)
         || (hl_mat_has_field (variable, "FunctionName") && hl_mat_has_field (variable, "NumCalls")
             && hl_mat_has_field (variable, "TotalTime"));
}

/* Returns the heading of the first profile, or NULL; and keeps that of a tree which stands alone.
 * Neither is ever freed. Afterwards, `is_damaged` is of the profile if there is one: what libmatio
 * makes of other variables then does not matter. */
static matvar_t *
find_profile (Tables *self, mat_t *file)
{
  gboolean is_profile_damaged = FALSE, is_any_damaged = FALSE;
  matvar_t *profile = NULL;

  for (matvar_t *variable; (variable = Mat_VarReadNextInfo (file)); is_damaged = FALSE)
    {
      is_any_damaged |= is_damaged;
      if (is_profile (variable) && profile)
        self->flags |= HL_MAT_HAS_OTHERS;
      if (is_profile (variable) && !profile)
        {
          profile = variable;
          is_profile_damaged = is_damaged;
        }
      else if (g_strcmp0 (variable->name, "Hierarchical") == 0)
        self->tree = variable;
      else
        Mat_VarFree (variable);
    }
  is_damaged = profile ? is_profile_damaged : is_any_damaged || is_damaged;
  return profile;
}

static void
load_profile (Tables *self, mat_t *file, matvar_t *profile)
{
  self->variable = g_utf8_make_valid (profile->name ? profile->name : "", -1);
  is_damaged |= Mat_VarReadDataAll (file, profile) != 0;
  if (hl_mat_has_field (profile, "FunctionTable"))
    {
      self->table = hl_mat_get_field (profile, 0, "FunctionTable");
      self->tree = hl_mat_get_field (profile, 0, "Hierarchical");
      is_damaged |= self->table == NULL;
      if (hl_mat_count (profile) > 1)
        self->flags |= HL_MAT_HAS_OTHERS;
      return;
    }
  self->table = profile;
  if (!g_str_equal (self->variable, "FunctionTable"))
    self->tree = NULL;
  else if (self->tree)
    is_damaged |= Mat_VarReadDataAll (file, self->tree) != 0;
}

/* libmatio takes the end of a file of version 5 for the end of a variable. Each variable starts
 * with its type and its length, in the byte order that the last two bytes of the heading show. */
static gboolean
is_cut_short (const char *path)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);
  gsize size = file ? g_mapped_file_get_length (file) : 0;
  guint64 offset = HEADING_BYTES;
  guint32 tag[2];

  while (offset + sizeof tag <= size)
    {
      const char *bytes = g_mapped_file_get_contents (file);

      memcpy (tag, bytes + offset, sizeof tag);
      offset += sizeof tag;
      offset +=
          bytes[HEADING_BYTES - 1] == 'M' ? GUINT32_FROM_LE (tag[1]) : GUINT32_FROM_BE (tag[1]);
    }
  return offset != size;
}

static HlMatOutcome
read_file (Tables *self, const char *path)
{
  mat_t *file = Mat_Open (path, MAT_ACC_RDONLY);
  matvar_t *profile;

  if (!file || (Mat_GetVersion (file) == MAT_FT_MAT5 && is_cut_short (path)))
    return HL_MAT_DAMAGED;
  /* A file of HDF5 can ask for the contents of other files, and for libraries to be loaded. */
  lower_limit (RLIMIT_NOFILE, 0);
  profile = find_profile (self, file);
  if (profile)
    load_profile (self, file, profile);
  if (is_damaged)
    return HL_MAT_DAMAGED;
  if (!profile)
    return HL_MAT_NO_PROFILE;
  read_profile (self);
  return self->bad_field ? HL_MAT_BAD_FIELD : HL_MAT_READ;
}

int
main (int argc, char **argv)
{
  Tables self = {
    .functions = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" HL_MAT_FUNCTION)),
    .nodes = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" HL_MAT_NODE)),
  };
  /* libmatio prints some complaints to the standard output. */
  FILE *output = fdopen (dup (STDOUT_FILENO), "w");
  HlMatOutcome outcome;
  const char *subject;
  GVariant *tables;
  gsize size;

  if (argc != 2 || !output || dup2 (STDERR_FILENO, STDOUT_FILENO) < 0)
    {
      g_printerr ("Usage: hotline-mat FILE\n");
      _exit (2);
    }
  limit_self ();
  /* Locks fail on the file systems of many clusters. */
  g_setenv ("HDF5_USE_FILE_LOCKING", "FALSE", TRUE);
  Mat_LogInitFunc ("hotline-mat", watch_log);

  outcome = read_file (&self, argv[1]);
  subject = self.bad_place ? self.bad_place : self.variable;
  tables = g_variant_new (HL_MAT_TABLES, outcome, subject ? subject : "", self.flags,
                          &self.functions, &self.nodes);
  size = g_variant_get_size (tables);
  /* Freeing a deep tree takes long, and a leak checker could not open its files any more. */
  _exit (fwrite (g_variant_get_data (tables), 1, size, output) != size || fclose (output) != 0);
}
