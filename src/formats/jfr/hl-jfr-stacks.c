/* A frame names a method, a class and a line, but neither a source file nor the jar that the class
 * came from. So all classes but the JDK's share one module, and those whose source is found have a
 * file. Analysis takes the rest of such a module for libraries. */

#include "formats/jfr/hl-jfr-stacks.h"

#include "formats/hl-format.h"
#include "formats/hl-names.h"
#include "formats/jfr/hl-jfr-names.h"

#define CLASS_PATH_MODULE "(class path)"
/* For the JDK's classes, where the file does not name their modules. */
#define JDK_MODULE "[JDK]"
#define PUBLIC_MODIFIER 1

/* async-profiler writes machine code as methods with these descriptors, and with the library in
 * place of the class. */
#define NATIVE_DESCRIPTOR "()L;"
#define KERNEL_DESCRIPTOR "(Lk;)L;"

/* Flight Recorder cannot tell whether a thread in a native method runs or waits. These are the
 * words, in any part of a name like "epollWait", of those that wait. */
#define WAITING_PATTERN                                                                            \
  "(?:^|_|(?=[A-Z]))(?i:e?poll|wait|select|accept|connect|listen|receive|recv|read|sleep|park|"    \
  "lock|kevent|queued|loop|lookup)"

typedef struct
{
  const char *name; /* as in "java/util/Map$Entry" */
  HlId module;
  HlId file;
  guint32 n_lines; /* of that file */
} Class;

typedef struct
{
  HlId function; /* HL_NONE if it is hidden */
  HlId file;
  guint32 n_lines;
  const char *name;
  const char *class_name;
} Method;

typedef struct
{
  HlId method;
  guint32 line;
  gboolean is_inlined;
} Frame;

struct _HlJfrStacks
{
  HlJfrChunk *chunk;
  HlBuilder *builder;
  HlJavaSources *sources;
  GRegex *waiting;
  /* The id of a converted constant is its index in one of these. */
  GArray *classes;
  GArray *methods;
  GArray *stacks;
  GArray *frames; /* of the trace that is being read, from the innermost */
};

static void
note_classes (HlJfrChunk *chunk, HlJavaSources *sources)
{
  const HlJfrType *type = hl_jfr_metadata_find_type (chunk->metadata, "java.lang.Class");

  for (guint i = 0; i < chunk->constants->len; i++)
    {
      const HlJfrConstant *constant = &g_array_index (chunk->constants, HlJfrConstant, i);
      HlJfrObject class;

      if (constant->type != type)
        continue;
      hl_jfr_chunk_read_constant (chunk, constant, &class);
      hl_java_sources_note_class (sources, hl_jfr_get_string (&class, "name"),
                                  (hl_jfr_get_number (&class, "modifiers") & PUBLIC_MODIFIER) != 0);
    }
}

HlJfrStacks *
hl_jfr_stacks_new (HlJfrChunk *chunk, HlBuilder *builder, HlJavaSources *sources)
{
  HlJfrStacks *self = g_new (HlJfrStacks, 1);

  *self = (HlJfrStacks){ .chunk = chunk,
                         .builder = builder,
                         .sources = sources,
                         .waiting = g_regex_new (WAITING_PATTERN, G_REGEX_RAW, 0, NULL),
                         .classes = g_array_new (FALSE, FALSE, sizeof (Class)),
                         .methods = g_array_new (FALSE, FALSE, sizeof (Method)),
                         .stacks = g_array_new (FALSE, FALSE, sizeof (HlJfrStack)),
                         .frames = g_array_new (FALSE, FALSE, sizeof (Frame)) };
  note_classes (chunk, sources);
  return self;
}

void
hl_jfr_stacks_free (HlJfrStacks *self)
{
  g_regex_unref (self->waiting);
  g_array_unref (self->classes);
  g_array_unref (self->methods);
  g_array_unref (self->stacks);
  g_array_unref (self->frames);
  g_free (self);
}

/* The constant in a field, if it is of the type that it should be. Its id is an index among those
 * of that type. */
static HlJfrConstant *
get_typed_constant (const HlJfrObject *object, const char *field, const char *type)
{
  HlJfrConstant *constant = hl_jfr_get_constant (object, field);

  return constant && g_str_equal (constant->type->name, type) ? constant : NULL;
}

static void
keep_converted (HlJfrConstant *constant, GArray *table, gconstpointer row)
{
  constant->is_converted = TRUE;
  constant->id = table->len;
  g_array_append_vals (table, row, 1);
}

