# Profiles the fitting of models for 10 s, and repeats the samples as if for half an hour.
path <- commandArgs(TRUE)[[1]]
Rprof(path, interval = 0.01, memory.profiling = TRUE, gc.profiling = TRUE)
while (proc.time()[["user.self"]] < 10) {
  cars <- mtcars[sample(nrow(mtcars), replace = TRUE), ]
  capture.output(summary(step(glm(mpg ~ wt * hp + factor(cyl), data = cars))),
                 aggregate(mpg ~ cyl + gear, merge(cars, mtcars), median))
}
Rprof(NULL)
lines <- readLines(path)
writeLines(c(lines[1], rep(lines[-1], 180)), path)
