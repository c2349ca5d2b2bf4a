/* The one way to make a profile.
 *
 * "Intern" returns the existing row for an equal key, or adds one. No call fails: passing a limit
 * or overflowing a sum is remembered, and reported by hl_builder_check() and hl_builder_finish().
 * A builder belongs to one thread at a time.
 */

#pragma once

#include <gio/gio.h>

#include "model/hl-profile.h"

G_BEGIN_DECLS

typedef struct _HlBuilder HlBuilder;

HlBuilder *hl_builder_new (void);
void hl_builder_free (HlBuilder *self);

/* Once `cancellable` is cancelled, copiers stop early, and checking and finishing fail with
 * G_IO_ERROR_CANCELLED. It may be NULL, as it is at first. */
void hl_builder_set_cancellable (HlBuilder *self, GCancellable *cancellable);
GCancellable *hl_builder_get_cancellable (HlBuilder *self);

/* After finishing, whether that succeeds or not, the builder can only be freed. */
HlProfile *hl_builder_finish (HlBuilder *self, GError **error);
gboolean hl_builder_check (HlBuilder *self, GError **error);

/* The tables so far. Its arrays move at the next addition, and its stacks are not yet in
 * depth-first order, so it has no stack_end. */
const HlProfile *hl_builder_peek (HlBuilder *self);

/* Facts about the whole. The shape starts as HL_SHAPE_STACKS. */
void hl_builder_set_shape (HlBuilder *self, HlShape shape);
void hl_builder_set_format (HlBuilder *self, const char *format);
void hl_builder_set_command (HlBuilder *self, const char *command);
void hl_builder_set_recorded (HlBuilder *self, gint64 recorded_us);
/* The span of the samples' times is widened to take this in. */
void hl_builder_cover_time (HlBuilder *self, gint64 start_ns, gint64 end_ns);
/* Takes a reference. `record` may be NULL. */
void hl_builder_set_record (HlBuilder *self, HlRecord *record);
void hl_builder_set_estimated (HlBuilder *self);
void hl_builder_set_may_be_forked (HlBuilder *self);
void hl_builder_set_default_metric (HlBuilder *self, guint metric);
/* A note with the same text as an earlier one is dropped. */
void hl_builder_add_note (HlBuilder *self, HlNoteKind kind, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* Returns the profile's own copy, made valid UTF-8, so equal strings have equal pointers. A
 * negative length means that the text ends in NUL. */
const char *hl_builder_intern_string (HlBuilder *self, const char *text, gssize length);

/* Keyed by name. A metric may be added at any time: earlier samples have 0 for it. Its name and
 * unit decide how it is analysed (see hl-metric.h): call a count of samples "samples", since a
 * count of no known name is taken to be exact, and to say nothing of time. */
guint
hl_builder_intern_metric (HlBuilder *self, const char *name, const char *description, HlUnit unit);
/* Keyed by path and build id. */
HlId hl_builder_intern_module (HlBuilder *self, const HlModule *module);
HlId hl_builder_intern_file (HlBuilder *self, const char *path, gssize length);
/* Keyed by name, module, file and `distinction`, which keeps namesakes apart (an address, say) and
 * is usually 0. Strings are copied. A NULL symbol means the same as the name. */
HlId hl_builder_intern_function (HlBuilder *self, const HlFunction *function, guint64 distinction);
void hl_builder_set_function_line (HlBuilder *self, HlId function, guint32 line);
/* Keyed by every member. */
HlId hl_builder_intern_location (HlBuilder *self, const HlLocation *location);
/* For a reader that knows the location to be new. Interning does not find it later. */
HlId hl_builder_add_location (HlBuilder *self, const HlLocation *location);
/* The location of a function of which only the name is known; one look-up when seen before. */
HlId hl_builder_intern_named_location (HlBuilder *self, const char *name, gssize length);
/* The location of an artificial function, such as "(not listed)". Its name is not translated. */
HlId hl_builder_intern_placeholder (HlBuilder *self, const char *name);
/* `parent` is HL_NONE for a root. Stacks are renumbered by hl_builder_finish(). */
HlId hl_builder_intern_stack (HlBuilder *self, HlId parent, HlId location);
/* Keyed by pid, tid and part, and by name if both numbers are unknown. Otherwise a name that is not
 * NULL replaces the earlier one. */
HlId hl_builder_intern_thread (HlBuilder *self, const HlThread *thread);

void hl_builder_add_wait (HlBuilder *self, const HlWait *wait);
/* Takes a reference to the profile. */
void hl_builder_add_part (HlBuilder *self, const char *name, HlProfile *profile);

/* A new sample, with 0 for each metric. `thread` may be HL_NONE and `time_ns` HL_UNKNOWN. */
HlId hl_builder_add_sample (HlBuilder *self, HlId stack, HlId thread, gint64 time_ns);
void hl_builder_set_sample_length (HlBuilder *self, HlId sample, gint64 length_ns);
/* Other samples are working, and have no holder. */
void hl_builder_set_sample_state (HlBuilder *self, HlId sample, HlState state);
void hl_builder_set_sample_holder (HlBuilder *self, HlId sample, HlId stack);
/* The one sample of a stack, for formats without threads and times. */
HlId hl_builder_intern_sample (HlBuilder *self, HlId stack);
/* The one sample that holds a location's self cost, for profiles of arcs. */
HlId hl_builder_intern_self_sample (HlBuilder *self, HlId location);
void hl_builder_add_sample_value (HlBuilder *self, HlId sample, guint metric, gint64 value);
void hl_builder_set_sample_value (HlBuilder *self, HlId sample, guint metric, gint64 value);
/* Adds values[i] to metric i, for each i below n_values. */
void
hl_builder_add_sample_values (HlBuilder *self, HlId sample, const gint64 *values, guint n_values);

/* Returns the product, or 0 after an overflow, which is remembered like that of a sum. */
gint64 hl_builder_scale (HlBuilder *self, gint64 value, gint64 factor);

/* Keyed by site and callee; `count`, which may be HL_UNKNOWN, is added to the arc's own. */
HlId hl_builder_intern_arc (HlBuilder *self, HlId site, HlId callee, gint64 count);
/* For a reader that knows the arc to be new. Interning does not find it later. */
HlId hl_builder_add_arc (HlBuilder *self, HlId site, HlId callee, gint64 count);
/* The first value of a metric, even 0, marks it as recorded for all arcs. */
void hl_builder_add_arc_value (HlBuilder *self, HlId arc, guint metric, gint64 value);

/* Figures that the file states for a function; each call adds to what was stated before. */
void hl_builder_add_function_calls (HlBuilder *self, HlId function, gint64 calls);
void hl_builder_add_function_total (HlBuilder *self, HlId function, guint metric, gint64 total);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlBuilder, hl_builder_free)

G_END_DECLS
