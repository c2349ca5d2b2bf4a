# Starts Rprof in an R process, without a change to its script or its command line.
#
# R's own start-up code reads the file that R_TESTS names, even under --vanilla, and child processes
# inherit the variable. R still reads and runs the script itself, so printing, warnings, errors and
# the depth of calls stay as they are.
#
# With keep.source, R numbers the lines of each top-level statement from 1, in a file without a
# name. So this file tells the profile where each statement starts, by lines that begin with
# "#Hotline", and renames a finished statement's file to "PATH +LINES_ABOVE".
# formats/r/hl-rprof.c reads both, and leaves out the frames whose names start with ".hotline$".

assign(".hotline", new.env(parent = baseenv()), envir = baseenv())

local(envir = .hotline, {
  # From R 4.4, Linux allows no shorter interval.
  interval_s <- 0.01
  output <- Sys.getenv("HOTLINE_RPROF_OUTPUT")
  unbuffer_library <- Sys.getenv("HOTLINE_RPROF_LIBRARY")

  pid <- NULL
  rprof <- NULL # utils::Rprof, as it was
  is_recording <- FALSE
  is_displaced <- FALSE # by the script's own Rprof
  is_buffered <- TRUE
  wants_source <- FALSE # keep.source, as the user has it
  script <- NULL
  statements <- list() # the names in each of the script's statements
  first_lines <- integer()
  current <- 1L
  has_labelled <- FALSE # the current statement
  n_labelled <- 0L

  # No failure here may reach the script, and compiling this code would only cost time.
  quietly <- function(code) {
    jit_level <- .Internal(enableJIT(0L))
    on.exit(.Internal(enableJIT(jit_level)))
    tryCatch(suppressWarnings(code), error = function(error) NULL)
  }

  # Writing the profile

  get_path <- function() sprintf("%s.%d", output, pid)

  write_line <- function(...) {
    connection <- file(get_path(), "ab")
    on.exit(close(connection))
    writeLines(paste("#Hotline", ...), connection, useBytes = TRUE)
  }

  unbuffer <- function() {
    library <- dyn.load(unbuffer_library)
    on.exit(dyn.unload(unbuffer_library))
    .C(getNativeSymbolInfo("hotline_unbuffer", library), get_path(), is_done = FALSE)$is_done
  }

  # Without memory profiling, R would write nothing for a sample outside all functions and braces.
  resume <- function() {
    rprof(get_path(), append = TRUE, interval = interval_s, memory.profiling = TRUE,
          gc.profiling = TRUE, line.profiling = TRUE, numfiles = 5000L, bufsize = 500000L)
    is_recording <<- TRUE
    is_buffered <<- !isTRUE(quietly(unbuffer()))
  }

  suspend <- function() {
    is_recording <<- FALSE
    rprof(NULL)
  }

  # Puts a line after the samples so far.
  mark <- function(...) {
    if (is_recording && is_buffered) {
      suspend()
      on.exit(resume())
    }
    write_line(...)
  }

  begin_process <- function() {
    pid <<- Sys.getpid()
    write_line("process", sprintf("%d", pid))
    if (!is.null(script)) {
      write_line("script", script)
      mark_statement()
    }
    resume()
  }

  # Following the script

  find_script <- function() {
    words <- commandArgs()
    words <- words[cumsum(words == "--args") == 0L]
    named <- c(sub("^--file=", "", words[startsWith(words, "--file=")]),
               words[which(words == "-f") + 1L])
    if (length(named) == 0L && "-e" %in% words)
      return(NULL)
    path <- if (length(named) > 0L) gsub("~+~", " ", named[[1L]], fixed = TRUE) else "/dev/stdin"
    path <- normalizePath(path)
    # A pipe or a terminal has no size, and can be read only once.
    if (isTRUE(file.size(path) > 0) && !grepl("\n", path, fixed = TRUE, useBytes = TRUE)) path
  }

  # R runs a script up to its first mistake, which may be data after a call of quit().
  parse_start <- function(lines) {
    old <- options(keep.parse.data = FALSE)
    on.exit(options(old))
    parse_first <- function(n) {
      quietly(.Internal(parse(stdin(), n, lines, "?", srcfilecopy("", lines), "unknown")))
    }
    parsed <- parse_first(-1L)
    if (!is.null(parsed))
      return(parsed)
    for (step in 2L^(20L:0L)) {
      longer <- parse_first(length(parsed) + step)
      if (!is.null(longer))
        parsed <- longer
    }
    parsed
  }

  read_script <- function() {
    path <- find_script()
    if (is.null(path))
      return()
    parsed <- parse_start(readLines(path))
    statements <<- lapply(parsed, all.names)
    first_lines <<- vapply(attr(parsed, "srcref"), function(srcref) srcref[[7L]], 0L)
    script <<- path
  }

  mark_statement <- function() {
    mark("statement", sprintf("%d", c(first_lines, 0L)[[current]]))
  }

  # All the code of a statement shares one srcfile, which its braces and functions refer to.
  find_srcfile <- function(calls) {
    while (length(calls) > 0L) {
      for (call in calls) {
        is_function <- identical(call[[1L]], quote(`function`)) && length(call) == 4L
        srcfile <- attr(if (is_function) call[[4L]] else call, "srcfile")
        if (is.null(srcfile))
          srcfile <- attr(attr(call, "srcref"), "srcfile")
        if (is.environment(srcfile) && identical(srcfile$filename, ""))
          return(srcfile)
      }
      calls <- Filter(is.call, do.call(c, lapply(calls, as.list), quote = TRUE))
    }
  }

  label <- function(calls, first_line) {
    srcfile <- find_srcfile(calls)
    if (!is.null(srcfile)) {
      srcfile$is_for_profile <- !wants_source
      n_labelled <<- n_labelled + 1L
      srcfile$filename <- if (is.na(first_line)) sprintf("<stdin> +%d", n_labelled)
                          else sprintf("%s +%d", script, first_line - 1L)
    }
    !is.null(srcfile)
  }

  # R does not tell of a statement that fails, after which options(error = ) lets the script go on.
  advance <- function(statement) {
    names <- all.names(statement)
    found <- current
    while (found <= length(statements) && !identical(statements[[found]], names))
      found <- found + 1L
    if (any(c("{", "function") %in% names))
      label(list(statement), first_lines[found])
    has_labelled <<- FALSE
    if (is.null(script))
      return()
    if (found != current)
      mark("mistaken")
    if (found <= length(statements))
      current <<- found + 1L
    mark_statement()
  }

  after_statement <- function(statement) {
    quietly({
      advance(statement)
      sets_option <- is.call(statement) && identical(statement[[1L]], quote(options))
      if (!getOption("keep.source") || (sets_option && "keep.source" %in% names(statement)))
        wants_source <<- getOption("keep.source")
      options(keep.source = TRUE)
    })
    TRUE
  }

  # Changing R's functions

  replace <- function(name, environment, value) {
    if (bindingIsLocked(name, environment)) {
      unlockBinding(name, environment)
      on.exit(lockBinding(name, environment))
    }
    assign(name, value, envir = environment)
  }

  # A wrapper would add a frame, so the calls go into the function's own body. The rest of that
  # stays byte code, or R would spend the script's time on compiling it again.
  amend <- function(name, environment, before = NULL, after = NULL) {
    changed <- get(name, envir = environment)
    body(changed) <- call("{", before, call("on.exit", after), .Internal(bodyCode(changed)))
    replace(name, environment, changed)
  }

  # Has a function of base R see other functions under some names, which keeps its byte code.
  shadow <- function(name, ...) {
    changed <- get(name, envir = baseenv())
    environment(changed) <- list2env(list(...), parent = environment(changed))
    replace(name, baseenv(), changed)
  }

  # Hiding that sources are kept

  # Rprof gives a file's name without the folder in which it was read. The message for a file with a
  # mistake has that name too, so it must stay.
  read_source <- function(caller, filename, lines, ...) {
    is_sound <- !is.null(quietly(str2expression(lines)))
    if (is_sound && file.exists(filename))
      filename <- normalizePath(filename)
    srcfile <- srcfilecopy(filename, lines, ...)
    srcfile$is_for_profile <- !wants_source && eval(quote(missing(keep.source)), caller)
    srcfile
  }

  # R prints a function by its source if it has that, and otherwise in a layout of its own.
  reformat <- function(lines, srcfile) {
    if (!isTRUE(srcfile$is_for_profile) && (wants_source || !identical(srcfile$filename, "")))
      return(lines)
    code <- quietly(str2expression(lines)[[1L]])
    if (!is.call(code) || !identical(code[[1L]], quote(`function`)))
      return(lines)
    deparse(eval(code), control = c("keepInteger", "keepNA", "niceNames"))
  }

  keep_source <- function() {
    wants_source <<- isTRUE(getOption("keep.source"))
    options(keep.source = TRUE)

    shadow("parse", getOption = function(x, ...) {
      if (x == "keep.source") wants_source else getOption(x, ...)
    })
    # With its source kept, a file would be echoed with its comments.
    shadow("source", getOption = function(x, ...) {
      if (x == "keep.source" && isTRUE(parent.frame()$echo)) wants_source else getOption(x, ...)
    }, srcfilecopy = function(...) .hotline$read_source(parent.frame(), ...))
    shadow("withAutoprint", as.list = function(x) if (wants_source) as.list(x) else c(as.list(x)))
    amend("as.character.srcref", baseenv(),
          after = quote(return(.hotline$reformat(returnValue(), attr(x, "srcfile")))))
    assign("as.character.srcref", as.character.srcref, envir = .__S3MethodsTable__.)
  }

  # Workers, and the script's own Rprof

  before_fork <- function() quietly(if (is_recording && is_buffered) suspend())

  after_fork <- function() {
    if (!is_displaced)
      quietly(if (Sys.getpid() != pid) begin_process() else if (!is_recording) resume())
  }

  # A worker cannot know which statement the code that it is sent comes from.
  before_sending <- function() {
    calls <- sys.calls()
    if (!has_labelled)
      has_labelled <<- isTRUE(quietly(label(calls, first_lines[current])))
  }

  follow_workers <- function(...) {
    quietly({
      namespace <- asNamespace("parallel")
      amend("mcfork", namespace, quote(.hotline$before_fork()), quote(.hotline$after_fork()))
      amend("postNode", namespace, before = quote(.hotline$before_sending()))
    })
  }

  # R has only one profiler, which the script may have for as long as it wants.
  before_rprof <- function() quietly(if (is_recording) suspend())

  after_rprof <- function(filename) {
    quietly({
      is_displaced <<- !is.null(filename) && nzchar(filename)
      if (is_displaced) write_line("displaced") else if (Sys.getpid() == pid) resume()
    })
  }

  share_rprof <- function() {
    rprof <<- utils::Rprof
    amend("Rprof", asNamespace("utils"), quote(.hotline$before_rprof()),
          quote(.hotline$after_rprof(filename)))
    if ("package:utils" %in% search())
      replace("Rprof", as.environment("package:utils"), utils::Rprof)
  }

  start <- function() {
    quietly({
      share_rprof()
      quietly(read_script())
      keep_source()
      addTaskCallback(function(statement, ...) .hotline$after_statement(statement),
                      name = "hotline")
      if (isNamespaceLoaded("parallel"))
        follow_workers()
      setHook(packageEvent("parallel", "onLoad"), function(...) .hotline$follow_workers())
      begin_process()
    })
  }

  # R calls this last, after the user's .Rprofile.
  amend(".First.sys", baseenv(), after = quote(.hotline$start()))
})

if (nzchar(Sys.getenv("HOTLINE_RPROF_R_TESTS")))
  source(Sys.getenv("HOTLINE_RPROF_R_TESTS"))
