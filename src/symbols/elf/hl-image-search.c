/* Finds the binary of an image: first where the user has pointed, then at the image's own path,
 * then by its build id in caches and on debuginfod. The kernel and generated code may get a list of
 * symbols instead. */

#include "symbols/elf/hl-image-private.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "base/hl-sandbox.h"
#include "symbols/elf/hl-binary-private.h"
#include "symbols/elf/hl-debuginfod.h"

#define DELETED_SUFFIX " (deleted)"

typedef struct
{
  HlImage *image;
  const char *id;   /* the recorded build id; nullable */
  char *path;       /* at which the binary was when it ran */
  char *name;       /* the last part of that path */
  char *debug_path; /* of a file of the right build that holds no code */
} Search;

/* Older perf pads a short build id with zeros. */
static gboolean
is_same_build (const char *recorded, const char *actual)
{
  const char *padding;

  if (!actual || !g_str_has_prefix (recorded, actual))
    return FALSE;
  padding = recorded + strlen (actual);
  return padding[strspn (padding, "0")] == '\0';
}

/* Uses the file at `path` as the image's binary or debug file, if it fits and the image has none
 * yet. Takes `path`, which may be NULL. Returns whether a binary of another build is there. */
static gboolean
try_file (Search *search, char *path, const char *sysroot)
{
  g_autofree char *owned = path;
  g_autoptr (HlBinary) binary = path ? hl_binary_open (path, sysroot, NULL) : NULL;
  HlImage *image = search->image;

  if (!binary)
    return FALSE;
  if (search->id && !is_same_build (search->id, binary->facts.build_id))
    return TRUE;

  if (!hl_binary_find_section (binary, ".text") && hl_binary_find_section (binary, ".debug_info"))
    {
      if (!search->debug_path)
        search->debug_path = g_steal_pointer (&owned);
    }
  else if (!image->code)
    {
      image->names = hl_binary_open (path, sysroot, NULL);
      if (image->names)
        image->code = g_steal_pointer (&binary);
    }
  return FALSE;
}

static char *
build_store_path (const char *store, const char *id, const char *suffix)
{
  return g_strdup_printf ("%s/.build-id/%.2s/%s%s", store, id, id + 2, suffix);
}

/* Returns a path in perf's cache of binaries. */
static char *
build_cache_path (const char *id, const char *suffix)
{
  g_autofree char *cache = g_build_filename (g_get_home_dir (), ".debug", NULL);

  return build_store_path (cache, id, suffix);
}

/* The user may give a file, a folder of files, a sysroot, or a store that goes by build ids. */
static void
try_given (Search *search, const char *given)
{
  static const char *const suffixes[] = { "", "/elf", "/vdso", ".debug", "/debug" };
  g_autofree char *name = g_path_get_basename (given);

  if (!g_file_test (given, G_FILE_TEST_IS_DIR))
    {
      if (search->id || g_str_equal (name, search->name))
        try_file (search, g_strdup (given), NULL);
      return;
    }
  try_file (search, g_build_filename (given, search->path, NULL), given);
  try_file (search, g_build_filename (given, search->name, NULL), given);
  try_file (search, g_strdup_printf ("%s/%s.debug", given, search->name), NULL);
  for (guint i = 0; search->id && i < G_N_ELEMENTS (suffixes); i++)
    try_file (search, build_store_path (given, search->id, suffixes[i]), given);
}

static void
try_own_path (Search *search)
{
  HlImage *image = search->image;
  gint64 recorded_us = image->set->search.recorded_us;
  g_autofree char *readable = hl_sandbox_locate (search->path);
  struct stat info;

  if (!g_path_is_absolute (search->path) || stat (readable, &info) != 0)
    return;
  if (!search->id && recorded_us > 0 && S_ISREG (info.st_mode)
      && info.st_mtim.tv_sec * G_USEC_PER_SEC + info.st_mtim.tv_nsec / 1000 > recorded_us)
    image->is_mismatched = TRUE;
  else
    image->is_mismatched = try_file (search, g_strdup (search->path), NULL);
  image->is_unverified = image->code && !search->id && !image->set->is_local;
}

