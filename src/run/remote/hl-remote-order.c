/* An order is one GVariant. Its texts are bytestrings, as arguments and paths need not be UTF-8. */

#include "run/remote/hl-remote-order.h"

#include <sys/ioctl.h>
#include <sys/stat.h>

#include "model/record/hl-record-variant.h"
#include "run/project/hl-project.h"

#define SIDE_TYPE "(a{sv}ayayayay)"
#define ORDER_TYPE "(sayb" SIDE_TYPE SIDE_TYPE "(bbub)bayb(dbdxu)u)"
#define ORDER_FORMAT "(s^ayb@" SIDE_TYPE "@" SIDE_TYPE "(bbub)b^ayb(dbdxu)u)"
#define DEFAULT_COLUMNS 80

/* As for a program on this machine, only a file or a pipe makes one stream of the two. */
static gboolean
are_errors_joined (void)
{
  struct stat output, errors;

  return fstat (STDOUT_FILENO, &output) == 0 && fstat (STDERR_FILENO, &errors) == 0
         && !S_ISCHR (output.st_mode) && output.st_dev == errors.st_dev
         && output.st_ino == errors.st_ino;
}

static HlRemoteStreams
describe_streams (int terminal_fd)
{
  gboolean is_own = terminal_fd == HL_HOST_OWN_STREAMS;
  int output_fd = is_own ? STDOUT_FILENO : terminal_fd;
  struct winsize size = { 0 };
  HlRemoteStreams streams = { .is_input_terminal = isatty (is_own ? STDIN_FILENO : terminal_fd) };

  streams.has_input = is_own || streams.is_input_terminal;
  if (ioctl (output_fd, TIOCGWINSZ, &size) == 0)
    streams.n_columns = size.ws_col > 0 ? size.ws_col : DEFAULT_COLUMNS;
  streams.joins_errors = is_own ? are_errors_joined () : TRUE;
  if (streams.n_columns > 0 && is_own)
    streams.joins_errors = isatty (STDERR_FILENO);
  return streams;
}

/* Either text may be NULL. */
static HlOrderSide
make_side (const HlRunConfig *config, const char *run_id, const char *revision)
{
  g_autofree char *history = hl_project_dup_folder (config);

  return (HlOrderSide){ .config = hl_run_config_copy (config),
                        .folder = hl_run_config_dup_folder (config),
                        .history = g_path_get_basename (history),
                        .run_id = g_strdup (run_id ? run_id : ""),
                        .revision = g_strdup (revision ? revision : "") };
}

static HlRemoteOrder *
order_new (const HlRunControls *controls, const char *pinned_id)
{
  HlRemoteOrder *self = g_new0 (HlRemoteOrder, 1);

  self->id = g_uuid_string_random ();
  self->home = g_strdup (g_get_home_dir ());
  self->streams = describe_streams (controls->terminal_fd);
  self->is_watched = controls->progress != NULL;
  self->pinned_id = g_strdup (pinned_id);
  return self;
}

HlRemoteOrder *
hl_remote_order_new_for_run (const HlRunConfig *config, const HlRunControls *controls)
{
  g_autoptr (GPtrArray) runs = hl_history_list (config);
  const char *pinned_id = "";
  HlRemoteOrder *self;

  for (guint i = 0; i < runs->len; i++)
    {
      const HlStoredRun *run = runs->pdata[i];

      if (run->is_pinned)
        pinned_id = run->facts->id;
    }
  self = order_new (controls, pinned_id);
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    self->sides[side] = make_side (config, NULL, NULL);
  return self;
}

HlRemoteOrder *
hl_remote_order_new_for_proof (const HlProofRequest *request, const HlRunControls *controls)
{
  HlRemoteOrder *self = order_new (controls, "");

  self->is_proof = TRUE;
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      const HlProofSide *given = &request->sides[side];
      g_autoptr (HlRunConfig) config = hl_proof_side_dup_config (given);

      self->sides[side] =
          make_side (config, given->run ? given->run->facts->id : NULL, given->revision);
    }
  self->is_in_place = request->is_in_place;
  self->limits = request->limits;
  self->profiling = request->profiling;
  return self;
}

void
hl_remote_order_free (HlRemoteOrder *self)
{
  for (HlOrderSide *side = self->sides; side < self->sides + 2; side++)
    {
      hl_run_config_free (side->config);
      g_free (side->folder);
      g_free (side->history);
      g_free (side->run_id);
      g_free (side->revision);
    }
  g_free (self->id);
  g_free (self->home);
  g_free (self->pinned_id);
  g_free (self);
}

static GVariant *
encode_side (const HlOrderSide *side)
{
  g_autoptr (HlRunFacts) facts = hl_run_facts_new ();
  g_autoptr (GVariant) config = NULL;

  hl_run_facts_set_config (facts, side->config);
  config = hl_run_facts_encode (facts);
  return g_variant_new ("(@a{sv}^ay^ay^ay^ay)", config, side->folder, side->history, side->run_id,
                        side->revision);
}

static HlOrderSide
decode_side (GVariant *encoded)
{
  g_autoptr (GVariant) config = NULL;
  g_autoptr (HlRunFacts) facts = NULL;
  HlOrderSide side;

  g_variant_get (encoded, "(@a{sv}^ay^ay^ay^ay)", &config, &side.folder, &side.history,
                 &side.run_id, &side.revision);
  facts = hl_run_facts_decode (config);
  side.config = hl_run_config_copy (facts->config);
  return side;
}

GVariant *
hl_remote_order_encode (const HlRemoteOrder *self)
{
  const HlRemoteStreams *streams = &self->streams;
  const HlTurnLimits *limits = &self->limits;

  return g_variant_new (ORDER_FORMAT, self->id, self->home, self->is_proof,
                        encode_side (&self->sides[HL_BEFORE]), encode_side (&self->sides[HL_AFTER]),
                        streams->has_input, streams->is_input_terminal, streams->n_columns,
                        streams->joins_errors, self->is_watched, self->pinned_id, self->is_in_place,
                        limits->least_effect, limits->has_limit, limits->limit, limits->time_ns,
                        limits->max_pairs, self->profiling);
}

HlRemoteOrder *
hl_remote_order_decode (GBytes *bytes)
{
  g_autoptr (GVariant) encoded =
      g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (ORDER_TYPE), bytes, FALSE));
  g_autoptr (HlRemoteOrder) self = g_new0 (HlRemoteOrder, 1);
  g_autoptr (GVariant) before = NULL;
  g_autoptr (GVariant) after = NULL;
  HlRemoteStreams *streams = &self->streams;
  HlTurnLimits *limits = &self->limits;

  g_variant_get (encoded, ORDER_FORMAT, &self->id, &self->home, &self->is_proof, &before, &after,
                 &streams->has_input, &streams->is_input_terminal, &streams->n_columns,
                 &streams->joins_errors, &self->is_watched, &self->pinned_id, &self->is_in_place,
                 &limits->least_effect, &limits->has_limit, &limits->limit, &limits->time_ns,
                 &limits->max_pairs, &self->profiling);
  self->sides[HL_BEFORE] = decode_side (before);
  self->sides[HL_AFTER] = decode_side (after);
  return g_uuid_string_is_valid (self->id) ? g_steal_pointer (&self) : NULL;
}
