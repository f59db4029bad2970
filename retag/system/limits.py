"""The largest input that retag takes. Each limit is far above real use."""

PHOTO_PIXELS = 500_000_000
SIDECAR_BYTES = 16 * 2**20
TAG_CHARACTERS = 1_000
WORDS_IN_A_PHOTO = 500_000
TAGS_IN_A_VOCABULARY = 20_000
