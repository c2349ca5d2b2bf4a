#pragma once

#include "app/hl-header.h"
#include "app/hl-window.h"

G_BEGIN_DECLS

struct _HlWindow
{
  AdwApplicationWindow parent_instance;

  HlHeader *header;
  AdwToastOverlay *toasts;
  AdwTabView *tabs;
  AdwBin *start;
};

/* Adds the actions with the prefix "win", and takes drops. */
void hl_window_init_actions (HlWindow *self);

G_END_DECLS
