#include "formats/hl-gzip-decompressor.h"

#include <glib/gi18n.h>

struct _HlGzipDecompressor
{
  GObject parent_instance;
  GConverter *member;
  gboolean is_between_members;
};

static void converter_init (GConverterIface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (HlGzipDecompressor,
                               hl_gzip_decompressor,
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
  HlGzipDecompressor *self = HL_GZIP_DECOMPRESSOR (converter);
  GConverterResult result;

  if (self->is_between_members)
    {
      /* As gzip does, take zeros after a member for padding. */
      if (inbuf_size > 0 ? *(const char *) inbuf == 0 : flags & G_CONVERTER_INPUT_AT_END)
        return G_CONVERTER_FINISHED;
      if (inbuf_size == 0)
        {
          g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT, _ ("Need more input"));
          return G_CONVERTER_ERROR;
        }
      g_converter_reset (self->member);
    }

  result = g_converter_convert (self->member, inbuf, inbuf_size, outbuf, outbuf_size, flags,
                                bytes_read, bytes_written, error);
  self->is_between_members = result == G_CONVERTER_FINISHED;
  return self->is_between_members ? G_CONVERTER_CONVERTED : result;
}

static void
reset (GConverter *converter)
{
  HlGzipDecompressor *self = HL_GZIP_DECOMPRESSOR (converter);

  g_converter_reset (self->member);
  self->is_between_members = FALSE;
}

static void
converter_init (GConverterIface *iface)
{
  iface->convert = convert;
  iface->reset = reset;
}

static void
hl_gzip_decompressor_finalize (GObject *object)
{
  g_object_unref (HL_GZIP_DECOMPRESSOR (object)->member);
  G_OBJECT_CLASS (hl_gzip_decompressor_parent_class)->finalize (object);
}

static void
hl_gzip_decompressor_class_init (HlGzipDecompressorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = hl_gzip_decompressor_finalize;
}

static void
hl_gzip_decompressor_init (HlGzipDecompressor *self)
{
  self->member = G_CONVERTER (g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP));
}

GConverter *
hl_gzip_decompressor_new (void)
{
  return g_object_new (HL_TYPE_GZIP_DECOMPRESSOR, NULL);
}
