#include "formats/hl-zstd-decompressor.h"

#include <glib/gi18n.h>
#include <zstd.h>

struct _HlZstdDecompressor
{
  GObject parent_instance;
  ZSTD_DStream *stream;
  gboolean is_between_frames;
};

static void converter_init (GConverterIface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (HlZstdDecompressor,
                               hl_zstd_decompressor,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_CONVERTER, converter_init))

static GConverterResult
convert (GConverter *converter,
         const void *inbuf,
         gsize inbuf_size,
         void *outbuf,
         gsize outbuf_size,
         GConverterFlags flags,
         gsize *bytes_read,
         gsize *bytes_written,
         GError **error)
{
  HlZstdDecompressor *self = HL_ZSTD_DECOMPRESSOR (converter);
  ZSTD_inBuffer in = { inbuf, inbuf_size, 0 };
  ZSTD_outBuffer out = { outbuf, outbuf_size, 0 };
  size_t status = ZSTD_decompressStream (self->stream, &out, &in);

  if (ZSTD_isError (status))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, ZSTD_getErrorName (status));
      return G_CONVERTER_ERROR;
    }

  *bytes_read = in.pos;
  *bytes_written = out.pos;
  if (in.pos > 0 || out.pos > 0)
    {
      self->is_between_frames = status == 0;
      return G_CONVERTER_CONVERTED;
    }
  if (self->is_between_frames && (flags & G_CONVERTER_INPUT_AT_END))
    return G_CONVERTER_FINISHED;

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT, _ ("Need more input"));
  return G_CONVERTER_ERROR;
}

static void
reset (GConverter *converter)
{
  HlZstdDecompressor *self = HL_ZSTD_DECOMPRESSOR (converter);

  ZSTD_initDStream (self->stream);
  self->is_between_frames = FALSE;
}

static void
converter_init (GConverterIface *iface)
{
  iface->convert = convert;
  iface->reset = reset;
}

static void
hl_zstd_decompressor_finalize (GObject *object)
{
  ZSTD_freeDStream (HL_ZSTD_DECOMPRESSOR (object)->stream);
  G_OBJECT_CLASS (hl_zstd_decompressor_parent_class)->finalize (object);
}

static void
hl_zstd_decompressor_class_init (HlZstdDecompressorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = hl_zstd_decompressor_finalize;
}

static void
hl_zstd_decompressor_init (HlZstdDecompressor *self)
{
  self->stream = ZSTD_createDStream ();
}

GConverter *
hl_zstd_decompressor_new (void)
{
  return g_object_new (HL_TYPE_ZSTD_DECOMPRESSOR, NULL);
}
