/* Writes the part of a profile that a query selects, in the formats of other tools. These calls
 * block. To add a format, define an HlExporter in a file of its own, and list it here and in
 * hl-export.c. */

#pragma once

#include "present/hl-flame-layout.h"

G_BEGIN_DECLS

typedef struct
{
  const char *name;  /* on the command line */
  const char *title; /* to be translated */
  const char *extension;
  /* What the file lacks, in whole sentences to be translated. Each is nullable. */
  const char *loss;                   /* said of every profile */
  const char *loss_from_stacks;       /* said of a profile of stacks */
  const char *loss_from_arcs;         /* said of a profile of arcs */
  const char *loss_from_counted_arcs; /* said besides of one by gprof's rules */
  /* `comments` are lines for the file to carry, where it can. */
  gboolean (*write) (GString *out, HlCallGraph *graph, const char *const *comments, GError **error);
} HlExporter;

extern const HlExporter hl_pprof_exporter, hl_callgrind_exporter, hl_folded_exporter,
    hl_speedscope_exporter, hl_dot_exporter, hl_svg_exporter;
/* Every exporter, ended by NULL. */
extern const HlExporter *const hl_exporters[];

/* What the file will lack of this graph, and what in it is estimated. */
char *hl_export_describe_loss (const HlExporter *exporter, const HlCallGraph *graph);
GBytes *hl_export (const HlExporter *exporter, HlCallGraph *graph, GError **error);

/* A flame graph to be drawn as a picture. */
typedef struct
{
  HlCallTree *tree;
  GArray *cells; /* HlFlameCell */
  guint n_rows;
  char *caption; /* one line, which tells of estimates */
} HlFlamePicture;

#define HL_FLAME_PICTURE_WIDTH_PX 1200
#define HL_FLAME_PICTURE_MARGIN_PX 10

void hl_flame_picture_init (HlFlamePicture *self, HlCallGraph *graph);
void hl_flame_picture_clear (HlFlamePicture *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlFlamePicture, hl_flame_picture_clear)

G_END_DECLS
