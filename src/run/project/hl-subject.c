/* Walks a command past each interpreter and wrapper, by a table of their options.
 *
 * A key names the folder of a history, so a change to these rules needs a step in
 * hl-project-upgrade.c that moves the runs. */

#include "run/project/hl-subject.h"

#include <stdio.h>

#include "run/host/hl-host.h"

#define SCRIPT                                                                                     \
  ".*\\.(py[cwz]?|[cm]?[jt]s|(ba|z|k)?sh|[Rr]|jar|java|rb|pl|php|lua|jl|tcl|awk|exs?|scala|"       \
  "groovy|kts|dart|wasm)"
/* Where systems and package managers put programs that serve many projects. */
#define INSTALLED                                                                                  \
  "(/usr(/local)?)?/(s?bin|lib|lib64|libexec|games)/.*|/(nix/store|snap)/.*|/opt/.*/bin/[^/]+|"    \
  ".*/(\\.(local|cargo|pyenv|rbenv|nvm|sdkman|asdf|conda)|\\w*(conda|mamba|miniforge)\\w*)"        \
  "(/.*)?/(bin|shims)/[^/]+"
/* Tools whose arguments are data, even those that look like programs. */
#define FILTERS                                                                                    \
  "cat|cp|cmp|diff|wc|sort|uniq|[ef]?grep|rg|sed|tar|[gb]?zip2?|xz|zstd|lz4|\\w+sum|objdump|nm|"   \
  "readelf|strip|ld|(g|clan)?cc|g\\+\\+|clang(\\+\\+)?|gfortran|javac"
/* A count, a list of processors, a duration, or a variable for what follows. */
#define SETTING "[0-9][0-9.,:-]*[smhd]?|[\\w.]+=.*"

/* A program that runs another. Members are patterns for whole words, and may be NULL. */
typedef struct
{
  const char *name;
  const char *code_options;  /* their value is the program's text, or its only name */
  const char *value_options; /* the next word belongs to them */
  const char *own_words;     /* such as subcommands */
  const char *module_option; /* a plain prefix, to which the program's name may be joined */
} Tool;

static const Tool tools[] = {
  { .name = "(python|pypy)[0-9.]*[dmtw]?(-dbg)?|ipython3?",
    .code_options = "-[bBdEiIOqsSuvx]*c",
    .value_options = "-[bBdEiIOqsSuvx]*[WX]",
    .module_option = "-m" },
  { .name = "(ba|da|a|z|k|mk|fi|t?c)?sh",
    .code_options = "-[a-z]*c",
    .value_options = "-[a-z]*[oO]" },
  { .name = "node(js)?|deno|bun|tsx|ts-node",
    .code_options = "-[ep]|--eval|--print",
    .value_options = "-r|--require|--import|--(experimental-)?loader",
    .own_words = "run" },
  { .name = "R|Rscript", .code_options = "-[ef]|--file", .own_words = "CMD|BATCH" },
  { .name = "java|scala|kotlin|groovy",
    .code_options = "-m|--module",
    .value_options = "-cp|-classpath|-p|--(class|module)-path|--add-\\w+" },
  { .name = "(perl|j?ruby)[0-9.]*", .code_options = "-[a-z]*[eE]", .value_options = "-[Ir]" },
  { .name = "php[0-9.]*", .code_options = "-r", .value_options = "-[cd]" },
  { .name = "lua(jit)?[0-9.]*|julia|tclsh[0-9.]*|guile|racket|elixir|escript|dart|octave(-cli)?",
    .code_options = "-[eE]|--eval",
    .value_options = "-[lLJ]" },
  { .name = "[gmn]?awk", .code_options = "-f", .value_options = "-[vF]" },
  { .name = "cargo", .code_options = "--(bin|example|bench|test)", .own_words = "[^-].*" },
  { .name = "go|dotnet|mono|npm|npx|yarn|pnpm|bundle|uvx?|poetry|pipenv|pipx|pdm|pixi|"
            "(micro)?mamba|conda",
    .value_options = "-[np]|--(name|prefix|python|with)",
    .own_words = "run|exec" },
  { .name = "cProfile|profile|pdb|trace|runpy|coverage|timeit|mpi4py|py\\.?test|unittest",
    .value_options = "-[osk]",
    .own_words = "run" },
  { .name = "env", .code_options = "-S|--split-string", .value_options = "-[uC]|--unset|--chdir" },
  { .name = "taskset", .own_words = "0x[[:xdigit:]]+|[0-9a-f]*f|[0-9][[:xdigit:]]*" },
  { .name = "timeout", .value_options = "-[sk]|--signal|--kill-after" },
  { .name = "time", .value_options = "-[fo]|--format|--output" },
  { .name = "sudo|doas", .value_options = "-[ug]" },
  { .name = "setarch", .own_words = "x86_64|i[36]86|aarch64|linux(32|64)" },
  { .name = "mpirun|mpiexec(\\.\\w+)?|oshrun|srun|aprun|torchrun",
    .value_options = "-[xHfp]|--?(host(file)?|machinefile|rankfile|wdir|(bind-to|map-by))" },
  { .name = "nice|ionice|chrt|numactl|prlimit|stdbuf|nohup|setsid|unshare|busybox|xvfb-run|xargs" },
};

typedef struct
{
  const HlRunConfig *config;
  GString *key;
  char *path;
  gboolean is_shared; /* what was found last is the same in every project */
} Search;

static gboolean
matches (const char *pattern, const char *word)
{
  g_autofree char *whole = pattern ? g_strdup_printf ("\\A(?:%s)\\z", pattern) : NULL;

  return whole && g_regex_match_simple (whole, word, G_REGEX_RAW | G_REGEX_DOTALL, 0);
}

