/* Reads the two dictionaries of a stored run, whose keys docs/run-files.md lists. A dictionary may
 * be NULL, or of anyone's making; what it lacks is unknown. */

#pragma once

#include "model/hl-profile.h"

G_BEGIN_DECLS

/* A function that hotline-cprofile adds, and that is never listed. Its stated total is the
 * processor time of the children that could not be recorded. */
#define HL_UNRECORDED_PROGRAMS "<hotline-cprofile: unrecorded programs>"

/* One execution of the program. Figures may be HL_UNKNOWN. */
typedef struct
{
  gint64 wall_ns;
  gint64 user_ns;
  gint64 system_ns;
  gint64 peak_bytes;
  gint64 status;   /* its exit status, or minus the signal that ended it */
  gint64 cost;     /* the sum of its profile's default metric */
  char digest[65]; /* of its output, or of the files to check, in hex; empty if unknown */

  /* What may have lengthened it. */
  gint64 overhead_ns; /* the most that the recorder added, beyond its steady sampling */
  gint64 queued_ns;   /* for which its threads were ready to run, but had no core */
  gint64 others_ns; /* processor time of all other work on its cores; inexact, so may be below 0 */
  gint64 n_cores;   /* that it was allowed to use */
} HlRepeat;

#define HL_UNKNOWN_REPEAT                                                                          \
  ((HlRepeat){ .wall_ns = HL_UNKNOWN,                                                              \
               .user_ns = HL_UNKNOWN,                                                              \
               .system_ns = HL_UNKNOWN,                                                            \
               .peak_bytes = HL_UNKNOWN,                                                           \
               .status = HL_UNKNOWN,                                                               \
               .cost = HL_UNKNOWN,                                                                 \
               .overhead_ns = HL_UNKNOWN,                                                          \
               .queued_ns = HL_UNKNOWN,                                                            \
               .others_ns = HL_UNKNOWN,                                                            \
               .n_cores = HL_UNKNOWN })

/* Returns a floating dictionary. */
GVariant *hl_repeat_encode (const HlRepeat *repeat);

/* The text belongs to the dictionary, and is NULL if it is missing or empty. */
const char *hl_run_get_text (GVariant *dictionary, const char *key);
gint64 hl_run_get_number (GVariant *dictionary, const char *key);
/* Returns NULL if the list is missing, or of another type, or unsound. */
GVariant *hl_run_find_list (GVariant *dictionary, const char *key, const char *type);

/* Whether the later run was made to be compared with the earlier one. */
gboolean hl_run_is_baseline_of (GVariant *before, GVariant *after);

/* Returns HlRepeat. `key` is "repeats", or that of another list of executions. */
GArray *hl_run_list_repeats (GVariant *facts, const char *key);
/* The position of the repeat of median length, which stands for the run; 0 without repeats. */
guint hl_run_find_typical (const GArray *repeats);
/* Returns HlProfile. `key` is "profiles", or "baseline-profiles". */
GPtrArray *hl_run_decode_profiles (GVariant *data, const char *key, GError **error);

/* A source file as it was, or NULL. `is_newer` says that it had changed since its build even then.
 */
GBytes *hl_run_dup_source (GVariant *data, const char *path, gboolean *is_newer);

G_END_DECLS
