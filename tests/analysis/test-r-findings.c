/* Findings on R programs. Each case is a script, with the one stack in which all its time goes. */

#include "support/hl-test.h"

#include "present/findings/hl-finding-words.h"

#define N_SAMPLES 200

typedef struct
{
  const char *name;
  const char *script;
  const char *stack;  /* as Rprof writes it */
  guint32 line;       /* of the growth; 0 if the script is innocent */
  const char *advice; /* a part of it */
} Case;

#define LOOP(body) "for (i in 1:n) {\n" body "\n}\n"
#define ADD "add <- function(v) {\n  all <<- c(all, v)\n}\n"

static const Case cases[] = {
  { .name = "c",
    .script = LOOP ("x <- c(x, i)"),
    .stack = "\"c\" 1#2",
    .line = 2,
    .advice = "numeric(n)" },
  { .name = "prepended",
    .script = LOOP ("x = c(f(i, \")\"), x) # x <- 0"),
    .stack = "\"<GC>\" \"c\" 1#2",
    .line = 2,
    .advice = "numeric(n)" },
  { .name = "append",
    .script = LOOP ("l$a <- append(l$a,\n list(i))"),
    .stack = "\"c\" \"append\" 1#2",
    .line = 2,
    .advice = "numeric(n)" },
  { .name = "no-braces",
    .script = "for (i in 1:n)\n  x <- c(x, i)\n",
    .stack = "\"c\" 1#1",
    .line = 2,
    .advice = "numeric(n)" },
  { .name = "one-line",
    .script = "x <- NULL; while (go()) { x <- c(x, 1) }\n",
    .stack = "\"c\" 1#1",
    .line = 1,
    .advice = "numeric(n)" },
  { .name = "twice",
    .script = LOOP ("x <- c(x, i)\nx <- c(x, -i)"),
    .stack = "\"c\" 1#2",
    .line = 2,
    .advice = "numeric(n)" },
  { .name = "first-apart",
    .script = LOOP ("if (i == 1) d <- r else\n d <- rbind(d, r)"),
    .stack = "\"rbind\" 1#2",
    .line = 3,
    .advice = "do.call(rbind" },
  { .name = "rbind",
    .script = LOOP ("d <- rbind(d, data.frame(i))"),
    .stack = "\"match.names\" \"rbind\" \"rbind\" 1#2",
    .line = 2,
    .advice = "do.call(rbind" },
  { .name = "made-rows",
    .script = LOOP ("d <- rbind(d, data.frame(i))"),
    .stack = "\"deparse\" \"data.frame\" \"rbind\" 1#2",
    .line = 2,
    .advice = "data.frame() once" },
  { .name = "rbind.data.frame",
    .script = "repeat {\nd <- base::rbind.data.frame(d, r)\n}\n",
    .stack = "\"base::rbind.data.frame\" 1#2",
    .line = 2,
    .advice = "do.call(rbind" },
  { .name = "next-row",
    .script = LOOP ("d[nrow(d) + 1, ] <- r"),
    .stack = "\"[<-.data.frame\" \"[<-\" 1#2",
    .line = 2,
    .advice = "do.call(rbind" },
  { .name = "cbind",
    .script = LOOP ("m <- cbind(m, v)"),
    .stack = "\"cbind\" 1#2",
    .line = 2,
    .advice = "do.call(cbind" },
  { .name = "called-in-loop",
    .script = ADD LOOP ("add(i)"),
    .stack = "\"c\" 1#2 \"add\" 1#5",
    .line = 2,
    .advice = "numeric(n)" },
  { .name = "called-by-lapply",
    .script = ADD "lapply(1:n, add)\n",
    .stack = "\"c\" 1#2 \"FUN\" \"lapply\" 1#4",
    .line = 2,
    .advice = "numeric(n)" },

  { .name = "joined-once",
    .script = "d <- do.call(rbind, rows)\n",
    .stack = "\"rbind\" \"<Anonymous>\" \"do.call\" 1#1" },
  { .name = "added-once",
    .script = LOOP ("f(i)") "d <- rbind(d, more)\n",
    .stack = "\"rbind\" 1#4" },
  { .name = "called-once", .script = ADD "add(1)\n", .stack = "\"c\" 1#2 \"add\" 1#4" },
  { .name = "constants", .script = LOOP ("x <- c(1, 2, i)"), .stack = "\"c\" 1#2" },
  { .name = "other-name", .script = LOOP ("x <- c(xs, a$x, i)"), .stack = "\"c\" 1#2" },
  { .name = "window", .script = LOOP ("w <- c(w[-1], i)"), .stack = "\"c\" 1#2" },
  { .name = "swap", .script = LOOP ("p <- c(max(p, i), min(i, p))"), .stack = "\"c\" 1#2" },
  { .name = "made-anew", .script = LOOP ("v <- runif(3)\nv <- c(v, 1)"), .stack = "\"c\" 1#3" },
  { .name = "local",
    .script = LOOP ("pad <- function(v) {\nv <- c(v, 1)\n}\npad(i)"),
    .stack = "\"c\" 1#3 \"pad\" 1#5" },
  { .name = "in-comment", .script = LOOP ("y <- c(1, i) # x <- c(x, i)"), .stack = "\"c\" 1#2" },
  { .name = "in-string",
    .script = LOOP ("y <- c(\"\\\" x <- c(x, i)\", i)"),
    .stack = "\"c\" 1#2" },
  { .name = "slow-argument",
    .script = LOOP ("d <- rbind(d, read.csv(i))"),
    .stack = "\"scan\" \"read.csv\" \"rbind\" 1#2" },
  { .name = "slow-column",
    .script = LOOP ("d <- rbind(d, data.frame(m = median(v)))"),
    .stack = "\"sort\" \"median\" \"list\" \"data.frame\" \"rbind\" 1#2" },
  { .name = "slow-neighbour",
    .script = LOOP ("x <- c(x, median(v))"),
    .stack = "\"c\" \"sort\" \"median\" 1#2" },
  { .name = "past-the-end", .script = LOOP ("x[length(x) + 1] <- i"), .stack = "\"<GC>\" 1#2" },
  { .name = "existing-row",
    .script = LOOP ("d[i, ] <- r"),
    .stack = "\"[<-.data.frame\" \"[<-\" 1#2" },
  { .name = "namesake-in-c", .script = LOOP ("s <- sprintf('%d', i)"), .stack = "\"sprintf\" 1#2" },
};

