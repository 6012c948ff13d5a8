# Generated from proto/ by scripts/generate-python-types.mjs.
MESSAGE_BYTES_MAX = 921600
