/* A profile of any size that is the same each time, for the tests and the benchmark of cancelling.
 *
 * Its functions have the names of C++ methods, and every third is in a library. Each is called by a
 * random earlier one, and once more from anywhere, which makes recursion and cycles. */

#pragma once

#include "model/hl-builder.h"

G_BEGIN_DECLS

/* Each kind of transform, as it applies to such a profile. The function goes by its short name,
 * which is the slowest to look for. */
static const char *const hl_synthetic_transforms[] = {
  "mine",
  "focus:app::Class0::method1",
  "merge:app::Class0::method1",
  "drop:app::Class0::method1",
  "fold",
  "group:module",
  "group:file",
  "group:class",
};

/* Function f gets location 2 f for its own cost, and location 2 f + 1 for its calls. */
static inline void
hl_synthetic_add_function (HlBuilder *builder, HlId f)
{
  const char *folder = f % 3 == 2 ? "/usr/lib" : "/project";
  g_autofree char *name = g_strdup_printf ("app::Class%u::method%u(int)", f / 10, f);
  g_autofree char *module = g_strdup_printf ("%s/lib%u.so", folder, f % 50);
  g_autofree char *file = g_strdup_printf ("%s/file%u.cpp", folder, f / 100);
  HlFunction function = {
    .name = name,
    .module = hl_builder_intern_module (builder, &(HlModule){ .path = module }),
    .file = hl_builder_intern_file (builder, file, -1),
  };
  HlLocation location = {
    .function = hl_builder_intern_function (builder, &function, 0),
    .file = function.file,
    .line = f % 100 * 2 + 1,
  };

  hl_builder_intern_location (builder, &location);
  location.line++;
  hl_builder_intern_location (builder, &location);
}

static inline void
hl_synthetic_add_stacks (HlBuilder *builder, guint n_functions, GRand *random)
{
  g_autofree HlId *calling = g_new0 (HlId, n_functions);
  HlId thread = hl_builder_intern_thread (builder, &(HlThread){ .pid = 1, .tid = 1 });

  for (HlId f = 0; f < n_functions; f++)
    {
      HlId parent = f > 0 ? calling[g_rand_int_range (random, 0, f)] : HL_NONE;

      calling[f] = hl_builder_intern_stack (builder, parent, 2 * f + 1);
    }
  for (HlId f = 0; f < n_functions; f++)
    {
      HlId parent = calling[g_rand_int_range (random, 0, n_functions)];
      HlId stack = hl_builder_intern_stack (builder, parent, 2 * f);
      HlId sample = hl_builder_add_sample (builder, stack, thread, f);

      hl_builder_add_sample_value (builder, sample, 0, g_rand_int_range (random, 10, 1000));
    }
}

static inline void
hl_synthetic_add_arcs (HlBuilder *builder, guint n_functions, GRand *random)
{
  g_autofree gint64 *totals = g_new0 (gint64, n_functions);

  for (HlId f = n_functions - 1; f > 0; f--)
    {
      HlId caller = g_rand_int_range (random, 0, f);
      HlId other = g_rand_int_range (random, 0, n_functions);
      gint64 self = g_rand_int_range (random, 10, 1000);

      totals[f] += self;
      totals[caller] += totals[f] - 1;
      hl_builder_add_sample_value (builder, hl_builder_intern_self_sample (builder, 2 * f), 0,
                                   self);
      hl_builder_add_arc_value (builder, hl_builder_intern_arc (builder, 2 * caller + 1, f, 1), 0,
                                totals[f] - 1);
      hl_builder_add_arc_value (builder, hl_builder_intern_arc (builder, 2 * other + 1, f, 1), 0,
                                1);
    }
}

static inline HlProfile *
hl_synthetic_profile_new (HlShape shape, guint n_functions)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  hl_builder_set_shape (builder, shape);
  hl_builder_intern_metric (builder, "time", NULL, HL_UNIT_NANOSECONDS);
  for (HlId f = 0; f < n_functions; f++)
    hl_synthetic_add_function (builder, f);
  if (shape == HL_SHAPE_STACKS)
    hl_synthetic_add_stacks (builder, n_functions, random);
  else
    hl_synthetic_add_arcs (builder, n_functions, random);
  return hl_builder_finish (builder, NULL);
}

G_END_DECLS
