"""The endings of photos' names, in lower case. Apart from `pixels`, so that they cost no import."""

HEIF_SUFFIXES = frozenset({".heic", ".heif", ".hif"})
RAW_SUFFIXES = frozenset(
    {".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".iiq", ".kdc", ".mef", ".mos"}
    | {".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srf", ".srw"}
)
JPEG_SUFFIXES = frozenset({".jpg", ".jpeg", ".jpe", ".jfif"})
PHOTOSHOP_SUFFIXES = frozenset({".psd", ".psb"})
PHOTO_SUFFIXES = (
    JPEG_SUFFIXES
    | HEIF_SUFFIXES
    | RAW_SUFFIXES
    | PHOTOSHOP_SUFFIXES
    | {".avif", ".bmp", ".gif", ".jxl", ".png", ".tif", ".tiff", ".webp"}
)
