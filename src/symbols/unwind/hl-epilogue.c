/* Follows the code from an address to a return, and adds up what it does to the stack pointer. That
 * shows where the return address lies, and the pops on the way show the caller's registers.
 *
 * Branches may go either way, and calls are stepped over. A path is given up at anything whose
 * effect is not known. The one trap is a call that never returns, after which a path runs on into
 * another function. The common ones are known by name, and the ABI gives others away: the stack is
 * aligned to 16 bytes at each call, and 8 off at each return, so such a path returns misaligned.
 */

#include "symbols/unwind/hl-epilogue.h"

#include <stdlib.h>

#include "symbols/disasm/hl-code-reader.h"
#include "symbols/elf/hl-binary-private.h"

#define MAX_INSTRUCTIONS 4000
#define WORD_BYTES 8
#define DIRECT_CALL_BYTES 5
#define CALL_ALIGNMENT 16

/* The registers that a function must preserve, with their DWARF numbers. */
static const struct
{
  const char *name;
  guint8 number;
} preserved[] = {
  { .name = "%rbp", .number = HL_X86_64_FP }, { .name = "%rbx", .number = 3 },
  { .name = "%r12", .number = 12 },           { .name = "%r13", .number = 13 },
  { .name = "%r14", .number = 14 },           { .name = "%r15", .number = 15 },
};

/* A value, as an offset from what a register held at the start of the path. */
typedef struct
{
  gboolean is_known;
  guint8 base; /* HL_X86_64_SP or HL_X86_64_FP */
  gint64 offset;
} Value;

typedef struct
{
  guint64 address;
  Value sp, fp;
  Value sp_at_call;                       /* the first one */
  gboolean is_misaligned;                 /* a later call was, against the first */
  Value slots[G_N_ELEMENTS (preserved)];  /* from which each register was popped */
  Value pushes[G_N_ELEMENTS (preserved)]; /* to which each was first pushed on this path */
  gboolean has_left_symbol;
} Path;

typedef struct
{
  HlBinary *binary;
  HlCodeReader *reader;
  const HlSymbol *symbol; /* that holds the start; nullable */
  GArray *paths;          /* those yet to be followed */
  GHashTable *visited;    /* instructions */
} Search;

static gboolean
is_named (const HlInstruction *instruction, const char *name)
{
  const char *mnemonic = instruction->mnemonic;

  return g_str_has_prefix (mnemonic, name)
         && (mnemonic[strlen (name)] == '\0' || g_str_equal (mnemonic + strlen (name), "q"));
}

/* Whether the last operand is a register, or its lower half. `name` is as in "sp". */
static gboolean
writes_to (const HlInstruction *instruction, const char *name)
{
  const char *last = strrchr (instruction->operands, '%');

  return last && (last[1] == 'r' || last[1] == 'e') && g_str_equal (last + 2, name)
         && !g_str_has_prefix (instruction->mnemonic, "cmp")
         && !g_str_has_prefix (instruction->mnemonic, "test");
}

/* What an instruction leaves in the stack pointer or the frame pointer, which held `old`. */
static Value
evaluate (const Path *path, const HlInstruction *instruction, Value old)
{
  const char *operands = instruction->operands;
  gboolean is_immediate = *operands == '$';
  char *rest;
  gint64 number = (gint32) strtoull (operands + is_immediate, &rest, 0);
  Value value = { 0 };

  if (is_immediate && (is_named (instruction, "add") || is_named (instruction, "sub")))
    {
      old.offset += is_named (instruction, "add") ? number : -number;
      return old;
    }
  if (is_named (instruction, "lea") && g_str_has_prefix (rest, "(%rsp),"))
    value = path->sp;
  else if (is_named (instruction, "lea") && g_str_has_prefix (rest, "(%rbp),"))
    value = path->fp;
  else if (is_named (instruction, "mov") && g_str_has_prefix (operands, "%rsp,"))
    value = path->sp;
  else if (is_named (instruction, "mov") && g_str_has_prefix (operands, "%rbp,"))
    value = path->fp;
  value.offset += number;
  return value;
}