static gboolean
is_in_jdk_package (const char *class_name)
{
  static const char *const packages[] = { "java/", "javax/", "jdk/", "sun/", "com/sun/" };

  for (guint i = 0; i < G_N_ELEMENTS (packages); i++)
    if (g_str_has_prefix (class_name, packages[i]))
      return TRUE;
  return FALSE;
}

/* Returns NULL for a class that is not the JDK's. */
static const char *
find_jdk_module (const HlJfrObject *class, const char *class_name)
{
  HlJfrObject package, module;
  const char *location;

  hl_jfr_chunk_read_constant (class->chunk, hl_jfr_get_constant (class, "package"), &package);
  hl_jfr_chunk_read_constant (class->chunk, hl_jfr_get_constant (&package, "module"), &module);
  location = hl_jfr_get_string (&module, "location");
  /* jlink puts a program's own modules under "jrt:/" too. */
  if (g_str_has_prefix (location, "jrt:/java.") || g_str_has_prefix (location, "jrt:/jdk."))
    return location;
  return is_in_jdk_package (class_name) ? JDK_MODULE : NULL;
}

static Class
read_class (HlJfrStacks *self, const HlJfrConstant *constant)
{
  Class class = { .module = HL_NONE, .file = HL_NONE };
  g_autofree char *path = NULL;
  HlJfrObject object;
  const char *module;

  hl_jfr_chunk_read_constant (self->chunk, constant, &object);
  class.name = hl_jfr_get_string (&object, "name");
  module = find_jdk_module (&object, class.name);
  if (!module)
    path = hl_java_sources_find (self->sources, class.name, &class.n_lines);
  /* Where there is no source at all, the lack of it does not make a class a library's. */
  if (!module && !hl_java_sources_is_empty (self->sources))
    module = CLASS_PATH_MODULE;

  if (module)
    class.module = hl_builder_intern_module (self->builder, &(HlModule){ .path = module });
  if (path)
    class.file = hl_builder_intern_file (self->builder, path, -1);
  else
    class.n_lines = G_MAXUINT32;
  return class;
}

static HlId
intern_machine_code (HlJfrStacks *self, const Method *method, gboolean is_kernel)
{
  const char *library = *method->class_name ? method->class_name : "native";
  g_autofree char *path = g_strdup_printf ("[%s]", is_kernel ? "kernel" : library);
  HlModule module = { .path = path, .is_kernel = is_kernel };
  HlFunction function = { .name = *method->name ? method->name : HL_UNKNOWN_FUNCTION,
                          .module = hl_builder_intern_module (self->builder, &module),
                          .file = HL_NONE };

  return hl_names_intern_function (self->builder, function, 0);
}

static Method
read_method (HlJfrStacks *self, const HlJfrConstant *constant)
{
  Method method = { .function = HL_NONE, .file = HL_NONE };
  g_autofree char *name = NULL;
  HlJfrObject object, class_object;
  HlJfrConstant *class_constant;
  const char *descriptor;
  Class class;

  hl_jfr_chunk_read_constant (self->chunk, constant, &object);
  class_constant = get_typed_constant (&object, "type", "java.lang.Class");
  hl_jfr_chunk_read_constant (self->chunk, class_constant, &class_object);
  method.name = hl_jfr_get_string (&object, "name");
  method.class_name = hl_jfr_get_string (&class_object, "name");
  descriptor = hl_jfr_get_string (&object, "descriptor");

  /* The JVM makes a class for each lambda, which only calls the method that has the lambda's code.
   * Its name differs from run to run, and Java's own stack traces leave it out. */
  if (hl_jfr_get_number (&object, "hidden") || strstr (method.class_name, "$$Lambda"))
    return method;
  if (!class_constant || g_str_equal (descriptor, NATIVE_DESCRIPTOR)
      || g_str_equal (descriptor, KERNEL_DESCRIPTOR))
    {
      method.function =
          intern_machine_code (self, &method, g_str_equal (descriptor, KERNEL_DESCRIPTOR));
      return method;
    }

  if (!class_constant->is_converted)
    {
      class = read_class (self, class_constant);
      keep_converted (class_constant, self->classes, &class);
    }
  class = g_array_index (self->classes, Class, class_constant->id);
  name = hl_jfr_format_method (class.name, method.name, descriptor);
  method.file = class.file;
  method.n_lines = class.n_lines;
  method.function = hl_builder_intern_function (
      self->builder, &(HlFunction){ .name = name, .module = class.module, .file = class.file }, 0);
  return method;
}

