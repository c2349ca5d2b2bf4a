/* Wraps GIO's gzip or libzstd, and starts either again at each member of the file. zstd's buffer
 * structs serve both. */

#include "formats/io/hl-decompressor.h"

#include <zstd.h>

struct _HlDecompressor
{
  GObject parent_instance;
  /* One of the two is NULL. */
  GConverter *gzip;
  ZSTD_DStream *zstd;
  gboolean is_between_members; /* which zstd calls frames */
  guint64 offset;
};

static void converter_init (GConverterIface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (HlDecompressor,
                               hl_decompressor,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_CONVERTER, converter_init))

/* For when the input is used up, which is the file's proper end only between members. The error is
 * not translated, since the loader has its own words for it. */
static GConverterResult
finish_or_ask_for_more (HlDecompressor *self, GConverterFlags flags, GError **error)
{
  if (self->is_between_members && (flags & G_CONVERTER_INPUT_AT_END))
    return G_CONVERTER_FINISHED;
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT, "Need more input");
  return G_CONVERTER_ERROR;
}

static GConverterResult
convert_gzip (HlDecompressor *self,
              ZSTD_inBuffer *in,
              ZSTD_outBuffer *out,
              GConverterFlags flags,
              GError **error)
{
  GConverterResult result;

  if (self->is_between_members)
    {
      if (in->size == 0)
        return finish_or_ask_for_more (self, flags, error);
      /* As gzip does, take zeros after a member for padding. */
      if (*(const char *) in->src == 0)
        return G_CONVERTER_FINISHED;
      g_converter_reset (self->gzip);
    }

  result = g_converter_convert (self->gzip, in->src, in->size, out->dst, out->size, flags, &in->pos,
                                &out->pos, error);
  self->is_between_members = result == G_CONVERTER_FINISHED;
  return self->is_between_members ? G_CONVERTER_CONVERTED : result;
}

static GConverterResult
convert_zstd (HlDecompressor *self,
              ZSTD_inBuffer *in,
              ZSTD_outBuffer *out,
              GConverterFlags flags,
              GError **error)
{
  size_t status = ZSTD_decompressStream (self->zstd, out, in);

  if (ZSTD_isError (status))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, ZSTD_getErrorName (status));
      return G_CONVERTER_ERROR;
    }
  if (in->pos == 0 && out->pos == 0)
    return finish_or_ask_for_more (self, flags, error);
  self->is_between_members = status == 0;
  return G_CONVERTER_CONVERTED;
}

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
  HlDecompressor *self = HL_DECOMPRESSOR (converter);
  ZSTD_inBuffer in = { .src = inbuf, .size = inbuf_size, .pos = 0 };
  ZSTD_outBuffer out = { .dst = outbuf, .size = outbuf_size, .pos = 0 };
  GConverterResult result;

  if (self->gzip)
    result = convert_gzip (self, &in, &out, flags, error);
  else
    result = convert_zstd (self, &in, &out, flags, error);

  *bytes_read = in.pos;
  *bytes_written = out.pos;
  self->offset += in.pos;
  return result;
}

static void
reset (GConverter *converter)
{
  HlDecompressor *self = HL_DECOMPRESSOR (converter);

  if (self->gzip)
    g_converter_reset (self->gzip);
  else
    ZSTD_initDStream (self->zstd);
  self->is_between_members = FALSE;
  self->offset = 0;
}

static void
converter_init (GConverterIface *iface)
{
  iface->convert = convert;
  iface->reset = reset;
}

static void
hl_decompressor_finalize (GObject *object)
{
  HlDecompressor *self = HL_DECOMPRESSOR (object);

  g_clear_object (&self->gzip);
  ZSTD_freeDStream (self->zstd);
  G_OBJECT_CLASS (hl_decompressor_parent_class)->finalize (object);
}

static void
hl_decompressor_class_init (HlDecompressorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = hl_decompressor_finalize;
}

static void
hl_decompressor_init (HlDecompressor *self)
{
}

GConverter *
hl_decompressor_new_gzip (void)
{
  HlDecompressor *self = g_object_new (HL_TYPE_DECOMPRESSOR, NULL);

  self->gzip = G_CONVERTER (g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP));
  return G_CONVERTER (self);
}

GConverter *
hl_decompressor_new_zstd (void)
{
  HlDecompressor *self = g_object_new (HL_TYPE_DECOMPRESSOR, NULL);

  self->zstd = ZSTD_createDStream ();
  return G_CONVERTER (self);
}

guint64
hl_decompressor_get_offset (HlDecompressor *self)
{
  g_return_val_if_fail (HL_IS_DECOMPRESSOR (self), 0);

  return self->offset;
}