static void
push (Path *path, const char *operand)
{
  path->sp.offset -= WORD_BYTES;
  for (guint i = 0; i < G_N_ELEMENTS (preserved); i++)
    if (g_str_equal (operand, preserved[i].name) && !path->pushes[i].is_known)
      path->pushes[i] = path->sp;
}

static void
pop (Path *path, const char *operand)
{
  for (guint i = 0; i < G_N_ELEMENTS (preserved); i++)
    if (g_str_equal (operand, preserved[i].name))
      path->slots[i] = path->sp;
  path->sp.offset += WORD_BYTES;
  if (g_str_equal (operand, "%rbp"))
    path->fp.is_known = FALSE;
  if (g_str_equal (operand, "%rsp"))
    path->sp.is_known = FALSE;
}

static void
note_call (Path *path)
{
  if (!path->sp_at_call.is_known)
    path->sp_at_call = path->sp;
  else if ((path->sp.offset - path->sp_at_call.offset) % CALL_ALIGNMENT != 0 && path->sp.is_known)
    path->is_misaligned = TRUE;
}

static void
execute (Path *path, const HlInstruction *instruction)
{
  if (is_named (instruction, "push") || is_named (instruction, "pushf"))
    push (path, instruction->operands);
  else if (is_named (instruction, "pop") || is_named (instruction, "popf"))
    pop (path, instruction->operands);
  else if (is_named (instruction, "leave"))
    {
      path->sp = path->fp;
      pop (path, "%rbp");
    }
  else if (instruction->flow == HL_FLOW_CALL)
    note_call (path);
  else if (writes_to (instruction, "sp"))
    path->sp = evaluate (path, instruction, path->sp);
  else if (writes_to (instruction, "bp"))
    path->fp = evaluate (path, instruction, path->fp);
}

static gboolean
calls_one_of (const Search *search, const HlInstruction *instruction, const char *const *names)
{
  const HlSymbol *callee = instruction->flow == HL_FLOW_CALL && instruction->target
                               ? hl_binary_find_symbol (search->binary, instruction->target)
                               : NULL;
  g_autofree char *name = callee ? g_strndup (callee->name, strcspn (callee->name, "@")) : NULL;

  return name && g_strv_contains (names, name);
}

/* `instruction` may be NULL. */
static gboolean
never_returns (const Search *search, const HlInstruction *instruction)
{
  static const char *const names[] = { "abort",       "exit",          "_exit",
                                       "_Exit",       "pthread_exit",  "longjmp",
                                       "siglongjmp",  "__assert_fail", "__stack_chk_fail",
                                       "__cxa_throw", "__cxa_rethrow", "_Unwind_Resume",
                                       NULL };

  return instruction && calls_one_of (search, instruction, names);
}

/* A jump through the global offset table ends a function as a return does. */
static gboolean
is_return (const HlInstruction *instruction)
{
  if (instruction->flow == HL_FLOW_JUMP)
    return g_str_has_suffix (instruction->operands, "(%rip)");
  return instruction->flow == HL_FLOW_END && strstr (instruction->mnemonic, "ret")
         && !*instruction->operands;
}

static gboolean
is_sound_return (const Search *search, const Path *path)
{
  const Value *sp = &path->sp, *at_call = &path->sp_at_call;

  if (!sp->is_known || sp->offset < 0 || sp->offset > G_MAXINT32 - WORD_BYTES)
    return FALSE;
  /* A frame pointer points to the word below the return address. */
  if (sp->base == HL_X86_64_FP)
    return sp->offset == WORD_BYTES;
  /* GCC spares the alignment for callees that it knows not to need it. */
  if (!at_call->is_known || (search->symbol && !path->has_left_symbol))
    return TRUE;
  return !path->is_misaligned && (sp->offset - at_call->offset) % CALL_ALIGNMENT == WORD_BYTES;
}