/* Whether the recorded image is the one that this machine has, whose build id is `local_id`. */
static gboolean
is_local_build (const Search *search, const char *local_id)
{
  return search->id ? is_same_build (search->id, local_id) : search->image->set->is_local;
}

/* Every process of one kind gets the same vDSO from the kernel, this one included. */
static void
try_own_vdso (Search *search)
{
  const ElfW (Ehdr) *header = GSIZE_TO_POINTER (getauxval (AT_SYSINFO_EHDR));
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (HlBinary) binary = NULL;
  HlImage *image = search->image;

  if (!header)
    return;
  bytes = g_bytes_new_static (header, header->e_shoff + header->e_shnum * header->e_shentsize);
  binary = hl_binary_new_from_bytes (image->path, bytes);
  if (binary && is_local_build (search, binary->facts.build_id))
    {
      image->code = g_steal_pointer (&binary);
      image->names = hl_binary_new_from_bytes (image->path, bytes);
    }
}

static char *
read_running_kernel_id (void)
{
  g_autofree char *notes = NULL;
  gsize length = 0;
  Elf32_Nhdr note;

  g_file_get_contents ("/sys/kernel/notes", &notes, &length, NULL);
  for (gsize at = 0; at + sizeof note <= length;)
    {
      gsize name = at + sizeof note, value;

      /* A note is a header, a name and a value; the last two are padded to four bytes. */
      memcpy (&note, notes + at, sizeof note);
      value = name + (note.n_namesz + 3ULL) / 4 * 4;
      at = value + (note.n_descsz + 3ULL) / 4 * 4;
      if (at <= length && note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof "GNU"
          && memcmp (notes + name, "GNU", sizeof "GNU") == 0)
        return hl_build_id_to_string ((const guint8 *) notes + value, note.n_descsz);
    }
  return NULL;
}

static void
open_kernel_list (Search *search)
{
  HlImageSet *set = search->image->set;
  g_autofree char *running = read_running_kernel_id ();
  g_autofree char *path = NULL;

  if (is_local_build (search, running))
    path = g_strdup ("/proc/kallsyms");
  else if (search->id)
    path = build_cache_path (search->id, "/kallsyms");
  if (path)
    search->image->list =
        hl_symbol_list_new_for_kernel (path, set->kernel_anchor, set->kernel_anchor_address);
}

/* perf's anchor is where the kernel's text starts, which is not where vmlinux has it. */
static void
find_kernel_shift (HlImage *image)
{
  HlImageSet *set = image->set;
  Elf_Scn *head = hl_binary_find_section (image->code, ".head.text");
  Elf_Scn *text = hl_binary_find_section (image->code, ".text");
  GElf_Shdr header;

  if (head && g_strcmp0 (set->kernel_anchor, "_text") == 0)
    text = head;
  if (set->kernel_anchor_address != 0 && gelf_getshdr (text, &header))
    image->kernel_shift = header.sh_addr - set->kernel_anchor_address;
}