static const char *
get_name (const char *word)
{
  const char *slash = strrchr (word, '/');

  return slash ? slash + 1 : word;
}

static const Tool *
find_tool (const char *word)
{
  for (guint i = 0; i < G_N_ELEMENTS (tools); i++)
    if (matches (tools[i].name, get_name (word)))
      return &tools[i];
  return NULL;
}

static gboolean
looks_like_program (const Search *self, const char *word)
{
  g_autofree char *path = hl_run_config_resolve (self->config, word);

  if (word[0] == '-' || matches (SETTING, word))
    return FALSE;
  /* Some file systems call every file executable, so a name such as "data.csv" does not count. */
  return matches (SCRIPT, word) || matches ("(.*/)?(python[0-9.]*|(ba)?sh|node|java|Rscript)", word)
         || (strchr (word, '/') && matches ("[^.]+(\\.(out|exe|x))?", get_name (word))
             && g_file_test (path, G_FILE_TEST_IS_REGULAR)
             && g_file_test (path, G_FILE_TEST_IS_EXECUTABLE));
}

static gboolean
is_shell_script (const char *path)
{
  FILE *file = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? fopen (path, "re") : NULL;
  char line[128];
  gboolean has_shell = file && fgets (line, sizeof line, file) && matches ("#!.*sh\\s.*", line);

  if (file)
    fclose (file);
  return has_shell || g_str_has_suffix (path, ".sh");
}

static void
add_line (Search *self, const char *text)
{
  g_string_append_printf (self->key, "%s%s", self->key->len ? "\n" : "", text);
}

/* A bare name resolves to a path in the folder, which keeps two projects apart by itself. */
static void
add_program (Search *self, const char *word)
{
  g_free (self->path);
  self->path = hl_run_config_resolve (self->config, word);
  self->is_shared = strchr (word, '/') && matches (INSTALLED, self->path);
  add_line (self, self->path);
}

/* Any installed program or shell script may be a wrapper. Returns the words from the program that
 * it is given, or NULL. */
static GStrv
skip_unknown (const Search *self, GStrv words)
{
  gboolean is_installed = self->is_shared
                          || (!strchr (*words, '/') && !strchr (*words, '.')
                              && !g_file_test (self->path, G_FILE_TEST_IS_REGULAR));

  if (matches (FILTERS, get_name (*words)) || !(is_installed || is_shell_script (self->path)))
    return NULL;
  for (words++; *words; words++)
    if (looks_like_program (self, *words))
      return words;
  return NULL;
}

/* A word behind an option that the table lacks may be that option's value. Unless it looks like a
 * program itself, the program is then the next word that does. */
static GStrv
choose_operand (Search *self, GStrv operand)
{
  g_autofree char *path = hl_run_config_resolve (self->config, *operand);
  g_autofree char *installed = NULL;

  if (!matches ("-[^=]+", operand[-1]) || matches ("--|-m|-jar", operand[-1])
      || looks_like_program (self, *operand) || g_file_test (path, G_FILE_TEST_IS_REGULAR)
      || strchr (*operand, '/') || (installed = hl_host_find_program (*operand)))
    return operand;
  for (GStrv word = operand + 1; *word; word++)
    if (looks_like_program (self, *word))
      return word;
  return operand;
}

/* Returns the words from the program that a tool runs, or NULL if there are no more to look at. */
static GStrv
skip_tool (Search *self, const Tool *tool, GStrv words)
{
  for (words++; *words && !g_str_equal (*words, "-"); words++)
    {
      g_autofree char *option = g_strndup (*words, strcspn (*words, "="));
      const char *value = (*words)[strlen (option)] ? *words + strlen (option) + 1 : words[1];

      if (matches (tool->code_options, option) && value)
        {
          add_line (self, value);
          self->is_shared = TRUE;
          return NULL;
        }
      if (tool->module_option && g_str_has_prefix (*words, tool->module_option)
          && !g_str_equal (*words, tool->module_option))
        {
          add_program (self, *words + strlen (tool->module_option));
          return NULL;
        }
      if (matches (tool->value_options, *words) && words[1])
        {
          words++;
          /* It changes what a relative path means. */
          if (matches ("-C|--chdir|--?wdir", option))
            add_line (self, *words);
        }
      else if (matches ("--chdir=.*", *words))
        add_line (self, value);
      else if (**words != '-' && !matches (SETTING, *words) && !matches (tool->own_words, *words))
        return choose_operand (self, words);
    }
  /* An interpreter without a script reads one. */
  if (*self->config->input && tool->code_options)
    add_program (self, self->config->input);
  return NULL;
}

HlSubject
hl_subject_find (const HlRunConfig *config)
{
  g_auto (GStrv) arguments = hl_words_split (config->arguments);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *folder = hl_run_config_dup_folder (config);
  g_auto (GStrv) command = NULL;
  Search search = { .config = config, .key = g_string_new (NULL) };

  g_strv_builder_add (builder, *config->attach ? "attached" : config->program);
  if (arguments && !*config->attach)
    g_strv_builder_addv (builder, (const char **) arguments);
  command = g_strv_builder_end (builder);
  for (GStrv words = command; words;)
    {
      const Tool *tool = find_tool (*words);

      add_program (&search, *words);
      words = tool ? skip_tool (&search, tool, words) : skip_unknown (&search, words);
    }
  /* A server has another number each time that it is started, but keeps its name. */
  if (*config->attach && *config->attach_name)
    add_line (&search, config->attach_name);
  if (search.is_shared)
    add_line (&search, folder);
  return (HlSubject){ .key = g_string_free (search.key, FALSE),
                      .path = search.path,
                      .is_shared = search.is_shared };
}

void
hl_subject_clear (HlSubject *self)
{
  g_clear_pointer (&self->key, g_free);
  g_clear_pointer (&self->path, g_free);
}
