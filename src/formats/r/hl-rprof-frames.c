/* Rprof names a function as its caller did, and says nothing of where it is defined. Only code
 * whose source was kept has lines, which base R and most packages lack. So a function is in the
 * file of its lines, and one without lines is a library's.
 *
 * But R evaluates an argument inside the function that first uses it, and that frame then has the
 * line of the call. Such a line is "borrowed", and says nothing about the function. */

#include "formats/r/hl-rprof-frames.h"

#include "base/hl-cancel.h"

/* The module of all functions without source. */
#define LIBRARIES "[R]"
/* How many outer frames with lines are searched for the one that lends its line. */
#define MAX_LENDERS 32
/* In place of the one file that has the lines of a name. */
#define MANY_FILES (HL_NONE - 1)

/* What lapply() and its kin call any function. */
static const char *const generic_names[] = { "FUN", "<Anonymous>", NULL };

/* What Reduce(), optim() and purrr call the function that they are given. */
static const char *const callback_names[] = { "f", "fn", "gr", "fun", "func", ".f", NULL };

/* The innermost frames of the functions of base R that are given blocks of code to run, whose lines
 * differ from that of the call. */
static const char *const evaluator_names[] = {
  "doTryCatch",  "doWithOneRestart",    "eval", "evalq", "force", "system.time", "tryCatchList",
  "withVisible", "withCallingHandlers", NULL,
};

typedef struct
{
  gboolean is_generic;
  gboolean is_evaluator;
  HlId file; /* of its own lines; HL_NONE or MANY_FILES */
} Name;

typedef struct
{
  HlId outer_with_line; /* the nearest such stack, or HL_NONE */
  HlId lender;
  gboolean has_own_line;
  gboolean gets_compiled; /* as it runs, which installed code does not */
  HlId owner;             /* the nearest function with a file, within the same call of source() */
} Frame;

typedef struct
{
  HlBuilder *builder;
  const HlProfile *written;
  const HlRprofText *texts;
  gboolean is_recorded;
  Name *names;    /* for each written function */
  Frame *frames;  /* for each written stack */
  HlId libraries; /* HL_NONE if no frame has a line, so that nothing tells functions apart */
} Resolver;

static const HlLocation *
get_location (const Resolver *self, HlId stack)
{
  return &self->written->locations[self->written->stack_location[stack]];
}

static HlId
intern_file (const Resolver *self, const HlLocation *at)
{
  if (at->file == HL_NONE)
    return HL_NONE;
  return hl_builder_intern_file (self->builder, self->texts[at->file].path, -1);
}

/* Returns the outer stack whose line a frame has borrowed, or HL_NONE. */
static HlId
find_lender (const Resolver *self, HlId stack)
{
  const HlLocation *at = get_location (self, stack);
  HlId outer = self->frames[stack].outer_with_line;

  /* A function that is written in its call, as in sapply(x, function(i) i), shares that line. */
  if (self->names[at->function].is_generic)
    return HL_NONE;
  for (guint i = 0; i < MAX_LENDERS && outer != HL_NONE; i++)
    {
      const HlLocation *lender = get_location (self, outer);

      if (lender->file == at->file && lender->line == at->line && self->frames[outer].has_own_line)
        return lender->function == at->function ? HL_NONE : outer;
      outer = self->frames[outer].outer_with_line;
    }
  return HL_NONE;
}

static void
find_own_line (Resolver *self, HlId stack)
{
  const HlLocation *at = get_location (self, stack);
  HlId parent = self->written->stack_parent[stack];
  Frame *frame = &self->frames[stack];
  Name *name = &self->names[at->function];
  HlId file;

  frame->outer_with_line = parent == HL_NONE || get_location (self, parent)->file != HL_NONE
                               ? parent
                               : self->frames[parent].outer_with_line;
  frame->lender = at->file == HL_NONE ? HL_NONE : find_lender (self, stack);
  frame->has_own_line = at->file != HL_NONE && frame->lender == HL_NONE;
  if (parent != HL_NONE
      && g_str_equal (self->written->functions[at->function].name, "compiler:::tryCmpfun"))
    self->frames[parent].gets_compiled = TRUE;
  if (!frame->has_own_line || name->is_generic || name->is_evaluator)
    return;
  file = intern_file (self, at);
  name->file = name->file == HL_NONE || name->file == file ? file : MANY_FILES;
}

/* A function has no line of its own while it is being compiled, or evaluates an argument. */
static HlId
find_defining_file (const Resolver *self, HlId stack)
{
  const HlLocation *at = get_location (self, stack);
  HlId parent = self->written->stack_parent[stack];
  HlId file = self->names[at->function].file;

  if (self->frames[stack].has_own_line)
    return intern_file (self, at);
  /* What a library calls by such a name as "f" is seldom the user's function of that name. Other
   * files keep one row for the name, as summaryRprof() has it. */
  if (self->is_recorded && at->file == HL_NONE && parent != HL_NONE
      && get_location (self, parent)->file == HL_NONE && !self->frames[stack].gets_compiled)
    return HL_NONE;
  return file == MANY_FILES ? HL_NONE : file;
}