static HlCallGraph *
load (const char *script, const char *stack)
{
  g_autofree char *path = hl_test_write_file ("p.R", script);
  g_autoptr (GString) text = g_string_new ("line profiling: sample.interval=10000\n");

  g_string_append_printf (text, "#File 1: %s\n", path);
  for (guint i = 0; i < N_SAMPLES; i++)
    g_string_append_printf (text, "%s \n", stack);
  return hl_test_load_text (text->str, NULL);
}

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  g_autoptr (HlCallGraph) graph = load (test->script, test->stack);
  g_autoptr (GArray) findings = hl_detect_findings (graph, NULL);
  const HlFinding *first = &g_array_index (findings, HlFinding, 0);
  g_autoptr (HlFindingWords) words = NULL;

  g_assert_cmpuint (findings->len, ==, 1);
  g_assert_cmpstr (hl_finding_get_kind (first), ==, test->line ? "grown-in-loop" : "hot-line");
  if (test->line == 0)
    return;
  words = hl_finding_words_new (first, graph);
  g_assert_cmpuint (first->place.line, ==, test->line);
  g_assert_cmpfloat (first->share, ==, 1);
  g_assert_null (strstr (words->title, "p.R, p.R"));
  g_assert_nonnull (strstr (words->advice, test->advice));
}

/* Whatever the source holds, a growth is reported only on a line that has one. */
static void
test_random_source (void)
{
  static const char *const pieces[] = {
    "for (i in x) ",
    "repeat ",
    "function(a) ",
    "\\(a) ",
    "if (a) ",
    "else ",
    "{",
    "}",
    "(",
    ")",
    "[",
    "]",
    "\n",
    "\n",
    ";",
    ",",
    "\"",
    "\\",
    "#",
    "x <- ",
    "x <<- c(x, 1)",
    "x <- c(x, 1)",
  };

  for (guint round = 0; round < 300; round++)
    {
      g_autoptr (GString) script = g_string_new (round % 2 ? "repeat {\n" : "\n");
      g_autoptr (HlCallGraph) graph = NULL;
      g_autoptr (GArray) findings = NULL;
      g_auto (GStrv) lines = NULL;
      const HlFinding *first;

      for (int i = g_test_rand_int_range (0, 12); i > 0; i--)
        g_string_append (script, pieces[g_test_rand_int_range (0, G_N_ELEMENTS (pieces))]);
      graph = load (script->str, "\"c\" 1#2 \"f\" 1#3");
      findings = hl_detect_findings (graph, NULL);
      first = &g_array_index (findings, HlFinding, 0);
      lines = g_strsplit (script->str, "\n", -1);
      if (first->type == HL_FINDING_GROWN_IN_LOOP)
        g_assert_nonnull (strstr (lines[first->place.line - 1], "x <"));
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strdup_printf (
          "/r-findings/%s/%s", cases[i].line ? "guilty" : "innocent", cases[i].name);

      g_test_add_data_func (path, &cases[i], test_case);
    }
  g_test_add_func ("/r-findings/random-source", test_random_source);
  return g_test_run ();
}