/* Follows a path, and notes its branches for later. Returns whether it came to a return. */
static gboolean
follow (Search *search, Path *path)
{
  const HlSymbol *symbol = search->symbol;

  while (g_hash_table_size (search->visited) < MAX_INSTRUCTIONS)
    {
      const HlInstruction *instruction = hl_code_reader_get (search->reader, path->address);

      if (!instruction || instruction->work == HL_WORK_UNKNOWN)
        return FALSE;
      if (symbol && path->address - symbol->start >= symbol->end - symbol->start)
        path->has_left_symbol = TRUE;
      if (is_return (instruction))
        return is_sound_return (search, path);
      if (instruction->flow == HL_FLOW_END || never_returns (search, instruction)
          || !g_hash_table_add (search->visited, GSIZE_TO_POINTER (path->address)))
        return FALSE;

      execute (path, instruction);
      if (instruction->flow == HL_FLOW_BRANCH)
        {
          Path taken = *path;

          taken.address = instruction->target;
          g_array_append_val (search->paths, taken);
        }
      if (instruction->flow == HL_FLOW_JUMP && instruction->target == 0)
        return FALSE;
      path->address = instruction->flow == HL_FLOW_JUMP ? instruction->target
                                                        : path->address + instruction->size;
      if (symbol && instruction->flow != HL_FLOW_JUMP && path->address == symbol->end)
        return FALSE;
    }
  return FALSE;
}

static void
add_save (HlRule *rule, guint8 number, gint64 offset)
{
  rule->saved_registers[rule->n_saves] = number;
  rule->saved_offsets[rule->n_saves++] = (gint16) offset;
}

static void
fill_rule (HlRule *rule, const Path *path)
{
  rule->kind = HL_RULE_OFFSETS;
  rule->is_inferred = TRUE;
  rule->cfa_register = path->sp.base;
  rule->cfa_offset = (gint32) path->sp.offset + WORD_BYTES;
  add_save (rule, HL_X86_64_RA, -WORD_BYTES);
  for (guint i = 0; i < G_N_ELEMENTS (preserved); i++)
    {
      const Value *slot = &path->slots[i];
      gint64 offset = slot->offset - rule->cfa_offset;
      /* The register then still holds the caller's value. */
      gboolean was_pushed = path->pushes[i].is_known && path->pushes[i].offset == slot->offset;

      if (slot->is_known && slot->base == path->sp.base && !was_pushed && offset == (gint16) offset)
        add_save (rule, preserved[i].number, offset);
    }
}

/* The C library starts a program with exit (main ()), and a thread in the same way. */
static gboolean
exits_with_result (const Search *search, guint64 address)
{
  static const char *const exits[] = { "exit", "pthread_exit", "__pthread_exit", NULL };
  const HlInstruction *move = hl_code_reader_get (search->reader, address);
  const HlInstruction *call =
      move ? hl_code_reader_get (search->reader, address + move->size) : NULL;

  return call
         && (g_str_equal (move->operands, "%eax, %edi")
             || g_str_equal (move->operands, "%rax, %rdi"))
         && calls_one_of (search, call, exits);
}

void
hl_epilogue_infer_rule (HlRule *rule, HlBinary *binary, guint64 address, gboolean is_calling)
{
  g_autoptr (HlCodeReader) reader = hl_code_reader_new (binary);
  g_autoptr (GArray) paths = g_array_new (FALSE, FALSE, sizeof (Path));
  g_autoptr (GHashTable) visited = g_hash_table_new (NULL, NULL);
  Search search = { .binary = binary,
                    .reader = reader,
                    .symbol = hl_binary_find_symbol (binary, is_calling ? address - 1 : address),
                    .paths = paths,
                    .visited = visited };
  Path path = { .address = address,
                .sp = { .is_known = TRUE, .base = HL_X86_64_SP },
                .fp = { .is_known = TRUE, .base = HL_X86_64_FP } };

  if (is_calling && exits_with_result (&search, address))
    {
      rule->kind = HL_RULE_OUTERMOST;
      return;
    }
  if (is_calling && search.symbol && address == search.symbol->end)
    return;
  if (is_calling
      && never_returns (&search, hl_code_reader_get (reader, address - DIRECT_CALL_BYTES)))
    return;
  if (is_calling)
    path.sp_at_call = path.sp;

  g_array_append_val (paths, path);
  for (guint i = 0; i < paths->len; i++)
    {
      path = g_array_index (paths, Path, i);
      if (follow (&search, &path))
        {
          fill_rule (rule, &path);
          return;
        }
    }
}