static HlId
intern_function (const Resolver *self, const char *name, HlId file)
{
  g_autofree char *file_name = NULL;

  if (file != HL_NONE && g_str_equal (name, HL_RPROF_TOP_LEVEL))
    name = file_name = g_path_get_basename (hl_builder_peek (self->builder)->files[file]);
  return hl_builder_intern_function (
      self->builder,
      &(HlFunction){
          .name = name, .module = file == HL_NONE ? self->libraries : HL_NONE, .file = file },
      0);
}

static HlId
push (const Resolver *self, HlId parent, HlLocation location)
{
  return hl_builder_intern_stack (self->builder, parent,
                                  hl_builder_intern_location (self->builder, &location));
}

static HlId
resolve_frame (Resolver *self, HlId stack, HlId resolved_parent)
{
  const HlLocation *at = get_location (self, stack);
  const char *name = self->written->functions[at->function].name;
  HlId parent = self->written->stack_parent[stack];
  HlId file = find_defining_file (self, stack);
  HlLocation location = { .file = intern_file (self, at) };
  Frame *frame = &self->frames[stack];

  if (at->file != HL_NONE && !self->texts[at->file].is_unplaced)
    location.line = at->line + self->texts[at->file].n_lines_above;
  frame->owner =
      parent == HL_NONE || g_str_equal (name, "source") ? HL_NONE : self->frames[parent].owner;

  /* The block belongs to the function in which it is written, which so appears once more. */
  if (self->is_recorded && file != HL_NONE && self->names[at->function].is_evaluator)
    {
      HlLocation evaluator = { .function = intern_function (self, name, HL_NONE), .file = HL_NONE };

      if (frame->owner == HL_NONE
          || hl_builder_peek (self->builder)->functions[frame->owner].file != file)
        frame->owner = intern_function (self, HL_RPROF_TOP_LEVEL, file);
      location.function = frame->owner;
      return push (self, push (self, resolved_parent, evaluator), location);
    }
  location.function = intern_function (self, name, file);
  if (file != HL_NONE)
    frame->owner = location.function;
  return push (self, resolved_parent, location);
}

/* In factorial(table(x)), the cost of table() is not that of factorial(), within which it runs. But
 * a function that R is compiling has its caller's line too, and so may one that is written there.
 */
static gboolean
evaluates_argument (const Resolver *self, HlId stack)
{
  const char *name = self->written->functions[get_location (self, stack)->function].name;

  return self->frames[stack].lender != HL_NONE && !self->frames[stack].gets_compiled
         && !g_strv_contains (callback_names, name);
}

HlId *
hl_rprof_frames_resolve (HlBuilder *builder,
                         const HlProfile *written,
                         const HlRprofText *texts,
                         gboolean is_recorded)
{
  GCancellable *cancellable = hl_builder_get_cancellable (builder);
  g_autofree Name *names = g_new (Name, written->n_functions);
  g_autofree Frame *frames = g_new0 (Frame, written->n_stacks);
  g_autofree HlId *stacks = g_new (HlId, written->n_stacks + 1);
  Resolver self = { .builder = builder,
                    .written = written,
                    .texts = texts,
                    .is_recorded = is_recorded,
                    .names = names,
                    .frames = frames,
                    .libraries = HL_NONE };
  gboolean knows_sources = is_recorded;

  for (HlId f = 0; f < written->n_functions; f++)
    names[f] =
        (Name){ .is_generic = g_strv_contains (generic_names, written->functions[f].name),
                .is_evaluator = g_strv_contains (evaluator_names, written->functions[f].name),
                .file = HL_NONE };
  for (HlId s = 0; s < written->n_stacks; s++)
    {
      if (hl_is_cancelled_at (cancellable, s))
        return NULL;
      find_own_line (&self, s);
      knows_sources |= frames[s].has_own_line;
    }
  if (knows_sources)
    self.libraries = hl_builder_intern_module (builder, &(HlModule){ .path = LIBRARIES });
  for (HlId s = 0; s < written->n_stacks; s++)
    {
      HlId parent = written->stack_parent[s];

      if (hl_is_cancelled_at (cancellable, s))
        return NULL;
      if (is_recorded && evaluates_argument (&self, s))
        {
          stacks[s] = stacks[frames[s].lender];
          frames[s].owner = frames[frames[s].lender].owner;
        }
      else
        stacks[s] = resolve_frame (&self, s, parent == HL_NONE ? HL_NONE : stacks[parent]);
    }
  return g_steal_pointer (&stacks);
}