char *
hl_image_set_locate_jit_file (const HlImageSet *self, const char *path)
{
  const HlImageSearch *where = &self->search;
  g_autofree char *name = g_path_get_basename (path);
  g_autoptr (GPtrArray) folders = g_ptr_array_new ();

  for (guint i = 0; where->binaries && where->binaries[i]; i++)
    g_ptr_array_add (folders, (gpointer) where->binaries[i]);
  if (where->folder)
    g_ptr_array_add (folders, (gpointer) where->folder);
  g_ptr_array_add (folders, (gpointer) g_get_tmp_dir ());

  for (guint i = 0; i < folders->len; i++)
    {
      g_autofree char *moved = g_build_filename (folders->pdata[i], name, NULL);

      if (g_file_test (moved, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer (&moved);
    }
  return g_strdup (path);
}

static void
open_jit_map (HlImage *image)
{
  g_autofree char *path = hl_image_set_locate_jit_file (image->set, image->path);

  image->list = hl_symbol_list_new_for_jit (path);
}

static void
try_by_build_id (Search *search)
{
  HlImage *image = search->image;
  const HlImageSearch *where = &image->set->search;

  try_file (search, build_cache_path (search->id, image->kind == HL_IMAGE_VDSO ? "/vdso" : "/elf"),
            NULL);
  if (!image->code)
    try_file (search, build_cache_path (search->id, ""), NULL);
  if (!image->code && where->folder)
    try_file (search, g_build_filename (where->folder, search->name, NULL), NULL);
  if (!image->code && image->kind == HL_IMAGE_KERNEL)
    try_file (search, build_store_path ("/usr/lib/debug", search->id, ".debug"), NULL);
  if (!image->code && where->uses_debuginfod)
    try_file (search,
              hl_debuginfod_fetch (HL_DEBUGINFOD_EXECUTABLE, search->id, where->cancellable), NULL);
}

static void
attach_debug_file (Search *search)
{
  HlImage *image = search->image;
  const HlImageSearch *where = &image->set->search;
  const char *id = image->code->facts.build_id;

  if (!search->debug_path && where->uses_debuginfod && id
      && !hl_binary_has_debug_info (image->names))
    search->debug_path = hl_debuginfod_fetch (HL_DEBUGINFOD_DEBUG_INFO, id, where->cancellable);
  if (search->debug_path)
    {
      hl_binary_offer_debug_file (image->code, search->debug_path);
      hl_binary_offer_debug_file (image->names, search->debug_path);
    }
}

static void
find_binary (Search *search)
{
  HlImage *image = search->image;
  const HlImageSearch *where = &image->set->search;

  if (where->executable)
    try_given (search, where->executable);
  for (guint i = 0; where->binaries && where->binaries[i]; i++)
    try_given (search, where->binaries[i]);
  if (!image->code && image->kind == HL_IMAGE_VDSO)
    try_own_vdso (search);
  else if (!image->code)
    try_own_path (search);
  if (!image->code && search->id)
    try_by_build_id (search);

  if (image->code)
    attach_debug_file (search);
  if (image->kind == HL_IMAGE_KERNEL && image->code)
    find_kernel_shift (image);
  else if (image->kind == HL_IMAGE_KERNEL)
    open_kernel_list (search);
}

static void
open_held_file (HlImage *image)
{
  g_autofree char *map = NULL;

  if (image->kind == HL_IMAGE_GENERATED)
    {
      map = hl_image_file_locate_jit_map (image->file);
      image->list = hl_symbol_list_new_for_jit (map);
      return;
    }
  hl_image_file_load (image->file);
  image->code = image->file->code;
  image->names = image->file->names;
}

void
hl_image_open (HlImage *self)
{
  Search search = { .image = self };

  g_return_if_fail (self != NULL);

  if (self->is_open)
    return;
  self->is_open = TRUE;
  if (self->file)
    {
      open_held_file (self);
      return;
    }
  if (self->kind == HL_IMAGE_GENERATED)
    open_jit_map (self);
  if (self->kind == HL_IMAGE_GENERATED || self->kind == HL_IMAGE_UNMAPPED)
    return;

  if (!self->build_id)
    self->build_id = g_strdup (g_hash_table_lookup (self->set->build_ids, self->path));
  search.id = self->build_id;
  search.path = g_strdup (self->kind == HL_IMAGE_KERNEL ? "vmlinux" : self->path);
  /* Only a build id can tell whether the file that replaced a deleted one is the same. */
  if (search.id && g_str_has_suffix (search.path, DELETED_SUFFIX))
    search.path[strlen (search.path) - strlen (DELETED_SUFFIX)] = '\0';
  search.name = g_path_get_basename (search.path);

  find_binary (&search);
  g_free (search.path);
  g_free (search.name);
  g_free (search.debug_path);
}
