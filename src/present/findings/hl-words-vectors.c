/* Words for hot loops that the compiler did not vectorise. */

#include "present/findings/hl-words-private.h"

static const char *
advise_on_loop (HlVectorRemedy remedy)
{
  switch (remedy)
    {
    case HL_VECTOR_REMEDY_OPTIMISE_MORE:
      return _ ("At -O2, GCC vectorises only the simplest loops. Build with -O3.");
    case HL_VECTOR_REMEDY_RULE_OUT_ALIASES:
      return _ ("If its arrays never overlap, declare their pointers “restrict”, and build with "
                "-O3.");
    case HL_VECTOR_REMEDY_ALLOW_REORDERING:
      return _ ("Floating-point sums are kept in order unless you allow otherwise. Put “#pragma "
                "omp simd reduction(+:sum)” before the loop and build with -fopenmp-simd; the last "
                "digits of the result may change.");
    }
  g_assert_not_reached ();
}

static void
write_scalar_loop (const HlPhrases *phrases, HlFindingWords *words)
{
  /* Translators: a share, and a place in the source */
  words->title = g_strdup_printf (_ ("%s goes to a loop that was not vectorised, in %s."),
                                  phrases->share, phrases->place);
  words->evidence = g_strdup_printf (
      _ ("It handles one number at a time. The compiler says: “%s”."), phrases->finding->quotation);
  words->advice = advise_on_loop (phrases->finding->vector_remedy);
}

const HlWording hl_vectors_wordings[] = {
  { .type = HL_FINDING_SCALAR_LOOP, .kind = "not-vectorized", .write = write_scalar_loop },
  { 0 },
};
