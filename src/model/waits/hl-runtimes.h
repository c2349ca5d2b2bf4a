/* Knows the libraries that run OpenMP and MPI programs, by their files and their public names. Both
 * survive stripping. */

#pragma once

#include "model/hl-profile.h"

G_BEGIN_DECLS

typedef enum
{
  HL_RUNTIME_NONE,
  HL_RUNTIME_OPENMP,
  HL_RUNTIME_MPI, /* with the libraries that carry its messages */
} HlRuntime;

HlRuntime hl_module_get_runtime (const char *path);
/* This also knows a runtime that is linked statically, or that a profile gives no module. */
HlRuntime hl_function_get_runtime (const HlProfile *profile, HlId function);

/* The standard's name for a function through which a program enters MPI, as "MPI_Allreduce" for
 * "pmpi_allreduce_"; or NULL if it is no such function. */
char *hl_dup_mpi_call (const char *name);

G_END_DECLS
