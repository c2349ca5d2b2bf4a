/* Matches mnemonics against lists of names. The operands of x86 are in AT&T syntax, where the
 * destination comes last. */

#include "symbols/disasm/hl-instruction-kinds.h"

#include <string.h>

/* Whether a name is in a list of words with spaces between. A word that ends in "*" is a prefix. */
static gboolean
is_among (const char *name, const char *words)
{
  while (*words)
    {
      gsize length = strcspn (words, " ");
      gboolean is_prefix = words[length - 1] == '*';
      gsize n_compared = is_prefix ? length - 1 : length;

      if (strncmp (name, words, n_compared) == 0 && (is_prefix || name[length] == '\0'))
        return TRUE;
      words += length;
      if (*words == ' ')
        words++;
    }
  return FALSE;
}

static void
set_flow (HlInstruction *self, HlFlow flow, const char *target)
{
  self->flow = flow;
  self->work = flow == HL_FLOW_CALL ? HL_WORK_CALL : HL_WORK_BRANCH;
  if (target && g_ascii_isdigit (*target))
    self->target = g_ascii_strtoull (target, NULL, 0);
}

static void
classify_x86_vector (HlInstruction *self, const char *name, guint bits)
{
  gboolean is_scalar;

  /* AVX names are those of SSE with a "v" before. A "p" marks packed integers. */
  if (*name == 'v')
    name++;
  if (*name == 'p')
    is_scalar = is_among (name, "pextr* pinsr*");
  else
    is_scalar = g_str_has_suffix (name, "ss") || g_str_has_suffix (name, "sd")
                || is_among (name, "movd movq movl* movh* movddup cvtsi2* cvtusi2* cvtss2* cvtsd2* "
                                   "cvttss2* cvttsd2* insertps extractps");
  if (is_among (name, "mov* pmov* maskmov* pmaskmov* lddqu and* or* xor* pand* por* pxor* shuf* "
                      "pshuf* unpck* punpck* blend* pblend* broadcast* pbroadcast* perm* insert* "
                      "extract* pextr* pinsr* palignr pslldq psrldq"))
    self->work = HL_WORK_MOVE;
  else
    self->work = is_scalar ? HL_WORK_FLOAT : HL_WORK_VECTOR;
  self->vector_bits = is_scalar ? 0 : bits;
}

static void
find_x86_accesses (HlInstruction *self, const char *name)
{
  const char *open = strchr (self->operands, '(');
  const char *close = open ? strchr (open, ')') : NULL;
  gboolean is_in_memory = close && !g_str_has_prefix (self->operands, "%st");
  gboolean is_written =
      is_in_memory && !strchr (close, ',')
      && !is_among (name, "cmpb cmpw cmpl cmpq test* bt btl btq div* idiv* mul* imul* push* "
                          "prefetch* fld* fild* fadd* fsub* fmul* fdiv* fcom*");
  gboolean is_only_written =
      is_written && (self->work == HL_WORK_MOVE || is_among (name, "set* fst*"));

  /* lea computes an address without using it. */
  if (is_among (name, "lea*"))
    return;
  self->stores = is_written || is_among (name, "push*");
  self->loads = is_among (name, "pop popq") || (is_in_memory && !is_only_written);
}

static guint
find_x86_vector_bits (const char *operands)
{
  if (strstr (operands, "%zmm"))
    return 512;
  if (strstr (operands, "%ymm"))
    return 256;
  return strstr (operands, "%xmm") ? 128 : 0;
}

void
hl_classify_x86 (HlInstruction *self)
{
  /* Prefixes, such as "lock" and "notrack", come first. */
  const char *space = strrchr (self->mnemonic, ' ');
  const char *name = space ? space + 1 : self->mnemonic;
  guint bits = find_x86_vector_bits (self->operands);

  if (is_among (name, "nop* int3"))
    self->work = HL_WORK_PADDING;
  else if (is_among (name, "ret* ud2 hlt"))
    set_flow (self, HL_FLOW_END, NULL);
  else if (is_among (name, "call*"))
    set_flow (self, HL_FLOW_CALL, self->operands);
  else if (is_among (name, "j* loop*"))
    set_flow (self, is_among (name, "jmp*") ? HL_FLOW_JUMP : HL_FLOW_BRANCH, self->operands);
  else
    {
      if (bits)
        classify_x86_vector (self, name, bits);
      else if (is_among (name, "mov* cmov* push* pop popq xchg* fld* fst* fxch"))
        self->work = HL_WORK_MOVE;
      else
        self->work = *name == 'f' ? HL_WORK_FLOAT : HL_WORK_INTEGER;
      self->divides = strstr (name, "div") || strstr (name, "sqrt");
      find_x86_accesses (self, name);
    }
}

static guint
find_aarch64_vector_bits (const char *operands)
{
  const char *dot = strchr (operands, '.');

  if (*operands == 'q')
    return 128;
  /* One lane is written as in "v0.s[1]", without a count. */
  if (!dot || !g_ascii_isdigit (dot[1]))
    return 0;
  return is_among (dot + 1, "16b* 8h* 4s* 2d*") ? 128 : 64;
}

void
hl_classify_aarch64 (HlInstruction *self)
{
  const char *name = self->mnemonic;
  const char *hash = strrchr (self->operands, '#');
  const char *last = hash ? hash + 1 : NULL;

  if (is_among (name, "nop"))
    self->work = HL_WORK_PADDING;
  else if (is_among (name, "ret* brk udf"))
    set_flow (self, HL_FLOW_END, NULL);
  else if (is_among (name, "bl blr*"))
    set_flow (self, HL_FLOW_CALL, last);
  else if (is_among (name, "b br bra*"))
    set_flow (self, HL_FLOW_JUMP, last);
  else if (is_among (name, "b.* cbz cbnz tbz tbnz"))
    set_flow (self, HL_FLOW_BRANCH, last);
  else
    {
      self->loads = is_among (name, "ld*");
      self->stores = is_among (name, "st*");
      self->divides = strstr (name, "div") || strstr (name, "sqrt");
      self->vector_bits = find_aarch64_vector_bits (self->operands);
      if (is_among (
              name,
              "ld* st* mov* fmov dup ins umov smov zip* uzp* trn* ext tbl bit bif bsl csel fcsel"))
        self->work = HL_WORK_MOVE;
      else if (self->vector_bits)
        self->work = HL_WORK_VECTOR;
      else
        self->work = is_among (name, "f* scvtf ucvtf") ? HL_WORK_FLOAT : HL_WORK_INTEGER;
    }
}
