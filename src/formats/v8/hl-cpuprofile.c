/* The .cpuprofile of V8, as Node.js, Deno and Chrome write it. */

#include <glib/gi18n.h>

#include "formats/hl-format.h"
#include "formats/v8/hl-v8.h"

enum
{
  WRAPPED = HL_V8_N_PLACES,
};

/* The inspector's protocol answers with {"result": {"profile": …}}, which scripts save as it is. */
static const HlJsonRoute routes[] = {
  HL_V8_ROUTES (HL_JSON_TOP),
  HL_V8_ROUTES (WRAPPED),
  { .from = HL_JSON_TOP, .key = "result", .to = WRAPPED },
  { .from = HL_JSON_TOP, .key = "profile", .to = WRAPPED },
  { .from = WRAPPED, .key = "profile", .to = WRAPPED },
};

typedef struct
{
  HlV8 *v8;
  gboolean has_tree; /* even an empty one */
} Reader;

static HlScore
score (const char *prefix, gsize length)
{
  /* A trace may hold the same keys, and a heap profile has a head too. */
  if (prefix[strspn (prefix, " \t\r\n")] != '{' || hl_json_has_key (prefix, "selfSize"))
    return HL_SCORE_NO;
  if ((hl_json_has_key (prefix, "nodes") || hl_json_has_key (prefix, "head"))
      && hl_json_has_key (prefix, "functionName"))
    return HL_SCORE_LIKELY;
  /* The Firefox Profiler has "timeDeltas" too, beside its "meta". */
  if (hl_json_has_key (prefix, "timeDeltas") && !hl_json_has_key (prefix, "meta"))
    return HL_SCORE_LIKELY;
  return HL_SCORE_NO;
}

static const char *
visit (const HlJsonValue *value, gpointer data)
{
  Reader *self = data;

  self->has_tree |= value->place == HL_V8_NODES || value->place == HL_V8_HEAD;
  /* The ids of a second profile would be taken for those of the first. */
  if (value->place == HL_JSON_TOP && value->index > 0)
    return _ ("A second profile follows the first. Keep each in a file of its own");
  return hl_v8_visit (value, self->v8);
}

static gboolean
load (HlLoadContext *context, GError **error)
{
  g_autoptr (HlV8) v8 = hl_v8_new (context->builder);
  g_autoptr (GError) damage = NULL;
  Reader self = { .v8 = v8 };

  hl_json_read (context->input, routes, G_N_ELEMENTS (routes), visit, &self, NULL, &damage);
  hl_v8_add_samples (v8, HL_NONE, "time", "samples");
  return hl_json_conclude (context->builder, damage,
                           self.has_tree ? _ ("V8 took no samples.") : NULL, error);
}

const HlFormat hl_cpuprofile_format = {
  .name = "cpuprofile",
  .score = score,
  .load = load,
};