/* Fills `frames`. Returns FALSE if a method is missing; the frames from there outwards are left
 * out. */
static gboolean
read_frames (HlJfrStacks *self, const HlJfrObject *trace)
{
  HlJfrArray array = hl_jfr_get_array (trace, "frames");
  HlJfrObject item;

  g_array_set_size (self->frames, 0);
  while (hl_jfr_array_next (&array, &item))
    {
      HlJfrConstant *constant = get_typed_constant (&item, "method", "jdk.types.Method");
      gint64 line = hl_jfr_get_number (&item, "lineNumber");
      Frame frame = { .line = CLAMP (line, 0, G_MAXINT32),
                      .is_inlined = g_str_equal (hl_jfr_get_string (&item, "type"), "Inlined") };

      if (!constant)
        return FALSE;
      if (!constant->is_converted)
        {
          Method method = read_method (self, constant);

          keep_converted (constant, self->methods, &method);
        }
      frame.method = constant->id;
      if (g_array_index (self->methods, Method, frame.method).function != HL_NONE)
        g_array_append_val (self->frames, frame);
      else if (!frame.is_inlined && self->frames->len > 0)
        /* What was inlined into a hidden method was not inlined into that one's caller. */
        g_array_index (self->frames, Frame, self->frames->len - 1).is_inlined = FALSE;
    }
  return TRUE;
}

static const Method *
get_method (const HlJfrStacks *self, guint frame)
{
  return &g_array_index (self->methods, Method, g_array_index (self->frames, Frame, frame).method);
}

static HlId
intern_frames (HlJfrStacks *self, gboolean is_broken)
{
  HlId stack = HL_NONE;

  if (self->frames->len == 0)
    return hl_format_intern_no_stack (self->builder);
  if (is_broken)
    stack = hl_builder_intern_stack (
        self->builder, HL_NONE, hl_builder_intern_placeholder (self->builder, HL_BROKEN_STACK));
  for (guint i = self->frames->len; i-- > 0;)
    {
      const Frame *frame = &g_array_index (self->frames, Frame, i);
      const Method *method = get_method (self, i);
      /* Kotlin numbers the code that it inlines from other files on from the end of this one. */
      HlLocation location = { .function = method->function,
                              .file = method->file,
                              .line = frame->line <= method->n_lines ? frame->line : 0,
                              .is_inlined = frame->is_inlined };

      stack = hl_builder_intern_stack (self->builder, stack,
                                       hl_builder_intern_location (self->builder, &location));
    }
  return stack;
}

/* The recorder's threads enter it at once, or from Thread.run(). */
static const char *
get_entry_class (const HlJfrStacks *self)
{
  for (guint i = self->frames->len; i-- > 0;)
    if (!g_str_equal (get_method (self, i)->class_name, "java/lang/Thread"))
      return get_method (self, i)->class_name;
  return "";
}

static HlJfrStack
read_trace (HlJfrStacks *self, const HlJfrConstant *constant)
{
  HlJfrStack stack = { 0 };
  HlJfrObject trace;
  const char *entry;

  hl_jfr_chunk_read_constant (self->chunk, constant, &trace);
  stack.is_missing = !read_frames (self, &trace) || !constant;
  stack.id = intern_frames (self, stack.is_missing || hl_jfr_get_number (&trace, "truncated"));
  entry = get_entry_class (self);
  stack.is_recorders = g_str_has_prefix (entry, "jdk/jfr/internal/");
  stack.is_starting = g_str_has_prefix (entry, "jdk/jfr/internal/dcmd/");
  stack.seems_to_wait =
      self->frames->len > 0 && g_regex_match (self->waiting, get_method (self, 0)->name, 0, NULL);
  return stack;
}

HlJfrStack
hl_jfr_stacks_get (HlJfrStacks *self, const HlJfrObject *event)
{
  HlJfrConstant *constant = get_typed_constant (event, "stackTrace", "jdk.types.StackTrace");

  if (!constant)
    return read_trace (self, NULL);
  if (!constant->is_converted)
    {
      HlJfrStack stack = read_trace (self, constant);

      keep_converted (constant, self->stacks, &stack);
    }
  return g_array_index (self->stacks, HlJfrStack, constant->id);
}
