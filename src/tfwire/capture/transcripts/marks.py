"""What a transcript holds beside its messages' own fields."""

TRAILER_KEY = "@trailer"
STATUS_KEY, VALUE_KEY = "@status", "@value"
CALL_KEYS = ("@call", "@path", "@side", "@time")
# No parser of text format or JSON takes this, wherever it stands.
FAILED = "!! tfwire: this output is incomplete, because decoding failed here"
